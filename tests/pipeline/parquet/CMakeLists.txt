sluice_format_tests(parquet-writer
  SOURCES encoding_test.cpp parts_test.cpp types_test.cpp writing.cpp)
