#pragma once

#include "engine/options.h"
#include "io/environment.h"
#include "io/http/message.h"
#include "pipeline/budget.h"
#include "pipeline/shape/shaping.h"
#include "pipeline/sort/keys.h"
#include "pipeline/tags.h"

namespace sluice::engine {

enum class Target { folder, lake, endpoint, stream, nowhere };
enum class Sorting { none, each_file, whole_export };

// What the options say is to happen after parsing: checked, compiled and ready to run.
struct Plan {
  // Also completes `options`: the format, and a destination that is a template. Throws UsageError.
  Plan(Options& options, const io::Environment& environment);

  bool writes_parts() const { return target == Target::folder || target == Target::lake; }
  bool groups() const { return !group_keys.fields.empty(); }

  // Whether any stage looks at the lines and numbers of records.
  bool tracks_origins() const;

  // Whether a file can be cut into sections that know nothing of each other.
  bool allows_sections() const;

  pipeline::Demands demands() const;

  parse::ReadOptions read;
  pipeline::Shaping shaping;
  bool infers_types;
  pipeline::Tags tags;
  bool has_limit;

  Sorting sorting = Sorting::none;
  pipeline::KeySpec sort_keys;
  pipeline::KeySpec group_keys;
  bool groups_lead_keys = false;  // The sort keys start with the group keys.

  Target target;
  OutputFormat format;
  pipeline::Compression compression;
  std::vector<std::string> partition_by;
  io::http::Pairs headers;
  bool reads_in_order = false;  // One file at a time, in the order of their paths.
};

}  // namespace sluice::engine
