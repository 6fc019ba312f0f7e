set(concurrent_tests
  cli/command_line_test.cpp
  cli/crash_test.cpp
  cli/preview_test.cpp
  engine/archive_export_test.cpp
  engine/lake_access_test.cpp
  engine/lake_export_test.cpp
  engine/local_export_test.cpp
  engine/order_model_test.cpp
  engine/order_test.cpp
  engine/output_format_test.cpp
  engine/pgp_export_test.cpp
  engine/rerun_test.cpp
  engine/shaping_test.cpp
  pipeline/concurrency_test.cpp)
set(single_threaded_tests
  engine/options_test.cpp
  engine/state_test.cpp
  io/account_test.cpp
  io/http_test.cpp
  io/replies_test.cpp
  parse/archive_test.cpp
  parse/corpus_test.cpp
  parse/csv_test.cpp
  parse/dialect_test.cpp
  parse/encoding_test.cpp
  parse/fields_test.cpp
  parse/file_type_test.cpp
  parse/fixed_test.cpp
  parse/json_test.cpp
  parse/jsonl_test.cpp
  parse/layers_test.cpp
  parse/layout_test.cpp
  parse/values_test.cpp
  pipeline/output_test.cpp)
set(sources ${concurrent_tests})
if(NOT SLUICE_SANITIZE STREQUAL "thread")
  list(APPEND sources ${single_threaded_tests})
endif()
# A sanitizer's own memory would hide the program's.
if(NOT SLUICE_SANITIZE)
  list(APPEND sources cli/memory_test.cpp)
endif()

add_library(sluice-test-support STATIC support/files.cpp support/reading.cpp)
sluice_target(sluice-test-support)
target_link_libraries(sluice-test-support PUBLIC sluice-pipeline GTest::gmock)

# For tests that run the engine, the program or the lake.
add_library(sluice-test-fixtures STATIC
  support/export_fixture.cpp support/packing.cpp support/process.cpp support/webhook.cpp)
sluice_target(sluice-test-fixtures)
target_compile_options(sluice-test-fixtures PRIVATE -O0)
target_link_libraries(sluice-test-fixtures PUBLIC sluice::engine sluice-test-support Boost::json)
add_dependencies(sluice-test-fixtures sluice)

if(NOT SLUICE_SANITIZE OR NOT SLUICE_LAKE)
  set(SLUICE_LAKE $<TARGET_FILE:sluice-lake>)
  add_dependencies(sluice-test-fixtures sluice-lake)
endif()
set_property(SOURCE support/process.cpp PROPERTY COMPILE_DEFINITIONS
  SLUICE_PROGRAM="$<TARGET_FILE:sluice>" SLUICE_LAKE="${SLUICE_LAKE}")
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS
  SLUICE_SOURCE="${PROJECT_SOURCE_DIR}")

include(GoogleTest)

# Building sluice-tests builds all the others.
function(sluice_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${tests_SOURCES})
  sluice_target(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${tests_LIBRARIES} GTest::gtest_main)
  if(NOT target STREQUAL "sluice-tests")
    add_dependencies(sluice-tests ${target})
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

sluice_test_program(sluice-tests SOURCES ${sources}
  LIBRARIES sluice-test-fixtures sluice-sample-data OpenSSL::Crypto ZLIB::ZLIB)

function(sluice_engine_tests name)
  sluice_test_program(sluice-${name}-tests SOURCES ${ARGN} LIBRARIES sluice-test-fixtures)
endfunction()

add_subdirectory(access)
add_subdirectory(deliver)
add_subdirectory(monitoring)
add_subdirectory(lookup)
add_subdirectory(jobs)
add_subdirectory(follow)
add_subdirectory(transfer)
add_subdirectory(select)

# A format's tests are a program of their own, which builds without the engine.
function(sluice_format_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;LIBRARIES")
  sluice_test_program(sluice-${name}-tests SOURCES ${tests_SOURCES}
    LIBRARIES sluice-test-support Boost::json ${tests_LIBRARIES})
endfunction()

if(NOT SLUICE_SANITIZE STREQUAL "thread")
  foreach(format avro edi parquet template xlsx xml)
    add_subdirectory(parse/${format})
  endforeach()
  add_subdirectory(pipeline/parquet)
endif()
