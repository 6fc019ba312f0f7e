#include "engine/transfer/aftercare.h"

#include <filesystem>

#include <fmt/chrono.h>

#include "engine/fingerprint.h"
#include "engine/templating.h"

namespace sluice::engine {
namespace {

constexpr std::size_t max_waiting = 4096;

io::Target open_backup(TransferContext& context, const io::Access& access,
                       const io::Environment& environment, const parse::templates::RunFacts& run) {
  const std::string place = render("--backup-container", context.options.aftercare.backup_container,
                                   parse::templates::Place::path, context.options, run);
  const bool is_path = place.starts_with('/') || place.starts_with("./") ||
                       place.starts_with("../") || place.find("://") != std::string::npos;
  if (is_path || !context.source.is_lake())
    return io::open_target(context.loop, place, access, environment, &context.background);
  if (place.find_first_of("/\\?:.") != std::string::npos) {
    throw io::UsageError(
        "--backup-container takes a container's name, a lake URL, or a local folder that starts "
        "with / or ./; give a path inside the container with --backup-path");
  }
  return io::open_container_beside(context.loop, context.source, place, access, environment);
}

// Such as orders~20240229T223005Z-1a2b3c4d.csv, which is the same on every run.
std::string name_of_later_version(std::string name, const io::FileEntry& file,
                                  std::string_view identity) {
  const std::size_t dot = name.find('.', name.rfind('/') + 2);
  return name.insert(std::min(dot, name.size()),
                     fmt::format("~{:%Y%m%dT%H%M%SZ}-{:.8}", fmt::gmtime(file.modified.value_or(0)),
                                 fingerprint({identity, file.etag}).hex()));
}

}  // namespace

void check_aftercare(const Options& options) {
  const AftercareOptions& aftercare = options.aftercare;
  if (!aftercare.backup_path.empty() && aftercare.backup_container.empty())
    throw io::UsageError(
        "--backup-path is a path in a container; name that with --backup-container");
  if (!aftercare.is_wanted()) return;
  std::error_code absent;
  if (options.source == "-" || std::filesystem::is_other(options.source, absent))
    throw io::UsageError("a pipe can be neither backed up nor deleted; name a file or a folder");
  if (aftercare.deletes_source && std::filesystem::is_symlink(options.source, absent)) {
    throw io::UsageError(fmt::format(
        "{} is a symbolic link, and what it leads to would be deleted; name that itself",
        options.source));
  }
}

Aftercare::Aftercare(TransferContext& context, Selection& selection, const io::Access& access,
                     const io::Environment& environment, const parse::templates::RunFacts& run)
    : context_(context), has_room_(context.loop), tasks_(context.loop) {
  const AftercareOptions& options = context.options.aftercare;
  if (options.deletes_source && !context.options.is_dry_run)
    source_writer_ = io::writer_of(context.loop, context.source, context.background);
  if (options.backup_container.empty()) return;
  backups_ = std::make_unique<Copier>(context, open_backup(context, access, environment, run));
  // A local file's whole path says more of this machine than of the file.
  const Layout::Start start =
      context.source.is_lake() ? Layout::Start::whole_path : Layout::Start::relative_path;
  layout_ = std::make_unique<Layout>(
      selection, backups_->target(),
      Layout::Scheme{"backup", start, "--backup-path", options.backup_path}, context.options, run);
}

io::Async<> Aftercare::prepare() {
  if (backups_) co_await backups_->prepare(backups_->target().directory);
}

io::Async<> Aftercare::see_to(const io::FileEntry& file, bool may_delete) {
  const bool is_to_go = context_.options.aftercare.deletes_source;
  if (is_to_go && !may_delete)
    context_.ledger.update([](Summary& summary) { ++summary.sources.kept; });
  const std::exception_ptr error =
      co_await io::failure_of(back_up_and_delete(file, is_to_go && may_delete));
  if (!error) co_return;
  if (std::optional<Problem> problem = context_.problem_from(file, error)) {
    problem->cause.insert(0, is_to_go ? "not deleted: " : "not backed up: ");
    context_.ledger.fail_source(*problem);
    if (on_failure) on_failure(file);
  }
}

io::Async<> Aftercare::back_up_and_delete(const io::FileEntry& file, bool deletes) {
  context_.heed_stop();
  bool is_gone = false;
  if (backups_) {
    const Copier::Outcome outcome = co_await back_up(file, deletes);
    is_gone = outcome == Copier::Outcome::renamed;
    if (outcome != Copier::Outcome::already_there)
      context_.ledger.update([](Summary& summary) { ++summary.sources.backed_up; });
  }
  if (!deletes) co_return;
  if (context_.options.is_dry_run) {
    context_.plan(Step::Action::remove, file);
  } else if (!is_gone) {
    if (before_first_deletion) before_first_deletion();
    before_first_deletion = nullptr;
    co_await source_writer_->remove(file);
  }
  context_.ledger.update([](Summary& summary) { ++summary.sources.deleted; });
}

// A backup is never replaced.
io::Async<Copier::Outcome> Aftercare::back_up(const io::FileEntry& file, bool deletes) {
  const bool is_exact = !context_.options.aftercare.backup_path.empty();
  const Copier::Rules rules{.may_rename = deletes, .needs_stamp = is_exact};
  const std::string identity = context_.source.identity(file.path);
  const std::string name = layout_->name_for(file);
  std::string path = layout_->claim(name, identity);
  Copier::Outcome outcome = co_await backups_->copy(file, path, rules);
  if (outcome == Copier::Outcome::taken && !is_exact) {
    path = layout_->claim(name_of_later_version(name, file, identity), identity);
    outcome = co_await backups_->copy(file, path, rules);
  }
  if (outcome == Copier::Outcome::taken) {
    throw io::StoreError(
        io::Failure::this_path,
        fmt::format("the backup {} is there already and is something else; move it away, or give "
                    "each file its own --backup-path, as with {{{{file.etag}}}}",
                    backups_->display_name(path)));
  }
  if (!context_.options.is_dry_run) {
    if (deletes && outcome != Copier::Outcome::renamed)
      co_await backups_->target().writer->make_durable(path);
  } else if (outcome == Copier::Outcome::copied) {
    context_.plan(Step::Action::back_up, file, backups_->display_name(path));
  }
  co_return outcome;
}

void Aftercare::add(io::FileEntry file, bool may_delete) {
  waiting_.push_back({std::move(file), may_delete});
  if (!std::exchange(is_starting_, true)) tasks_.start(start_waiting());
}

io::Async<> Aftercare::wait_for_room() {
  while (waiting_.size() >= max_waiting) co_await has_room_.wait();
}

io::Async<> Aftercare::start_waiting() {
  try {
    while (!waiting_.empty()) {
      const std::uint64_t bytes_to_copy = backups_ ? waiting_.front().file.size : 0;
      io::Semaphore::Permit place = co_await context_.place_for(bytes_to_copy);
      Waiting next = std::move(waiting_.front());
      waiting_.pop_front();
      tasks_.start(take_turn(std::move(next), std::move(place)));
      if (waiting_.size() == max_waiting / 2) has_room_.notify();
    }
  } catch (const io::Cancelled&) {
    waiting_.clear();
    has_room_.notify();
  }
  is_starting_ = false;
}

io::Async<> Aftercare::take_turn(Waiting waiting, [[maybe_unused]] io::Semaphore::Permit place) {
  co_await see_to(waiting.file, waiting.may_delete);
}

void Aftercare::cancel() {
  if (backups_) backups_->target().store->cancel();
}

}  // namespace sluice::engine
