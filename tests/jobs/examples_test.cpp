#include "tests/jobs/fixture.h"
#include "tests/support/packing.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

// Each file of docs/examples/ is run as it stands.
class Example : public JobFixture {
 protected:
  Example() {
    use_proxy_of(lake);
    variables.insert({{"SLUICE_PROFILES", path_of("profiles")},
                      {"ACME_TENANT_ID", lake["tenant_id"]},
                      {"ACME_CLIENT_ID", lake["client_id"]},
                      {"ACME_CLIENT_SECRET", lake["client_secret"]}});
  }

  static std::string path_of(const std::string& name) {
    return source_root() / "docs/examples" / (name + ".yaml");
  }

  void check_and_run(const std::string& name) const {
    for (const Lines& words :
         {Lines{"check", path_of(name), "--connect"}, Lines{"run", path_of(name)}}) {
      const Finished finished = sluice(words);
      EXPECT_EQ(finished.status, 0) << finished.output << finished.errors;
    }
  }

  void put_at_rest(const std::string& path, std::string_view bytes) const {
    put(path, bytes);
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
  }

  Lake& lake = start_lake("lake", {"--account", "acme"});
};

TEST_F(Example, Backfill) {
  put("lake/sales/eu/2021/01/01/a.csv", "city,qty,price\nOslo,1,2.5\n");
  put("lake/sales/eu/2023/12/31/b.csv.gz", filtered("city,qty,price\nRome,2,3\n", "gzip"));
  put("lake/sales/eu/2024/01/01/c.csv", "city,qty,price\nOslo,3,4\n");
  check_and_run("backfill");
  EXPECT_THAT(
      sorted(split_lines(sluice({"export", "orders/eu", "-r", "--partition-columns"}).output)),
      ElementsAre(AllOf(HasSubstr(R"("qty":1,"price":2.50,"source_file":"eu/2021/01/01/a.csv")"),
                        HasSubstr("Oslo")),
                  AllOf(HasSubstr(R"("qty":2,"price":3.00)"), HasSubstr("Rome"))));
}

TEST_F(Example, EncryptedEdiDrop) {
  const Gpg gpg;
  gpg.make_key("ours", "future-default");
  gpg.make_key("partner", "future-default");
  put("keys/ours.asc", gpg.run("", "--armor --export-secret-keys ours"));
  put("keys/partner.asc", gpg.run("", "--armor --export partner"));
  const std::string order = gpg.run(
      "ISA*00*          *00*          *ZZ*SHOP           *ZZ*DEPOT          *250102*0304*^*00501*"
      "000000009*0*T*>~GS*PO*SHOP*DEPOT*20250102*0304*9*X*005010~"
      "ST*850*0001~BEG*00*SA*P77**20250102~PO1*1*2*EA*9.5~SE*4*0001~GE*1*9~IEA*1*000000009~",
      "--sign -u partner --encrypt -r ours");
  put_at_rest("lake/edi/inbound/po_77.x12.pgp", order);
  put_at_rest("lake/edi/inbound/readme.txt", "not an order");
  Webhook erp;
  variables.insert({{"ERP_ORDERS_URL", erp.url()}, {"ERP_AUTHORIZATION", "Bearer abc"}});

  check_and_run("edi-drop");
  const std::vector<Webhook::Post> posts = erp.take_posts();
  ASSERT_EQ(posts.size(), 1);
  EXPECT_THAT(posts[0].body, HasSubstr("P77"));
  EXPECT_EQ(posts[0].headers.at("authorization"), "Bearer abc");
  EXPECT_EQ(read_file("lake/edi-archive/inbound/po_77.x12.pgp"), order);
  EXPECT_FALSE(fs::exists("lake/edi/inbound/po_77.x12.pgp"));
  EXPECT_TRUE(fs::exists("lake/edi/inbound/readme.txt"));
}

TEST_F(Example, BlobToLakeMove) {
  const Lake& blob = start_lake("blob", {"--flat", "--account", "landing"});
  variables["AZURE_AUTHORITY_HOST"] = lake["authority"];
  variables["LANDING_CONNECTION_STRING"] = blob["connection_string"];
  put_at_rest("blob/landing/2024/a.bin", "moved");
  put_at_rest("blob/landing/tmp/b.bin", "excluded");
  put("blob/landing/c.bin", "too new");
  check_and_run("blob-to-lake");
  EXPECT_EQ(read_file("lake/raw/landing/2024/a.bin"), "moved");
  EXPECT_EQ(std::distance(fs::directory_iterator("lake/raw/landing"), {}), 1);
  EXPECT_FALSE(fs::exists("blob/landing/2024/a.bin"));
  EXPECT_TRUE(fs::exists("blob/landing/tmp/b.bin") && fs::exists("blob/landing/c.bin"));
}

TEST_F(Example, Follow) {
  put("lake/events/a.jsonl", "{\"id\":\"first\"}\n{\"id\":\"beat\",\"type\":\"heartbeat\"}\n");
  EXPECT_EQ(sluice({"check", path_of("follow"), "--connect"}).status, 0);
  Process follower(sluice_command({"run", path_of("follow"), "--poll-interval", "50ms"}),
                   variables);
  const auto wait_for_pages = [](std::size_t count) {
    wait_until([&] { return fs::exists("events") && read_parts("events").size() >= count; });
  };
  wait_for_pages(1);
  put("lake/events/later/b.jsonl", "{\"id\":\"second\"}\n");
  wait_for_pages(2);
  follower.signal(SIGTERM);
  EXPECT_EQ(follower.wait(), 0) << follower.errors();
  EXPECT_THAT(read_parts("events"), ElementsAre(HasSubstr(R"("trace_keys":["first"])"),
                                                HasSubstr(R"("trace_keys":["second"])")));
}

}  // namespace
}  // namespace sluice::test
