add_subdirectory(../binary ../binary)

find_library(SNAPPY_LIBRARY NAMES libsnappy.a snappy REQUIRED)
sluice_format(avro
  SOURCES block.cpp datum.cpp reader.cpp schema.cpp
  LIBRARIES sluice-parse-binary Boost::json PkgConfig::isal ${SNAPPY_LIBRARY})
