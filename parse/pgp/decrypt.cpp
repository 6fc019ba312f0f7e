#include "parse/pgp/decrypt.h"

#include <array>
#include <exception>
#include <vector>

#include <fmt/format.h>

#include "parse/fiber.h"
#include "parse/format_error.h"
#include "parse/pgp/framing.h"
#include "parse/pgp/keyring.h"

namespace sluice::parse::pgp {
namespace {

// rnp's buffers and its decompressor.
constexpr std::size_t state_bytes = 2 << 20;

// What rnp found out about a message while it read it.
class Findings {
 public:
  explicit Findings(rnp_op_verify_t operation) : operation_(operation) {
    char* mode = nullptr;
    require(SLUICE_RNP(rnp_op_verify_get_protection_info)(operation, &mode, nullptr, &is_intact_));
    mode_ = take_string(mode);
  }

  bool is_encrypted() const { return mode_ != "none"; }
  bool lacks_integrity_check() const { return mode_ == "cfb"; }
  bool is_intact() const { return is_intact_; }

  bool takes_passphrase() const {
    std::size_t count = 0;
    require(SLUICE_RNP(rnp_op_verify_get_symenc_count)(operation_, &count));
    return count > 0;
  }

  std::vector<std::string> recipients() const {
    std::size_t count = 0;
    require(SLUICE_RNP(rnp_op_verify_get_recipient_count)(operation_, &count));
    std::vector<std::string> key_ids;
    for (std::size_t index = 0; index < count; ++index) {
      rnp_recipient_handle_t recipient = nullptr;
      char* key_id = nullptr;
      require(SLUICE_RNP(rnp_op_verify_get_recipient_at)(operation_, index, &recipient));
      require(SLUICE_RNP(rnp_recipient_get_keyid)(recipient, &key_id));
      key_ids.push_back(take_string(key_id));
    }
    return key_ids;
  }

  // Why no signature is good enough, or null if one is.
  const char* signature_fault(const Keyring& keys) const {
    std::size_t count = 0;
    require(SLUICE_RNP(rnp_op_verify_get_signature_count)(operation_, &count));
    const char* fault = count == 0 ? "is not signed" : "is signed by another key";
    for (std::size_t index = 0; index < count; ++index) {
      rnp_op_verify_signature_t signature = nullptr;
      require(SLUICE_RNP(rnp_op_verify_get_signature_at)(operation_, index, &signature));
      rnp_key_handle_t found = nullptr;
      SLUICE_RNP(rnp_op_verify_signature_get_key)(signature, &found);
      const Owned<rnp_key_handle_t> key(found);
      if (!key || !keys.is_signer(primary_fingerprint(key.get()))) continue;
      if (SLUICE_RNP(rnp_op_verify_signature_get_status)(signature) == RNP_SUCCESS) return nullptr;
      fault = "has a signature that is wrong or expired, or whose key is revoked";
    }
    return fault;
  }

 private:
  rnp_op_verify_t operation_;
  std::string mode_;
  bool is_intact_ = false;
};

// rnp pulls its input and pushes its output in one long call, so it runs on a fiber.
class Decrypter final : public ByteSource {
 public:
  Decrypter(std::unique_ptr<Lookahead> input, std::shared_ptr<const Keyring> keys)
      : input_(std::move(input)), keys_(std::move(keys)), fiber_([this] { read_messages(); }) {}

  Pulled read(std::span<char> into) override {
    room_ = into;
    const bool ended = fiber_.resume();
    return {into.size() - room_.size(), ended};
  }

  std::size_t retained_bytes() const override { return state_bytes + input_->retained_bytes(); }

 private:
  void read_messages() {
    while (skip_to_message(*input_)) {
      if (!starts_message(input_->need(32))) {
        throw FormatError(
            "the OpenPGP message is followed by bytes that are not OpenPGP; remove them, or have "
            "the file written again");
      }
      read_message();
    }
  }

  void read_message() {
    message_.emplace(*input_);
    const Keyring::Lease store = keys_->lease();
    require(SLUICE_RNP(rnp_ffi_set_pass_provider)(store.get(), &give_passphrase, this));
    const auto input = create<rnp_input_t>([&](auto* made) {
      return SLUICE_RNP(rnp_input_from_callback)(made, &give_input, nullptr, this);
    });
    const auto output = create<rnp_output_t>([&](auto* made) {
      return SLUICE_RNP(rnp_output_to_callback)(made, &take_output, nullptr, this);
    });
    const auto operation = create<rnp_op_verify_t>([&](auto* made) {
      return SLUICE_RNP(rnp_op_verify_create)(made, store.get(), input.get(), output.get());
    });
    require(
        SLUICE_RNP(rnp_op_verify_set_flags)(operation.get(), RNP_VERIFY_IGNORE_SIGS_ON_DECRYPT));

    const rnp_result_t result = SLUICE_RNP(rnp_op_verify_execute)(operation.get());
    if (error_) std::rethrow_exception(error_);
    judge(result, Findings(operation.get()));
    // rnp may stop short of the last line of the armour.
    for (std::array<char, 256> rest{}; message_->read(rest) > 0;) {
    }
  }

