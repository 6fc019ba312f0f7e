find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
sluice_format(template
  SOURCES
    arena.cpp
    condition.cpp
    condition/parser.cpp
    condition/tokens.cpp
    fault.cpp
    letters.cpp
    regex.cpp
    template.cpp
    value.cpp
  LIBRARIES ICU::uc ${RE2_LIBRARY} Threads::Threads)
