sluice_format_tests(parquet
  SOURCES page_test.cpp schema_test.cpp streaming_test.cpp writer.cpp
  LIBRARIES sluice-binary-checks ${LZ4_LIBRARY})
