// The hot functions work on copies of the cursor and of the output and are inlined whole, so that
// both stay in registers although every store is of chars, which may alias anything.
#include "parse/edi/segment_writer.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

// A string, or an array if there are components.
[[gnu::always_inline]] inline Role write_occurrence(Values& values, JsonOut& out) {
  Value value = values.next();
  if (value.end != Role::component) {
    out.string(value.text);
    return value.end;
  }
  out.literal("[");
  for (; value.end == Role::component; value = values.next()) out.string(value.text);
  out.string(value.text);
  out.close("],");
  return value.end;
}

[[gnu::always_inline]] inline Role write_components(Values& values, const ElementKeys& keys,
                                                    std::size_t element, JsonOut& out) {
  for (std::size_t index = 0;; ++index) {
    const Value value = values.next();
    if (!value.text.empty()) {
      if (index < keys.components.size() && !keys.components[index].empty()) [[likely]] {
        out.padded(keys.components[index].view());
      } else {
        out.literal(unnamed_key(element, index + 1));
      }
      out.string(value.text);
    }
    if (value.end != Role::component) return value.end;
  }
}

// What the rare paths take and give back by value.
struct Progress {
  Values values;
  JsonOut out;
  Role end = Role::element;
};

[[gnu::noinline]] Progress write_repeats(Progress at, const ElementKeys* keys,
                                         std::size_t element) {
  at.out.literal(R"({"repeats":[)");
  do {
    if (keys == nullptr) {
      at.end = write_occurrence(at.values, at.out);
    } else if (keys->components.empty()) {
      const Value value = at.values.next(Role::repetition);
      at.out.string(value.text);
      at.end = value.end;
    } else {
      at.out.literal("{");
      at.end = write_components(at.values, *keys, element, at.out);
      at.out.close("},");
    }
  } while (at.end == Role::repetition);
  at.out.close("]},");
  return at;
}

// That an element repeats shows only after its first occurrence, which is then written again.
[[gnu::always_inline]] inline void write_element(Progress& at) {
  const Progress start = at;
  at.end = write_occurrence(at.values, at.out);
  if (at.end == Role::repetition) [[unlikely]] {
    at = write_repeats(start, nullptr, 0);
  }
}

[[gnu::noinline]] Progress write_unnamed(Progress at, std::size_t element) {
  Values ahead = at.values;
  const Value first = ahead.next();
  if (first.text.empty() && first.end >= Role::element) return {ahead, at.out, first.end};
  at.out.literal(unnamed_key(element));
  write_element(at);
  return at;
}

[[gnu::always_inline]] inline void write_named_element(Progress& at, const ElementKeys& keys,
                                                       std::size_t element) {
  const Progress start = at;
  if (keys.components.empty()) {
    const Value value = at.values.next(Role::repetition);
    at.end = value.end;
    if (!value.text.empty()) {
      at.out.padded(keys.key.view());
      at.out.string(value.text);
    }
  } else if (keys.key.empty()) {
    at.end = write_components(at.values, keys, element, at.out);
  } else {
    at.out.padded(keys.key.view());
    at.out.literal("{");
    const char* const inside = at.out.position();
    at.end = write_components(at.values, keys, element, at.out);
    if (at.out.position() == inside) {
      at.out = start.out;
    } else {
      at.out.close("},");
    }
  }
  if (at.end == Role::repetition) [[unlikely]] {
    at = start;
    at.out.literal(keys.key.empty() ? unnamed_key(element) : std::string(keys.key.view()));
    at = write_repeats(at, &keys, element);
  }
}

[[gnu::noinline]] Progress write_nesting(Progress at) {
  at.out.literal(fmt::format(R"("{}":[)", nesting_name));
  while (at.end < Role::element) {
    const Value value = at.values.next();
    at.out.string(value.text);
    at.end = value.end;
  }
  at.out.close("],");
  return at;
}

void write_data(std::string_view data, JsonOut& out) {
  if (is_utf8(data)) {
    std::string text;
    append_json_string(text, data);
    out.literal(text + ',');
  } else {
    out.literal(R"({"base64":")");
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(out.take((data.size() + 2) / 3 * 4)),
                    reinterpret_cast<const unsigned char*>(data.data()),
                    static_cast<int>(data.size()));
    out.literal(R"("},)");
  }
}

}  // namespace

std::string unnamed_key(std::size_t element, std::size_t component) {
  return component == 0 ? fmt::format(R"("{}{}":)", unnamed_prefix, element)
                        : fmt::format(R"("{}{}_{}":)", unnamed_prefix, element, component);
}

void SegmentWriter::write_plain(const Segment& segment, JsonOut& out) const {
  Progress at{values(segment), out};
  const Value tag = at.values.next();
  at.out.literal(R"({"tag":)");
  at.out.string(tag.text);
  at.end = tag.end;
  if (at.end < Role::element) [[unlikely]] {
    at = write_nesting(at);
  }
  at.out.literal(R"("elements":[)");
  if (segment.form == Form::binary) [[unlikely]] {
    out = at.out;
    write_binary(segment, nullptr, out);
    at.out = out;
  } else {
    while (at.end != Role::terminator) write_element(at);
  }
  at.out.close("]},");
  out = at.out;
}

void SegmentWriter::write_named(const Segment& segment, const SegmentKeys& keys,
                                JsonOut& out) const {
  if (segment.form == Form::binary) [[unlikely]] {
    return write_binary(segment, &keys, out);
  }
  Progress at{values(segment), out};
  at.end = at.values.next().end;
  if (at.end < Role::element) [[unlikely]] {
    at = write_nesting(at);
  }
  const ElementKeys* const named = keys.data();
  const std::size_t count = keys.size();
  for (std::size_t index = 0; at.end != Role::terminator; ++index) {
    if (index < count && !(named[index].key.empty() && named[index].components.empty()))
        [[likely]] {
      write_named_element(at, named[index], index + 1);
    } else {
      at = write_unnamed(at, index + 1);
    }
  }
  out = at.out;
}

void SegmentWriter::write_binary(const Segment& segment, const SegmentKeys* keys,
                                 JsonOut& out) const {
  Progress at{values(segment), out};
  at.end = at.values.next(Role::element).end;
  std::size_t index = 0;
  const auto write_key = [&] {
    if (keys == nullptr) return;
    const bool is_named = index < keys->size() && !(*keys)[index].key.empty();
    at.out.literal(is_named ? std::string((*keys)[index].key.view()) : unnamed_key(index + 1));
  };
  // The data of a package comes after the terminator of its header.
  for (; segment.tag == package_tag ? at.end != Role::terminator
                                    : index < elements_before_data(segment.tag);
       ++index) {
    write_key();
    write_element(at);
  }
  write_key();
  write_data({at.values.position(), text_ + segment.end}, at.out);
  out = at.out;
}

}  // namespace sluice::parse::edi
