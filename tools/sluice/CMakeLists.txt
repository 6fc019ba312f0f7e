add_executable(sluice
  command_line.cpp
  commands/copy.cpp
  commands/export.cpp
  commands/job.cpp
  commands/rm.cpp
  commands/preview.cpp
  commands/request.cpp
  console.cpp
  main.cpp
  preview_text.cpp
  summary_text.cpp
  watcher.cpp
  wording.cpp)
sluice_target(sluice)
target_link_libraries(sluice PRIVATE sluice::engine CLI11::CLI11)
