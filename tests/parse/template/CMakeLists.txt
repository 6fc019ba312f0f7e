sluice_format_tests(template SOURCES instant_test.cpp)
