sluice_format_tests(xml
  SOURCES corpus_test.cpp faults_test.cpp paths_test.cpp records_test.cpp
  LIBRARIES ${EXPAT_ARCHIVE})
