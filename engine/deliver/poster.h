#pragma once

#include "engine/deliver/receiver.h"
#include "io/http/client.h"

namespace sluice::engine {

// Posts single pages with retries, and judges whether a failure is the page's or the run's.
class Poster {
 public:
  struct Verdict {
    enum class Kind {
      acknowledged,
      refused,   // This page; others may pass.
      hopeless,  // Nothing can be delivered.
    };

    Kind kind = Kind::acknowledged;
    std::string cause{};
    bool is_outage = false;
  };

  Poster(io::EventLoop& loop, Receiver receiver, const io::http::Settings& settings,
         const io::Environment& environment);

  const Receiver& receiver() const { return receiver_; }

  // Throws Cancelled.
  io::Async<Verdict> post(std::string_view page, bool was_refused_before);

  // No further request starts.
  void wind_down() { is_winding_down_ = true; }
  void cancel() { client_.cancel(); }

 private:
  class Call;

  Verdict judge(const io::http::Response& response) const;

  Receiver receiver_;
  io::http::Client client_;
  std::uint64_t acknowledged_ = 0;
  // Pages whose retries ran out since the last acknowledgement, with nothing to blame them for it.
  std::uint64_t suspects_ = 0;
  bool is_winding_down_ = false;
};

}  // namespace sluice::engine
