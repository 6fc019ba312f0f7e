add_executable(sluice-deliver-tests
  endpoint_test.cpp
  lake_folder_test.cpp
  receiver_test.cpp
  to_endpoint_test.cpp
  to_lake_test.cpp
  webhook.cpp)
sluice_target(sluice-deliver-tests)
target_compile_options(sluice-deliver-tests PRIVATE -O0)
target_link_libraries(sluice-deliver-tests PRIVATE
  sluice::engine sluice-test-support Boost::json GTest::gtest_main)

# Added after sluice_target, since they are linted with sluice-tests.
target_sources(sluice-deliver-tests PRIVATE ../support/export_fixture.cpp ../support/process.cpp)
get_source_file_property(programs ../support/process.cpp DIRECTORY .. COMPILE_DEFINITIONS)
set_property(SOURCE ../support/process.cpp PROPERTY COMPILE_DEFINITIONS ${programs})
add_dependencies(sluice-deliver-tests sluice)
if(NOT SLUICE_SANITIZE OR NOT EXISTS "${SLUICE_LAKE}")
  add_dependencies(sluice-deliver-tests sluice-lake)
endif()

add_dependencies(sluice-tests sluice-deliver-tests)
gtest_discover_tests(sluice-deliver-tests
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
