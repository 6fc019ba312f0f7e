add_executable(sluice-select-tests
  backfill_test.cpp
  browse_test.cpp
  fixture.cpp
  glob_test.cpp
  model_test.cpp
  selectors_test.cpp)
sluice_target(sluice-select-tests)
target_compile_options(sluice-select-tests PRIVATE -O0)
target_link_libraries(sluice-select-tests PRIVATE
  sluice::engine sluice-test-support Boost::json GTest::gtest_main)

# Added after sluice_target, since it is linted with sluice-tests.
target_sources(sluice-select-tests PRIVATE ../support/process.cpp)
get_source_file_property(programs ../support/process.cpp DIRECTORY .. COMPILE_DEFINITIONS)
set_property(SOURCE ../support/process.cpp PROPERTY COMPILE_DEFINITIONS ${programs})
add_dependencies(sluice-select-tests sluice)
if(NOT SLUICE_SANITIZE OR NOT EXISTS "${SLUICE_LAKE}")
  add_dependencies(sluice-select-tests sluice-lake)
endif()

add_dependencies(sluice-tests sluice-select-tests)
gtest_discover_tests(sluice-select-tests
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
