sluice_format_tests(edi SOURCES corpus_test.cpp definition_test.cpp envelope_test.cpp syntax_test.cpp)