  void judge(rnp_result_t result, const Findings& findings) const {
    if (findings.lacks_integrity_check()) {
      throw FormatError(
          "the OpenPGP message has no integrity check, so it could have been altered unnoticed; "
          "ask "
          "the sender to switch on integrity protection (MDC)");
    }
    if (result == RNP_ERROR_NO_SUITABLE_KEY || result == RNP_ERROR_BAD_PASSWORD) {
      refuse_for_want_of_key(findings);
    }
    // rnp proves a message intact only once all its content is out, and reads signatures after
    // that.
    const bool was_read = result == RNP_SUCCESS || result == RNP_ERROR_SIGNATURE_INVALID;
    if (findings.is_encrypted() ? !findings.is_intact() : !was_read) {
      throw FormatError(fmt::format(
          "the OpenPGP message {} (near byte {}); have the file written or uploaded again",
          findings.is_encrypted() ? "fails its integrity check, so it was damaged or altered"
                                  : "is damaged, or in a form that Sluice does not read",
          message_->position()));
    }
    if (keys_->requires_signature()) {
      if (findings.is_encrypted() && result != RNP_SUCCESS) {
        throw FormatError(
            "the OpenPGP message has its signature outside its compressed data, where it cannot be "
            "checked; ask the sender to sign before compressing, or not to compress");
      }
      if (const char* const fault = findings.signature_fault(*keys_)) {
        throw FormatError(
            fmt::format("the OpenPGP message {}, and --pgp-verify asks for a good signature; check "
                        "the key with "
                        "the sender",
                        fault));
      }
    } else if (!findings.is_encrypted()) {
      throw FormatError(
          "the OpenPGP message is not encrypted, so only a signature can show that it is whole; "
          "give the sender's public key with --pgp-verify");
    }
  }

  [[noreturn]] void refuse_for_want_of_key(const Findings& findings) const {
    if (findings.takes_passphrase()) {
      throw FormatError(fmt::format(
          "the file is encrypted with {}; give it with --pgp-passphrase-file or "
          "SLUICE_PGP_PASSPHRASE",
          keys_->passphrase().empty() ? "a passphrase" : "another passphrase than was given"));
    }
    if (findings.recipients() == std::vector{std::string(16, '0')}) {
      throw FormatError(
          "the OpenPGP message hides whom it is encrypted to; ask the sender to leave out "
          "--throw-keyids and --hidden-recipient");
    }
    throw FormatError(fmt::format(
        "the file is encrypted to the OpenPGP key {}; give its secret key with --pgp-key",
        fmt::join(findings.recipients(), " or ")));
  }

  // No exception may pass through rnp, so the first is kept and the call fails.
  template <class Action>
  static bool callback(void* context, Action action) {
    Decrypter& self = *static_cast<Decrypter*>(context);
    try {
      if (!self.error_) action(self);
    } catch (...) {
      self.error_ = std::current_exception();
    }
    return !self.error_;
  }

  static bool give_input(void* context, void* into, std::size_t size, std::size_t* given) {
    return callback(context, [&](Decrypter& self) {
      const std::span room(static_cast<char*>(into), size);
      *given = 0;
      while (*given < size) {
        const std::size_t count = self.message_->read(room.subspan(*given));
        if (count == 0) break;
        *given += count;
      }
    });
  }

  static bool take_output(void* context, const void* bytes, std::size_t size) {
    return callback(context, [&](Decrypter& self) {
      std::string_view rest(static_cast<const char*>(bytes), size);
      while (!rest.empty()) {
        if (self.room_.empty()) Fiber::suspend();
        const std::size_t count = rest.copy(self.room_.data(), self.room_.size());
        self.room_ = self.room_.subspan(count);
        rest.remove_prefix(count);
      }
    });
  }

  static bool give_passphrase(rnp_ffi_t /*store*/, void* context, rnp_key_handle_t key,
                              const char* /*purpose*/, char* into, std::size_t size) {
    const std::string& passphrase = static_cast<Decrypter*>(context)->keys_->passphrase();
    if (key != nullptr || passphrase.empty() || passphrase.size() >= size) return false;
    into[passphrase.copy(into, size)] = '\0';
    return true;
  }

  std::unique_ptr<Lookahead> input_;
  std::shared_ptr<const Keyring> keys_;
  std::optional<MessageBytes> message_;
  std::span<char> room_;
  std::exception_ptr error_;
  Fiber fiber_;  // Last, so that it is unwound while the rest is still there.
};

}  // namespace

std::unique_ptr<ByteSource> decrypt(std::unique_ptr<Lookahead> input,
                                    std::shared_ptr<const Keyring> keys) {
  // Even without keys, rnp can say which are needed.
  if (!keys)
    keys = std::make_shared<Keyring>(std::vector<KeyFile>(), std::vector<KeyFile>(),
                                     std::vector<std::string>());
  return std::make_unique<Decrypter>(std::move(input), std::move(keys));
}

}  // namespace sluice::parse::pgp
