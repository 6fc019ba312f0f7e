sluice_engine_tests(lookup
  confinement_test.cpp fixture.cpp flow_test.cpp kinds_test.cpp records_test.cpp)
