add_library(sluice-sample-data STATIC compress.cpp orders.cpp)
sluice_target(sluice-sample-data)
target_link_libraries(sluice-sample-data PRIVATE fmt::fmt ZLIB::ZLIB PkgConfig::zstd)

add_executable(sluice-sample main.cpp)
sluice_target(sluice-sample)
target_link_libraries(sluice-sample PRIVATE sluice-sample-data CLI11::CLI11 fmt::fmt)
