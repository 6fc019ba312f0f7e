add_executable(sluice-access-tests
  credential_test.cpp
  limit_test.cpp
  request_test.cpp
  sign_in_test.cpp)
sluice_target(sluice-access-tests)
target_compile_options(sluice-access-tests PRIVATE -O0)
target_link_libraries(sluice-access-tests PRIVATE
  sluice::engine sluice-test-support Boost::json OpenSSL::Crypto GTest::gtest_main)

# Added after sluice_target, since they are linted with other test programs.
target_sources(sluice-access-tests PRIVATE ../deliver/webhook.cpp ../support/process.cpp)
get_source_file_property(programs ../support/process.cpp DIRECTORY .. COMPILE_DEFINITIONS)
set_property(SOURCE ../support/process.cpp PROPERTY COMPILE_DEFINITIONS ${programs})
add_dependencies(sluice-access-tests sluice)
if(NOT SLUICE_SANITIZE OR NOT EXISTS "${SLUICE_LAKE}")
  add_dependencies(sluice-access-tests sluice-lake)
endif()

add_dependencies(sluice-tests sluice-access-tests)
gtest_discover_tests(sluice-access-tests
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
