add_executable(sluice
  command_line.cpp
  commands/export.cpp
  commands/ls.cpp
  commands/preview.cpp
  commands/stat.cpp
  console.cpp
  main.cpp
  preview_text.cpp
  standard_output.cpp
  watcher.cpp
  wording.cpp)
sluice_target(sluice)
target_link_libraries(sluice PRIVATE sluice::engine CLI11::CLI11)
