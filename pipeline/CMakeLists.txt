add_library(sluice-pipeline STATIC
  budget.cpp
  chunk.cpp
  download.cpp
  encoder.cpp
  lane.cpp
  local_input.cpp
  retention_gate.cpp
  scratch.cpp
  staged_parts.cpp
  stitcher.cpp
  worker_pool.cpp)
sluice_target(sluice-pipeline)
target_link_libraries(sluice-pipeline PUBLIC sluice-parse sluice-io)
