add_library(sluice-parquet-writer STATIC format.cpp)
sluice_target(sluice-parquet-writer)
target_link_libraries(sluice-parquet-writer PUBLIC sluice-output)
