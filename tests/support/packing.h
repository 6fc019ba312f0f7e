#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/support/process.h"

// Files wrapped by the real programs.
namespace sluice::test {

using Members = std::vector<std::pair<std::string, std::string>>;

// The output of a shell command that is given `input`. Throws if the command fails.
std::string filtered(std::string_view input, const std::string& command);

std::string zipped(const Members& members, const std::string& flags = "");
std::string tarred(const Members& members, const std::string& flags = "");

// GnuPG, with a keyring that goes with the object.
class Gpg {
 public:
  ~Gpg();

  // A key that signs and encrypts: "rsa2048", or "future-default" for Curve25519.
  void make_key(const std::string& name, const std::string& kind,
                const std::string& passphrase = "") const;

  std::string run(std::string_view input, const std::string& arguments,
                  const std::string& passphrase = "") const;

 private:
  Scratch home_;
};

}  // namespace sluice::test
