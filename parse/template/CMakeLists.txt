sluice_format(template SOURCES template.cpp)
