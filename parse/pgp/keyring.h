#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "parse/pgp/rnp.h"

namespace sluice::parse::pgp {

struct KeyFile {
  std::string name;  // For messages.
  std::string bytes;
};

// A run's keys, unlocked once. Any thread may use it.
class Keyring {
 public:
  // rnp's state serves one message at a time. This one goes back to the keyring when it is dropped.
  using Lease = std::shared_ptr<rnp_ffi_st>;

  // Throws std::invalid_argument for a file that is not a key, or a key that stays locked.
  Keyring(const std::vector<KeyFile>& secret_keys, const std::vector<KeyFile>& signers,
          const std::vector<std::string>& passphrases);

  Lease lease() const;

  bool requires_signature() const { return !signers_.empty(); }
  bool is_signer(const std::string& primary_fingerprint) const {
    return signers_.contains(primary_fingerprint);
  }

  // For messages encrypted with one; empty if none was given.
  const std::string& passphrase() const { return passphrase_; }

 private:
  void add_secret_keys(const KeyFile& file, const std::vector<std::string>& passphrases,
                       std::set<std::string>& used);

  std::vector<std::string> unlocked_files_;
  std::set<std::string> signers_;
  std::string passphrase_;

  mutable std::mutex mutex_;
  mutable std::vector<Owned<rnp_ffi_t>> idle_;
};

}  // namespace sluice::parse::pgp
