#pragma once

#include <rnp/rnp.h>
#include <rnp/rnp_err.h>

#include <memory>
#include <string>

// One of rnp's functions. The library is loaded on first use, because linking it would double the
// time that every run takes to start.
#define SLUICE_RNP(function)                                                                    \
  ([] {                                                                                         \
    static const auto address =                                                                 \
        reinterpret_cast<decltype(&(function))>(::sluice::parse::pgp::rnp_function(#function)); \
    return address;                                                                             \
  }())

namespace sluice::parse::pgp {

// Throws std::runtime_error if the library is not installed.
void* rnp_function(const char* name);

// For calls that no input can make fail. Throws std::runtime_error.
void require(rnp_result_t result);

// Copies and frees a string that rnp allocated.
std::string take_string(char* text);

struct Destroy {
  void operator()(rnp_ffi_t handle) const;
  void operator()(rnp_input_t handle) const;
  void operator()(rnp_output_t handle) const;
  void operator()(rnp_key_handle_t handle) const;
  void operator()(rnp_op_verify_t handle) const;
  void operator()(rnp_identifier_iterator_t handle) const;
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

// Calls `make` with the place for a new handle.
template <class Handle, class Make>
Owned<Handle> create(Make make) {
  Handle handle = nullptr;
  require(make(&handle));
  return Owned<Handle>(handle);
}

// That of the key itself, if it is not a subkey.
std::string primary_fingerprint(rnp_key_handle_t key);

}  // namespace sluice::parse::pgp
