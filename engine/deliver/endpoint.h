#pragma once

#include <filesystem>
#include <memory>

#include "engine/deliver/remote.h"
#include "engine/ledger.h"
#include "io/http/message.h"

namespace sluice::engine {

struct EndpointSettings {
  RemoteSettings remote;
  io::http::Pairs headers;
  bool is_in_order = false;
  std::filesystem::path kept_pages;  // A directory for refused pages, made when first needed.
};

// Sends pages to an HTTP endpoint, one POST each, from a thread of its own.
class Endpoint {
 public:
  // What became of some pages.
  struct Outcome {
    std::uint64_t refused_pages = 0;  // These are kept on disk, durably.
    std::uint64_t refused_records = 0;
    std::uint64_t unsent_pages = 0;  // Neither acknowledged nor kept, since the run stopped.
    std::uint64_t unsent_records = 0;
  };

  // The pages of one file, or of a whole sorted export.
  class Series {
   public:
    virtual ~Series() = default;

    // `page` is a line of --format pages without its line feed, and is copied. Waits while too
    // much is on its way. Throws Cancelled once the run is stopping. One thread at a time.
    virtual void post(std::string_view page, std::uint32_t records) = 0;

    // Waits until every page has met its fate. Any thread, after the last `post`.
    virtual Outcome wait() = 0;
  };

  virtual ~Endpoint() = default;

  // Sends the pages that earlier runs kept, and waits. Call it once, before any series begins.
  virtual void resend_kept() = 0;

  // Any thread. A series may be destroyed while its pages are on their way.
  virtual std::unique_ptr<Series> begin_series() = 0;
};

// Reports each refused page to the ledger, and stops the run if nothing can be delivered. Uses no
// network until there is a page. Throws UsageError.
std::unique_ptr<Endpoint> open_endpoint(EndpointSettings settings,
                                        const io::Environment& environment, Ledger& ledger);

}  // namespace sluice::engine
