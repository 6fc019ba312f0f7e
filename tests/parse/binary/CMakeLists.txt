add_library(sluice-binary-checks STATIC checks.cpp)
sluice_target(sluice-binary-checks)
target_compile_options(sluice-binary-checks PRIVATE -O0)
target_link_libraries(sluice-binary-checks
  PUBLIC sluice-test-support PRIVATE Boost::json PkgConfig::zstd ZLIB::ZLIB ${SNAPPY_LIBRARY})

sluice_format_tests(binary SOURCES value_text_test.cpp LIBRARIES sluice-binary-checks)
