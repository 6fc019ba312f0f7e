add_executable(sluice-bench kernels.cpp)
sluice_target(sluice-bench)
target_link_libraries(sluice-bench PRIVATE sluice-pipeline sluice-sample-data benchmark::benchmark_main)
