#include "engine/export.h"

#include "engine/export_job.h"
#include "engine/follow/follower.h"
#include "engine/follow/options.h"

namespace sluice::engine {

std::unique_ptr<Job> make_export(Options options, const io::Environment& environment,
                                 JobHooks hooks) {
  check_following(options);
  // A dry run shows what the first poll would do.
  if (options.follow.is_on && !options.is_dry_run)
    return make_follower(std::move(options), environment, std::move(hooks));
  auto job = std::make_unique<Export>(std::move(options), environment, std::move(hooks));
  job->open(environment);
  return job;
}

}  // namespace sluice::engine
