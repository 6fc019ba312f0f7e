sluice_format(edi SOURCES definition.cpp reader.cpp recognise.cpp)
