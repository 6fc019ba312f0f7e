#include "pipeline/parquet/field.h"

namespace sluice::pipeline::parquet {

std::size_t weight_below(const Field& field) {
  std::size_t weight = 0;
  for (const Field& child : field.children) {
    if (child.key == rest_key) continue;
    weight += weight_of_key(child.key) + weight_below(child);
    if (child.traits.kinds == Traits::object) weight += object_weight;
  }
  return weight;
}

void merge(Field& records, const Field& others) {
  std::vector<const Field*> added;
  ChildFinder find(records.children);
  for (const Field& other : others.children) {
    const Field* const known = find(other.key);
    if (known == nullptr) {
      added.push_back(&other);
      continue;
    }
    Field& field = records.children[static_cast<std::size_t>(known - records.children.data())];
    field.traits.merge(other.traits);
    if (!field.traits.needs_text()) merge(field, other);
    if (field.traits.needs_text() || field.children.size() > max_members) {
      field.traits = {Traits::text};
      field.children.clear();
    }
  }
  records.children.reserve(records.children.size() + added.size());
  for (const Field* other : added) records.children.push_back(*other);
}

}  // namespace sluice::pipeline::parquet
