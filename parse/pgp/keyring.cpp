#include "parse/pgp/keyring.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

namespace sluice::parse::pgp {
namespace {

constexpr std::uint32_t all_keys = RNP_LOAD_SAVE_PUBLIC_KEYS | RNP_LOAD_SAVE_SECRET_KEYS;

Owned<rnp_ffi_t> empty_store() {
  return create<rnp_ffi_t>(
      [](auto* made) { return SLUICE_RNP(rnp_ffi_create)(made, "GPG", "GPG"); });
}

// Binary or armoured, with any number of blocks.
bool import_keys(rnp_ffi_t store, std::string_view bytes) {
  if (bytes.empty()) return false;
  const auto input = create<rnp_input_t>([&](auto* made) {
    return SLUICE_RNP(rnp_input_from_memory)(
        made, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), false);
  });
  return SLUICE_RNP(rnp_import_keys)(store, input.get(), all_keys, nullptr) == RNP_SUCCESS;
}

std::string export_keys(rnp_ffi_t store, std::uint32_t which) {
  const auto output =
      create<rnp_output_t>([](auto* made) { return SLUICE_RNP(rnp_output_to_memory)(made, 0); });
  require(SLUICE_RNP(rnp_save_keys)(store, "GPG", output.get(), which));
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  require(SLUICE_RNP(rnp_output_memory_get_buf)(output.get(), &bytes, &size, false));
  return {reinterpret_cast<const char*>(bytes), size};
}

// One file's keys and subkeys.
struct Loaded {
  Owned<rnp_ffi_t> store = empty_store();
  std::vector<Owned<rnp_key_handle_t>> keys;
};

Loaded load(const KeyFile& file, std::string_view option) {
  Loaded loaded;
  rnp_ffi_t store = loaded.store.get();
  if (import_keys(store, file.bytes)) {
    const auto names = create<rnp_identifier_iterator_t>([&](auto* made) {
      return SLUICE_RNP(rnp_identifier_iterator_create)(store, made, "fingerprint");
    });
    const char* name = nullptr;
    while (SLUICE_RNP(rnp_identifier_iterator_next)(names.get(), &name) == RNP_SUCCESS &&
           name != nullptr) {
      loaded.keys.push_back(create<rnp_key_handle_t>([&](auto* made) {
        return SLUICE_RNP(rnp_locate_key)(store, "fingerprint", name, made);
      }));
    }
  }
  if (loaded.keys.empty()) {
    throw std::invalid_argument(
        fmt::format("{} {}: this is not an OpenPGP key; export one, as with gpg --armor --export{}",
                    option, file.name, option == "--pgp-key" ? "-secret-keys" : ""));
  }
  return loaded;
}

// Not so a public key, a signing key, or the stub of one that is offline or on a card.
bool can_decrypt(rnp_key_handle_t key) {
  bool has_secret = false;
  bool encrypts = false;
  require(SLUICE_RNP(rnp_key_have_secret)(key, &has_secret));
  require(SLUICE_RNP(rnp_key_allows_usage)(key, "encrypt", &encrypts));
  if (!has_secret || !encrypts) return false;
  char* protection = nullptr;
  require(SLUICE_RNP(rnp_key_get_protection_type)(key, &protection));
  return !take_string(protection).starts_with("GPG-");
}

}  // namespace

Keyring::Keyring(const std::vector<KeyFile>& secret_keys, const std::vector<KeyFile>& signers,
                 const std::vector<std::string>& passphrases) {
  std::set<std::string> used;
  for (const KeyFile& file : secret_keys) add_secret_keys(file, passphrases, used);
  for (const KeyFile& file : signers) {
    const Loaded loaded = load(file, "--pgp-verify");
    for (const auto& key : loaded.keys) signers_.insert(primary_fingerprint(key.get()));
    unlocked_files_.push_back(export_keys(loaded.store.get(), RNP_LOAD_SAVE_PUBLIC_KEYS));
  }
  // rnp tries one passphrase on a message, so it is the first that is not known to be a key's.
  const auto spare = std::ranges::find_if(
      passphrases, [&](const std::string& one) { return !used.contains(one); });
  if (!passphrases.empty()) passphrase_ = spare != passphrases.end() ? *spare : passphrases.front();
}

void Keyring::add_secret_keys(const KeyFile& file, const std::vector<std::string>& passphrases,
                              std::set<std::string>& used) {
  Loaded loaded = load(file, "--pgp-key");
  std::erase_if(loaded.keys, [](const auto& key) { return !can_decrypt(key.get()); });
  if (loaded.keys.empty()) {
    throw std::invalid_argument(
        fmt::format("--pgp-key {}: it holds no secret key that decrypts; export one, as with gpg "
                    "--armor --export-secret-keys",
                    file.name));
  }
  std::size_t locked = 0;
  for (const auto& key : loaded.keys) {
    bool is_protected = false;
    require(SLUICE_RNP(rnp_key_is_protected)(key.get(), &is_protected));
    if (!is_protected) continue;
    const auto fitting = std::ranges::find_if(passphrases, [&](const std::string& passphrase) {
      return SLUICE_RNP(rnp_key_unprotect)(key.get(), passphrase.c_str()) == RNP_SUCCESS;
    });
    if (fitting == passphrases.end()) {
      ++locked;
    } else {
      used.insert(*fitting);
    }
  }
  if (locked > 0) {
    throw std::invalid_argument(fmt::format(
        "--pgp-key {}: {}; give it with --pgp-passphrase-file or SLUICE_PGP_PASSPHRASE", file.name,
        passphrases.empty() ? "the key has a passphrase"
                            : "the key has another passphrase than was given"));
  }
  unlocked_files_.push_back(export_keys(loaded.store.get(), RNP_LOAD_SAVE_SECRET_KEYS));
}

Keyring::Lease Keyring::lease() const {
  std::unique_lock lock(mutex_);
  Owned<rnp_ffi_t> store;
  if (idle_.empty()) {
    lock.unlock();
    store = empty_store();
    for (const std::string& file : unlocked_files_) {
      if (!import_keys(store.get(), file)) require(RNP_ERROR_BAD_FORMAT);
    }
  } else {
    store = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
  }
  return {store.release(), [this](rnp_ffi_t returned) {
            const std::lock_guard guard(mutex_);
            idle_.emplace_back(returned);
          }};
}

}  // namespace sluice::parse::pgp
