#include "engine/templating.h"

#include <algorithm>
#include <chrono>

#include "engine/settings.h"

namespace sluice::engine {

using parse::templates::Place;
using parse::templates::RunFacts;
using parse::templates::Template;

RunFacts facts_of_run(const Options& options) {
  using namespace std::chrono;
  RunFacts run;
  run.settings = merged_settings(options);
  const auto now = duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
  run.started = {now / 1000, static_cast<std::uint32_t>(now % 1000 * 1'000'000)};
  run.date_order = options.date_order;
  return run;
}

Template compile(std::string_view option, const std::string& text, Place place,
                 const Options& options, parse::templates::Uses offered) {
  Template compiled = for_option(option, [&] { return Template(text, place, offered); });
  using Assignment = Assignments::value_type;
  for (const std::string& name : compiled.mentions().needed_settings) {
    if (member_of(merged_settings(options), name)) continue;
    throw io::UsageError(
        fmt::format("{0} uses settings.{1}; give it with --set {1}=VALUE", option, name));
  }
  for (const std::string& name : compiled.mentions().fields) {
    const auto rename = std::ranges::find(options.renames, name, &Assignment::first);
    if (rename == options.renames.end() ||
        std::ranges::count(options.renames, name, &Assignment::second) +
                std::ranges::count(options.additions, name, &Assignment::first) >
            0) {
      continue;
    }
    throw io::UsageError(fmt::format("{} uses {}, which --rename makes {}; use the new name",
                                     option, name, rename->second));
  }
  return compiled;
}

std::string render(std::string_view option, const std::string& text, Place place,
                   const Options& options, const RunFacts& run) {
  if (text.find("{{") == std::string::npos) return text;
  return for_option(option, [&] {
    std::string rendered;
    compile(option, text, place, options, {}).render({&run}, rendered);
    return rendered;
  });
}

}  // namespace sluice::engine
