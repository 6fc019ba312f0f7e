add_library(sluice-deliver STATIC
  folder.cpp)
sluice_target(sluice-deliver)
target_link_libraries(sluice-deliver PUBLIC sluice-ledger sluice-io)
