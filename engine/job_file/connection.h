#pragma once

#include <cstdint>
#include <span>

#include "engine/job_file/secrets.h"
#include "io/access.h"

// A job's connections, which become access options and the variables that sign-in reads.
namespace sluice::engine::job_file {

struct ConnectionField {
  enum class Kind : std::uint8_t { text, path, secret, flag };

  std::string_view name;
  Kind kind;
  std::string_view help;
  std::string_view variable{};  // Of a field that describes an identity.
  io::Auth implies = io::Auth::automatic;
};

std::span<const ConnectionField> connection_fields();

// SLUICE_PROFILES, or sluice/profiles.yaml in the user's configuration.
std::string default_profiles_path(const io::Environment& environment);

// None if there is no such file. Throws Fault.
std::vector<std::string> profile_names(const std::string& path);

struct Connections {
  const YamlNode* source = nullptr;  // Each is a map, or the name of a profile.
  const YamlNode* destination = nullptr;
  std::string profiles_path;
};

// Faults go to the resolver's findings. What is faulty or absent then gets a stand-in that signs in
// nowhere, so that the rest of the job can still be checked.
void apply_connections(const Connections& connections, const Resolver& resolver, io::Access& access,
                       Variables& variables);

}  // namespace sluice::engine::job_file
