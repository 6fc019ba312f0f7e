sluice_engine_tests(access credential_test.cpp limit_test.cpp request_test.cpp sign_in_test.cpp)
target_link_libraries(sluice-access-tests PRIVATE OpenSSL::Crypto)
