sluice_format_tests(template
  SOURCES
    condition_test.cpp
    instant_test.cpp
    template_test.cpp)
