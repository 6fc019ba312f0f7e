sluice_format_tests(template
  SOURCES
    condition_test.cpp
    helpers_test.cpp
    instant_test.cpp
    mustache_test.cpp
    template_test.cpp)
