sluice_format(xlsx
  SOURCES
    cell_text.cpp
    columns.cpp
    package.cpp
    reader.cpp
    row.cpp
    shared_strings.cpp
    styles.cpp
    table_start.cpp
    values.cpp
    workbook.cpp
  LIBRARIES ICU::uc sluice-parse-xml)
