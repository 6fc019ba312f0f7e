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
  simd/instruction_set.cpp
  text_file.cpp)
sluice_target(sluice-parse)
# The kernels need carry-less multiplication and vectors of a size known when compiling.
target_compile_definitions(sluice-parse PRIVATE HWY_COMPILE_ALL_ATTAINABLE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_include_directories(sluice-parse SYSTEM PRIVATE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(sluice-parse
  PUBLIC fmt::fmt
  PRIVATE simdjson::simdjson PkgConfig::isal PkgConfig::zstd)
