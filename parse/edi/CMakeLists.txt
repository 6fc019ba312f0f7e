sluice_format(edi SOURCES reader.cpp)
