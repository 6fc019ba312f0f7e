# What the writers of every format may use.
add_library(sluice-output STATIC
  output/compressor.cpp
  output/csv_encoder.cpp
  output/csv_parts.cpp
  output/holding_writer.cpp
  output/staged_parts.cpp
  output/stream.cpp
  output/text_parts.cpp
  record_buffer.cpp
  record_spool.cpp)
sluice_target(sluice-output)
target_link_libraries(sluice-output
  PUBLIC sluice-parse sluice-io
  PRIVATE PkgConfig::isal PkgConfig::xxhash PkgConfig::zstd)

add_subdirectory(parquet)

add_library(sluice-pipeline STATIC
  budget.cpp
  chunk.cpp
  download.cpp
  grouper.cpp
  lane.cpp
  local_input.cpp
  pager.cpp
  partitions.cpp
  retention_gate.cpp
  scratch.cpp
  shape/census.cpp
  shape/inference.cpp
  shape/shaper.cpp
  shape/shaping.cpp
  sort/keys.cpp
  sort/large_buffer.cpp
  sort/merger.cpp
  sort/run.cpp
  sort/run_builder.cpp
  sort/sorter.cpp
  sort/stages.cpp
  stitcher.cpp
  tags.cpp
  worker_pool.cpp)
sluice_target(sluice-pipeline)
target_link_libraries(sluice-pipeline
  PUBLIC sluice-output sluice-parquet-writer
  PRIVATE ${LZ4_LIBRARY})
