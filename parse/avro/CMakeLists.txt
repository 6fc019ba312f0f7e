sluice_format(avro SOURCES reader.cpp)
