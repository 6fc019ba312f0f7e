add_library(sluice-output STATIC
  output/staged_parts.cpp)
sluice_target(sluice-output)
target_link_libraries(sluice-output PUBLIC sluice-parse sluice-io)

add_subdirectory(parquet)

add_library(sluice-pipeline STATIC
  budget.cpp
  chunk.cpp
  download.cpp
  encoder.cpp
  lane.cpp
  local_input.cpp
  retention_gate.cpp
  scratch.cpp
  stitcher.cpp
  worker_pool.cpp)
sluice_target(sluice-pipeline)
target_link_libraries(sluice-pipeline PUBLIC sluice-output sluice-parquet-writer)
