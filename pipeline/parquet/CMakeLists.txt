add_library(sluice-parquet-writer STATIC
  compressor.cpp
  dictionary.cpp
  ending.cpp
  field.cpp
  format.cpp
  layout.cpp
  levels.cpp
  metadata.cpp
  packing.cpp
  pages.cpp
  parts.cpp
  row_group.cpp
  shredder.cpp
  traits.cpp
  values.cpp
  writer.cpp)
sluice_target(sluice-parquet-writer)
target_link_libraries(sluice-parquet-writer
  PUBLIC sluice-output
  PRIVATE ICU::uc PkgConfig::isal PkgConfig::xxhash PkgConfig::zstd ${SNAPPY_LIBRARY})
