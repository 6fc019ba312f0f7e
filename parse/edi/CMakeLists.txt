find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

sluice_format(edi
  SOURCES
    arrangement.cpp
    charset.cpp
    cutter.cpp
    definition.cpp
    envelopes.cpp
    kernel.cpp
    opening.cpp
    reader.cpp
    recognise.cpp
    segment_writer.cpp
    shipped.cpp
    stretch.cpp
    syntax.cpp
    values.cpp
    walk.cpp
  LIBRARIES Boost::headers OpenSSL::Crypto ${YAML_CPP_LIBRARY})

# The shipped definitions become string literals in the program.
set(embedded "")
foreach(standard x12 edifact)
  file(GLOB paths CONFIGURE_DEPENDS definitions/${standard}/*.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  foreach(path IN LISTS paths)
    get_filename_component(name ${path} NAME_WE)
    file(READ ${path} text)
    string(APPEND embedded "{\"${standard}\", \"${name}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT embedded/shipped_definitions.inc CONTENT "@embedded@" @ONLY)
target_include_directories(sluice-parse-edi SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

# GCC would pack the writer's cursors into vectors, and stall on reading them back.
set_source_files_properties(segment_writer.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
