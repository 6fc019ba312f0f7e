add_subdirectory(../binary ../binary)

sluice_format_tests(avro
  SOURCES avro_test.cpp
  LIBRARIES sluice-binary-checks BZip2::BZip2 LibLZMA::LibLZMA)
