sluice_format_tests(xlsx SOURCES)
