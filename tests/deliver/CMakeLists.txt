sluice_engine_tests(deliver
  endpoint_test.cpp lake_folder_test.cpp receiver_test.cpp to_endpoint_test.cpp to_lake_test.cpp)
