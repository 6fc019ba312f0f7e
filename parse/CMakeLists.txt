add_library(sluice-parse STATIC
  batch.cpp
  csv/grammar.cpp
  csv/kernel.cpp
  csv/layout.cpp
  csv/reader.cpp
  csv/record_shape.cpp
  csv/table_start.cpp
  file_type.cpp
  json_text.cpp
  jsonl/grammar.cpp
  jsonl/kernel.cpp
  jsonl/reader.cpp
  layers/gzip.cpp
  layers/zstd.cpp
  lookahead.cpp
  text_file.cpp)
sluice_target(sluice-parse)
# The kernels need carry-less multiplication and vectors of a size known when compiling.
target_compile_definitions(sluice-parse PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(sluice-parse
  PUBLIC fmt::fmt
  PRIVATE hwy::hwy simdjson::simdjson PkgConfig::isal PkgConfig::zstd)
