sluice_engine_tests(jobs
  connection_test.cpp examples_test.cpp init_test.cpp job_file_test.cpp settings_test.cpp)
