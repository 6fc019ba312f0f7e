find_library(EXPAT_ARCHIVE NAMES libexpat.a expat REQUIRED)

sluice_format(xml
  SOURCES
    census.cpp
    characters.cpp
    cutter.cpp
    dtd.cpp
    element_end.cpp
    path.cpp
    prolog.cpp
    reader.cpp
    record_writer.cpp
    slice.cpp
    tokenizer.cpp
  LIBRARIES ${EXPAT_ARCHIVE} ICU::uc)
