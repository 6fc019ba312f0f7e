sluice_format(xml SOURCES reader.cpp)
