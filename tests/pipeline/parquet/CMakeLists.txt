sluice_format_tests(parquet-writer)
