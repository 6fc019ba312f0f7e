#include "tools/sluice/job_file/keys.h"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>

#include "tools/sluice/choices.h"

namespace sluice::cli {

char Key::pair_mark() const {
  const std::size_t at = spec.value_name.find_first_of("=:");
  return spec.is_repeatable && at != std::string_view::npos ? spec.value_name[at] : '\0';
}

void Key::set(engine::Options& options, const std::string& value, bool hides_value) const {
  if (argument != nullptr) return argument->set(options, value);
  set_with_advice(options, hides_value ? engine::secret(spec) : spec, value);
}

std::vector<Key> keys_of(const Command& command) {
  std::vector<Key> keys;
  for (const Argument& argument : command.arguments) {
    const std::string name = boost::algorithm::to_lower_copy(std::string(argument.name));
    keys.push_back(
        {name, name, {"Arguments", {}, argument.name, argument.help, nullptr}, &argument});
  }
  for (const engine::OptionSpec& spec : command.specs) {
    if (spec.name == "set") continue;  // A job has `settings` for that.
    // Such as the --name of copy.
    const bool is_taken = std::ranges::count(own_keys, spec.name, &OwnKey::name) > 0;
    const std::string flag(spec.name);
    keys.push_back({is_taken ? "--" + flag : flag, flag, spec});
  }
  return keys;
}

}  // namespace sluice::cli
