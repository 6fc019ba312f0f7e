# Everything here is a Debian 12 package; tools/dev holds the package names.

find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS context json url)
find_package(ICU REQUIRED COMPONENTS uc data)
find_package(OpenSSL 3 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(rnp REQUIRED librnp>=0.16.3)  # Only its header: it is loaded on first use.

# Each shared library adds to the start of every run, so the small ones are linked in.
block()
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  find_package(BZip2 REQUIRED)
  find_package(LibLZMA REQUIRED)
  find_library(LZ4_LIBRARY lz4 REQUIRED)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
endblock()

if(SLUICE_DEVELOPER)
  find_package(ZLIB REQUIRED)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
