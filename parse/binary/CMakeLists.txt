# What Avro and Parquet share.
sluice_format(binary
  SOURCES columns.cpp number_text.cpp record_writer.cpp value_text.cpp
  LIBRARIES OpenSSL::Crypto)
