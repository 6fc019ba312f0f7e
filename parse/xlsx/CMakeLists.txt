sluice_format(xlsx SOURCES reader.cpp)
