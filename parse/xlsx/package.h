#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/archive/zip.h"
#include "parse/xml/cutter.h"

// The parts of a zip file and their relationships: ECMA-376, part 2.
namespace sluice::parse::xlsx {

struct Relationship {
  std::string id;
  std::string type;    // The last segment, which transitional and strict files share.
  std::string target;  // The name of a part.
};

// Its calls may suspend, and throw FormatError.
class Package {
 public:
  // Called at each start tag. Returns the bytes of memory that it has kept.
  using Visitor = std::function<std::size_t(const xml::Tag& tag, xml::Cutter& cutter)>;

  Package(zip::Archive& archive, const ReadLimits& limits) : archive_(archive), limits_(limits) {}

  const ReadLimits& limits() const { return limits_; }

  // Those of the part called `source`, or of the package itself if that is empty.
  std::vector<Relationship> relationships_of(std::string_view source);

  // Null if the file lacks it.
  const zip::Member* find(std::string name) const;

  // Null is ignored.
  void expect(const zip::Member* part);

  xml::Cutter open(const zip::Member& part);

  // Walks a part to its end, so that its checksum is verified.
  void walk(const zip::Member& part, const Visitor& visit);

 private:
  zip::Archive& archive_;
  ReadLimits limits_;
};

// Empty if the tag has no attribute of this local name.
std::string attribute(const xml::Tag& tag, std::string_view name);

}  // namespace sluice::parse::xlsx
