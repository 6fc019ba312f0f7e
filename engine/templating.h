#pragma once

#include <fmt/core.h>

#include "engine/options.h"
#include "io/error.h"
#include "parse/template/condition.h"
#include "parse/template/template.h"

// Templates that options hold. Each fault is a UsageError that names the option.
namespace sluice::engine {

parse::templates::RunFacts facts_of_run(const Options& options);

template <class Action>
auto for_option(std::string_view option, Action action) {
  try {
    return action();
  } catch (const parse::templates::TemplateError& error) {
    throw io::UsageError(io::redact(fmt::format("{}: {}", option, error.what())));
  } catch (const parse::templates::ConditionError& error) {
    throw io::UsageError(fmt::format("{}: {}", option, error.what()));
  }
}

parse::templates::Template compile(std::string_view option, const std::string& text,
                                   parse::templates::Place place, const Options& options,
                                   parse::templates::Uses offered = {true, true, true});

// For what is the same all through a run.
std::string render(std::string_view option, const std::string& text, parse::templates::Place place,
                   const Options& options, const parse::templates::RunFacts& run);

}  // namespace sluice::engine
