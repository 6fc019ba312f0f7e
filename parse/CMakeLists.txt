# A part of sluice-parse, built with the settings that the vector kernels need.
function(sluice_format name)
  cmake_parse_arguments(PARSE_ARGV 1 format "" "" "SOURCES;LIBRARIES")
  set(target sluice-parse-${name})
  add_library(${target} STATIC ${format_SOURCES})
  sluice_target(${target})
  # The kernels need carry-less multiplication and vectors of a size known when compiling.
  target_compile_definitions(${target} PRIVATE HWY_COMPILE_ALL_ATTAINABLE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PUBLIC fmt::fmt PRIVATE ${format_LIBRARIES})
  if(NOT name STREQUAL "base")
    target_link_libraries(${target} PUBLIC sluice-parse-base)
  endif()
endfunction()

# What every format may use.
sluice_format(base
  SOURCES
    archive/tar.cpp
    archive/zip.cpp
    batch.cpp
    byte_source.cpp
    calendar_text.cpp
    encoding.cpp
    fiber.cpp
    fields/finder.cpp
    fields/member_splitter.cpp
    json_members.cpp
    json_text.cpp
    layers/bzip2.cpp
    layers/decoder.cpp
    layers/gzip.cpp
    layers/xz.cpp
    layers/zstd.cpp
    lines.cpp
    lookahead.cpp
    random_access.cpp
    simd/instruction_set.cpp
    table/record_shape.cpp
    table/title.cpp
    values/column_type.cpp
    values/instant.cpp
    values/number.cpp
    values/text.cpp
  LIBRARIES
    Boost::context BZip2::BZip2 ICU::uc ICU::data LibLZMA::LibLZMA PkgConfig::isal
    PkgConfig::zstd simdjson::simdjson)

set(formats avro edi parquet template xlsx xml)
foreach(format IN LISTS formats)
  add_subdirectory(${format})
endforeach()
list(TRANSFORM formats PREPEND sluice-parse-)

sluice_format(files
  SOURCES
    csv/dialect.cpp
    csv/grammar.cpp
    csv/kernel.cpp
    csv/layout.cpp
    csv/reader.cpp
    csv/table_start.cpp
    document.cpp
    file_type.cpp
    file_walk.cpp
    fixed/layout.cpp
    fixed/reader.cpp
    json/cursor.cpp
    json/faults.cpp
    json/reader.cpp
    json/structure.cpp
    json/values.cpp
    jsonl/grammar.cpp
    jsonl/kernel.cpp
    jsonl/line_stream.cpp
    jsonl/reader.cpp
    pgp/decrypt.cpp
    pgp/framing.cpp
    pgp/keyring.cpp
    pgp/rnp.cpp
  LIBRARIES Boost::json ${CMAKE_DL_LIBS})
target_link_libraries(sluice-parse-files PUBLIC ${formats})
add_library(sluice-parse ALIAS sluice-parse-files)
