sluice_engine_tests(select
  backfill_test.cpp browse_test.cpp fixture.cpp glob_test.cpp model_test.cpp selectors_test.cpp)
