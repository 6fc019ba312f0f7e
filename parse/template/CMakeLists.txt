find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
foreach(part time time_zone int128)
  find_library(ABSL_${part}_LIBRARY NAMES libabsl_${part}.a absl_${part} REQUIRED)
  list(APPEND zone_libraries ${ABSL_${part}_LIBRARY})
endforeach()
sluice_format(template
  SOURCES
    arena.cpp
    condition.cpp
    condition/parser.cpp
    condition/tokens.cpp
    dates/format.cpp
    dates/parse.cpp
    dates/tokens.cpp
    dates/zone.cpp
    fault.cpp
    handlebars/binder.cpp
    handlebars/blocks.cpp
    handlebars/context.cpp
    handlebars/expression_reader.cpp
    handlebars/output.cpp
    handlebars/tags.cpp
    handlebars/variables.cpp
    helpers/call.cpp
    helpers/dates.cpp
    helpers/decimal.cpp
    helpers/encoding.cpp
    helpers/lists.cpp
    helpers/logic.cpp
    helpers/numbers.cpp
    helpers/patterns.cpp
    helpers/text.cpp
    helpers/usage.cpp
    letters.cpp
    percent.cpp
    regex.cpp
    template.cpp
    value.cpp
  LIBRARIES
    Boost::json Boost::url ICU::uc simdjson::simdjson OpenSSL::Crypto ${RE2_LIBRARY}
    ${zone_libraries} Threads::Threads)
