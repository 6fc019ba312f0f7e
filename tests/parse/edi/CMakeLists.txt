sluice_format_tests(edi SOURCES)
