sluice_format_tests(avro SOURCES)
