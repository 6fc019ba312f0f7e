#include "engine/transfer/context.h"

#include <algorithm>
#include <system_error>

#include "engine/loop_job.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::uint64_t max_places_for_one_file = 64;
constexpr std::size_t max_fetching_threads = 8;

// The next file would fail in the same way.
bool is_the_machines_fault(const std::error_code& code) {
  return code == std::errc::no_space_on_device || code == std::errc::read_only_file_system ||
         code == std::errc::too_many_files_open || code.value() == EDQUOT;
}

}  // namespace

TransferContext::TransferContext(io::EventLoop& event_loop, const Options& run_options,
                                 const JobHooks& job_hooks, Ledger& run_ledger,
                                 io::Store& source_store, const pipeline::Budget& memory,
                                 const io::Environment& environment)
    : loop(event_loop),
      options(run_options),
      hooks(job_hooks),
      ledger(run_ledger),
      source(source_store),
      budget(memory),
      piece_bytes(4 * memory.range_bytes),
      // Some of them are usually waiting for the disk.
      background(event_loop, memory.threads + 2),
      fetchers(event_loop, source_store, access_within(run_options, memory.connections),
               environment, std::min(memory.threads, max_fetching_threads)),
      // Each may hold a descriptor, beside those of the connections.
      places(event_loop, memory.connections * 3 / 2),
      buffers(event_loop, memory.download_bytes * 2 / 3) {}

io::Async<io::Semaphore::Permit> TransferContext::place_for(std::uint64_t file_bytes) {
  return places.acquire(std::min(1 + file_bytes / budget.range_bytes, max_places_for_one_file));
}

std::optional<Problem> TransferContext::problem_from(const io::FileEntry& file,
                                                     const std::exception_ptr& error) const {
  const auto problem = [&](const std::exception& fault) {
    return Problem{source.display_name(file.path), std::nullopt, fault.what()};
  };
  try {
    std::rethrow_exception(error);
  } catch (const parse::FormatError& fault) {
    return problem(fault);
  } catch (const io::StoreError& fault) {
    if (fault.failure() != io::Failure::whole_run) return problem(fault);
    ledger.stop(fault);
  } catch (const std::system_error& fault) {
    if (!is_the_machines_fault(fault.code())) return problem(fault);
    ledger.stop(fault.what());
  } catch (const std::exception& fault) {
    ledger.stop(fault.what());
  }
  return std::nullopt;
}

void TransferContext::cancel() {
  fetchers.cancel();
  places.close();
  buffers.close();
}

}  // namespace sluice::engine
