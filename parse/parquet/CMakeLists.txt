find_library(BROTLI_DECODER_LIBRARY NAMES libbrotlidec.a brotlidec REQUIRED)
find_library(BROTLI_COMMON_LIBRARY NAMES libbrotlicommon.a brotlicommon REQUIRED)
sluice_format(parquet
  SOURCES
    chunk_pages.cpp
    codec.cpp
    dictionary.cpp
    fetcher.cpp
    long_page.cpp
    metadata.cpp
    nesting.cpp
    packing.cpp
    page.cpp
    reader.cpp
    row_cutter.cpp
    rows.cpp
    schema.cpp
    small_page.cpp
    spill.cpp
    stored_page.cpp
    thrift.cpp
    values.cpp
  LIBRARIES
    sluice-parse-binary PkgConfig::isal PkgConfig::zstd ${LZ4_LIBRARY}
    ${BROTLI_DECODER_LIBRARY} ${BROTLI_COMMON_LIBRARY})
