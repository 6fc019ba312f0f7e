add_library(sluice-ledger STATIC fingerprint.cpp ledger.cpp)
sluice_target(sluice-ledger)
target_link_libraries(sluice-ledger PUBLIC sluice-io PRIVATE PkgConfig::xxhash)

add_subdirectory(deliver)

add_library(sluice-engine STATIC
  access_options.cpp
  archive_progress.cpp
  browse/listing.cpp
  browse/path_facts.cpp
  committer.cpp
  copy.cpp
  destination.cpp
  document_output.cpp
  draft.cpp
  export.cpp
  export_job.cpp
  file_export.cpp
  file_output.cpp
  file_scheduler.cpp
  follow/follower.cpp
  follow/log_reader.cpp
  follow/options.cpp
  follow/polling_export.cpp
  follow/setbacks.cpp
  follow/start_line.cpp
  loop_job.cpp
  option_values.cpp
  options.cpp
  part_format.cpp
  plan.cpp
  preview.cpp
  reading_options.cpp
  reading_setup.cpp
  reject_log.cpp
  removal.cpp
  request/options.cpp
  request/plan.cpp
  request/request.cpp
  select/backfill.cpp
  select/changed_paths.cpp
  select/file_list.cpp
  select/file_tests.cpp
  select/glob.cpp
  select/markers.cpp
  select/options.cpp
  select/ordered_walker.cpp
  select/path_rules.cpp
  select/pattern_tree.cpp
  select/selection.cpp
  select/sieve.cpp
  select/source.cpp
  select/source_text.cpp
  select/times.cpp
  select/walker.cpp
  shaping_options.cpp
  sorted_export.cpp
  stages.cpp
  state/directory.cpp
  state/journal.cpp
  state/reject_spool.cpp
  state/version_index.cpp
  summary.cpp
  templating.cpp
  transfer/aftercare.cpp
  transfer/carrier.cpp
  transfer/context.cpp
  transfer/copier.cpp
  transfer/inflow.cpp
  transfer/joiner.cpp
  transfer/layout.cpp
  transfer/merge.cpp
  transfer/options.cpp
  transfer/outflow.cpp
  transfer/stored_file.cpp
  transfer/unpacker.cpp
  writing_options.cpp)
add_library(sluice::engine ALIAS sluice-engine)
sluice_target(sluice-engine)
target_link_libraries(sluice-engine
  PUBLIC sluice-deliver sluice-pipeline
  PRIVATE Boost::json PkgConfig::xxhash)
