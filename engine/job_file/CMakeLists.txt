add_library(sluice-job-file STATIC
  celigo_rules.cpp
  connection.cpp
  document.cpp
  job_text.cpp
  probe.cpp
  secrets.cpp
  striim.cpp
  tql.cpp)
sluice_target(sluice-job-file)
target_link_libraries(sluice-job-file PUBLIC sluice::engine PRIVATE ${YAML_CPP_LIBRARY})
