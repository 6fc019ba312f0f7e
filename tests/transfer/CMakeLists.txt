set(sources aftercare_test.cpp copy_test.cpp limit_test.cpp removal_test.cpp unpack_test.cpp
  transfer_fixture.cpp)
# A sanitizer must be the first to stand between a program and its libraries.
if(NOT SLUICE_SANITIZE)
  add_library(sluice-step-counter SHARED step_counter.cpp)
  sluice_target(sluice-step-counter)
  list(APPEND sources kill_test.cpp)
  set_property(SOURCE kill_test.cpp PROPERTY COMPILE_DEFINITIONS
    SLUICE_STEP_COUNTER="$<TARGET_FILE:sluice-step-counter>")
endif()

sluice_engine_tests(transfer ${sources})
if(NOT SLUICE_SANITIZE)
  add_dependencies(sluice-transfer-tests sluice-step-counter)
endif()
