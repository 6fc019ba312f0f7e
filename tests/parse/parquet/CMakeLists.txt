sluice_format_tests(parquet SOURCES)
