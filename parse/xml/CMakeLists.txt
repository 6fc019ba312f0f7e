sluice_format(xml
  SOURCES census.cpp characters.cpp path.cpp reader.cpp tokenizer.cpp
  LIBRARIES ICU::uc)
