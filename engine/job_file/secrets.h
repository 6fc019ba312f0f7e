#pragma once

#include <optional>
#include <string>

#include "engine/job_file/document.h"
#include "io/environment.h"

// A job holds no secret, only references to them: {env: NAME} or {file: PATH}.
namespace sluice::engine::job_file {

using Variables = io::Environment::Variables;

bool is_reference(const YamlNode& node);

// Whether a URL or a connection string has a credential in it, and not only a template for one.
bool holds_secret(std::string_view text);

// Whether a header or a parameter of this name carries a credential.
bool names_secret(std::string_view name);

Fault literal_secret(const YamlNode& node, std::string_view what);

// Gives the values of nodes. No message of its shows one.
class Resolver {
 public:
  // A job can be checked where its secrets are not, as in a review. That is then only noted.
  Resolver(const Variables& variables, Findings& findings, bool needs_secrets)
      : environment_(variables), findings_(findings), needs_secrets_(needs_secrets) {}

  // Of a scalar or a reference. Nothing if that leads nowhere. Throws Fault.
  std::optional<std::string> value(const YamlNode& node, std::string_view what) const;
  // Of a reference alone.
  std::optional<std::string> secret(const YamlNode& node, std::string_view what) const;

  // With ~/ as the home folder, since no shell sees a job.
  std::string expanded(const std::string& text) const;
  // The same for a path, which in a file of profiles starts at `base`.
  std::string path(const std::string& text) const;

  void report_absent(const Place& place, std::string_view cause) const;

  const io::Environment& environment() const { return environment_; }
  Findings& findings() const { return findings_; }

  std::string base;

 private:
  io::Environment environment_;
  Findings& findings_;
  bool needs_secrets_;
};

}  // namespace sluice::engine::job_file
