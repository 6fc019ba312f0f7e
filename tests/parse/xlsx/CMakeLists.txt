sluice_format_tests(xlsx
  SOURCES cells_test.cpp corpus_test.cpp sample_book.cpp tables_test.cpp workbooks_test.cpp
  LIBRARIES ZLIB::ZLIB)
