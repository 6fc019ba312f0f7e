add_subdirectory(../binary ../binary)

sluice_format(avro
  SOURCES block.cpp codec.cpp datum.cpp reader.cpp schema.cpp
  LIBRARIES sluice-parse-binary Boost::json PkgConfig::isal)
