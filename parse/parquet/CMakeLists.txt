sluice_format(parquet SOURCES reader.cpp)
