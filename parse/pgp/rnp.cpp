#include "parse/pgp/rnp.h"

#include <dlfcn.h>

#include <stdexcept>

#include <fmt/core.h>

namespace sluice::parse::pgp {

void* rnp_function(const char* name) {
  static void* const library = dlopen("librnp.so.0", RTLD_LAZY | RTLD_LOCAL);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw std::runtime_error("OpenPGP needs the rnp library, 0.16.3 or later; install librnp0");
  }
  return function;
}

void require(rnp_result_t result) {
  if (result == RNP_SUCCESS) return;
  throw std::runtime_error(fmt::format("rnp failed: {}", SLUICE_RNP(rnp_result_to_string)(result)));
}

std::string take_string(char* text) {
  std::string copy = text != nullptr ? text : "";
  SLUICE_RNP(rnp_buffer_destroy)(text);
  return copy;
}

void Destroy::operator()(rnp_ffi_t handle) const {
  SLUICE_RNP(rnp_ffi_destroy)(handle);
}

void Destroy::operator()(rnp_input_t handle) const {
  SLUICE_RNP(rnp_input_destroy)(handle);
}

void Destroy::operator()(rnp_output_t handle) const {
  SLUICE_RNP(rnp_output_destroy)(handle);
}

void Destroy::operator()(rnp_key_handle_t handle) const {
  SLUICE_RNP(rnp_key_handle_destroy)(handle);
}

void Destroy::operator()(rnp_op_verify_t handle) const {
  SLUICE_RNP(rnp_op_verify_destroy)(handle);
}

void Destroy::operator()(rnp_identifier_iterator_t handle) const {
  SLUICE_RNP(rnp_identifier_iterator_destroy)(handle);
}

std::string primary_fingerprint(rnp_key_handle_t key) {
  bool is_primary = false;
  require(SLUICE_RNP(rnp_key_is_primary)(key, &is_primary));
  char* fingerprint = nullptr;
  require(is_primary ? SLUICE_RNP(rnp_key_get_fprint)(key, &fingerprint)
                     : SLUICE_RNP(rnp_key_get_primary_fprint)(key, &fingerprint));
  return take_string(fingerprint);
}

}  // namespace sluice::parse::pgp
