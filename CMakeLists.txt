cmake_minimum_required(VERSION 3.25)
project(sluice VERSION 0.1.0 LANGUAGES CXX)

option(SLUICE_DEVELOPER "Also build the test lake, tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(SLUICE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
set(SLUICE_LAKE "" CACHE STRING "A test lake already built, for sanitized tests to use")

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(parse)
add_subdirectory(io)
add_subdirectory(pipeline)
add_subdirectory(engine)
add_subdirectory(tools/sluice)

if(SLUICE_DEVELOPER)
  enable_testing()
  add_subdirectory(tools/lake)
  add_subdirectory(tools/sample)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
