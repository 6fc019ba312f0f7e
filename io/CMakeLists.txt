add_library(sluice-io STATIC
  async.cpp
  azure/account.cpp
  azure/container.cpp
  azure/container_list.cpp
  azure/crc64.cpp
  azure/location.cpp
  azure/refusal.cpp
  azure/replies.cpp
  azure/session.cpp
  azure/shared_key.cpp
  azure/store.cpp
  azure/token_source.cpp
  azure/writer.cpp
  content.cpp
  environment.cpp
  error.cpp
  http/client.cpp
  http/connection.cpp
  http/date.cpp
  http/pacing.cpp
  http/pool.cpp
  http/proxy.cpp
  http/stream.cpp
  http/tls.cpp
  http/url.cpp
  local/file.cpp
  local/store.cpp
  store.cpp
  writer.cpp)
sluice_target(sluice-io)
target_compile_definitions(sluice-io PUBLIC SLUICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice-io
  PUBLIC Boost::headers fmt::fmt Threads::Threads
  PRIVATE Boost::json Boost::url OpenSSL::SSL pugixml::pugixml)
