# What Avro and Parquet share.
find_library(SNAPPY_LIBRARY NAMES libsnappy.a snappy REQUIRED)
sluice_format(binary
  SOURCES columns.cpp number_text.cpp record_writer.cpp snappy.cpp value_text.cpp
  LIBRARIES OpenSSL::Crypto ${SNAPPY_LIBRARY})
