#include "engine/monitor/metrics.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <list>

#include "io/http/page_server.h"
#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

using io::http::PageServer;
using testing::EndsWith;
using testing::StartsWith;

class Client {
 public:
  Client(std::uint16_t port, std::string_view request) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  std::string reply() const {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(socket_, buffer.data(), buffer.size())) > 0;)
      text.append(buffer.data(), size);
    return text;
  }

 private:
  int socket_;
};

std::string ask(std::uint16_t port, const std::string& line) {
  return Client(port, line + " HTTP/1.1\r\nHost: localhost\r\n\r\n").reply();
}

using Metrics = ExportFixture;

TEST_F(Metrics, TheServerHasOnePage) {
  PageServer server(0);
  server.serve({"/page", "text/plain", [] { return "body"; }});
  EXPECT_THAT(ask(server.port(), "GET /page?a=b"),
              AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\nbody")));
  EXPECT_THAT(ask(server.port(), "HEAD /page"),
              AllOf(HasSubstr("Length: 4"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(ask(server.port(), "GET /"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask(server.port(), "POST /page"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask(server.port(), "?"), StartsWith("HTTP/1.1 400"));
}

TEST_F(Metrics, SilentClientsHoldUpNeitherOthersNorTheEnd) {
  add_table("a.csv", 7);
  HeldEndpoint endpoint;
  Process process(sluice_command({"export", in, "--to", endpoint.url(), "--state", out, "-q",
                                  "--metrics-port", "0", "--log-format", "json"}),
                  {});
  wait_until([&] { return process.errors().ends_with('\n'); });
  const auto port =
      log_of(process.errors()).at(0).at_pointer("/fields/port").to_number<std::uint16_t>();
  std::list<Client> silent;
  for (int i = 0; i < 40; ++i) silent.emplace_back(port, i % 2 == 0 ? "" : "GET /metr");
  const std::string read =
      "\nsluice_read_bytes_total " + std::to_string(fs::file_size(in / "a.csv")) + '\n';
  wait_until([&] { return ask(port, "GET /metrics").find(read) != std::string::npos; });
  endpoint.release();
  EXPECT_EQ(process.wait(), 0);
}

TEST_F(Metrics, APortInUseIsRefusedBeforeAnythingIsDone) {
  add_table("a.csv", 7);
  const PageServer other(0);
  const Finished finished =
      run_sluice({"export", in, "--to", out, "--metrics-port", std::to_string(other.port())});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("--metrics-port"), HasSubstr("in use")));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Metrics, ThoseOfFollowing) {
  engine::Summary summary;
  engine::Progress progress;
  EXPECT_THAT(engine::metrics_text(summary, progress), Not(HasSubstr("lag")));
  summary.following = {.is_on = true, .polls = 9, .outages = 2};
  progress.lag_seconds = 1.5;
  progress.is_in_outage = true;
  progress.queues = {.files_waiting = 3, .files_open = 4, .files_uncommitted = 5};
  EXPECT_THAT(
      split_lines(engine::metrics_text(summary, progress)),
      testing::IsSupersetOf({"sluice_polls_total 9", "sluice_outages_total 2", "sluice_in_outage 1",
                             "sluice_lag_seconds 1.5", "sluice_queue_depth{queue=\"waiting\"} 3",
                             "sluice_queue_depth{queue=\"open\"} 4",
                             "sluice_queue_depth{queue=\"uncommitted\"} 5"}));
}

}  // namespace
}  // namespace sluice::test
