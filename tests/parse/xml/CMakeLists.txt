sluice_format_tests(xml SOURCES)
