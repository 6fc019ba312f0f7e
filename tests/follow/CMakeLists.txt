sluice_engine_tests(follow
  fixture.cpp follow_test.cpp index_test.cpp live_test.cpp logs_test.cpp outage_test.cpp)
