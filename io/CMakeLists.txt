add_library(sluice-io STATIC
  async.cpp
  azure/account.cpp
  azure/azure_cli.cpp
  azure/certificate.cpp
  azure/container.cpp
  azure/crc64.cpp
  azure/encryption_key.cpp
  azure/identity.cpp
  azure/location.cpp
  azure/refusal.cpp
  azure/replies.cpp
  azure/secrets.cpp
  azure/session.cpp
  azure/shared_key.cpp
  azure/store.cpp
  azure/token_providers.cpp
  azure/token_reply.cpp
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
  http/rate_limit.cpp
  http/stream.cpp
  http/throttle.cpp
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
