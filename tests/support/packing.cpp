#include "tests/support/packing.h"

#include <stdexcept>

namespace sluice::test {
namespace {

// Runs `command` in a folder of the members, with their names on its standard input.
std::string packed(const Members& members, const std::string& command) {
  const Scratch scratch;
  std::string names;
  for (const auto& [name, bytes] : members) {
    write_file(scratch / "in" / name, bytes);
    names += name + '\n';
  }
  return filtered(names, "cd '" + (scratch / "in").native() + "' && " + command);
}

}  // namespace

std::string filtered(std::string_view input, const std::string& command) {
  const Scratch scratch;
  write_file(scratch / "input", input);
  Process process({"/bin/sh", "-c", command}, {{"PATH", "/usr/bin:/bin"}}, scratch / "input");
  std::string output = process.read_all();
  if (process.wait() != 0) throw std::runtime_error(command + ": " + process.errors());
  return output;
}

std::string zipped(const Members& members, const std::string& flags) {
  return packed(members, "zip -q -@ " + flags + " ../all.zip && cat ../all.zip");
}

std::string tarred(const Members& members, const std::string& flags) {
  return packed(members, "tar -c -T - " + flags);
}

Gpg::~Gpg() {
  Process({"/usr/bin/gpgconf", "--homedir", home_ / "", "--kill", "all"}, {}).wait();
}

void Gpg::make_key(const std::string& name, const std::string& kind,
                   const std::string& passphrase) const {
  const bool is_rsa = kind.starts_with("rsa");
  run("", "--quick-generate-key " + name + ' ' + kind + (is_rsa ? " sign,encr" : ""), passphrase);
}

std::string Gpg::run(std::string_view input, const std::string& arguments,
                     const std::string& passphrase) const {
  // The agent would otherwise spend a tenth of a second on each use of a passphrase.
  write_file(home_ / "gpg-agent.conf", "s2k-count 65536\ndisable-scdaemon\n");
  return filtered(input, "gpg --homedir '" + (home_ / "").native() +
                             "' --batch --quiet --disable-dirmngr --trust-model always "
                             "--s2k-count 65536 --pinentry-mode loopback --passphrase '" +
                             passphrase + "' " + arguments);
}

}  // namespace sluice::test
