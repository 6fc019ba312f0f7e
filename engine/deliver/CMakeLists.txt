add_library(sluice-deliver STATIC
  endpoint.cpp
  folder.cpp
  kept_pages.cpp
  lake_folder.cpp
  line_file.cpp
  page_head.cpp
  page_queue.cpp
  poster.cpp
  receiver.cpp
  remote.cpp)
sluice_target(sluice-deliver)
target_link_libraries(sluice-deliver PUBLIC sluice-ledger sluice-io PRIVATE Boost::json)
