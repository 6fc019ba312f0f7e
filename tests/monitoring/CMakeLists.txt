sluice_engine_tests(monitoring
  following_test.cpp log_test.cpp metrics_test.cpp notify_test.cpp
  run_recorder_test.cpp status_test.cpp)
