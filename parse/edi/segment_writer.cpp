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

// Runs a rare path on copies, so that only their addresses are given away.
template <class... Arguments>
[[gnu::always_inline]] inline Role aside(Role (&path)(Values&, JsonOut&, Arguments...),
                                         Values& values, JsonOut& out,
                                         std::type_identity_t<Arguments>... arguments) {
  Values values_copy = values;
  JsonOut out_copy = out;
  const Role end = path(values_copy, out_copy, arguments...);
  values = values_copy;
  out = out_copy;
  return end;
}

// That an element repeats shows only after its first occurrence, which is then written again.
[[gnu::noinline]] Role write_repeats(Values& values, JsonOut& out, const char* from,
                                     const ElementKeys* keys, std::size_t element) {
  values.start_at(from);
  if (keys != nullptr) {
    out.literal(keys->key.empty() ? unnamed_key(element) : std::string(keys->key.view()));
  }
  out.literal(R"({"repeats":[)");
  Role end = Role::repetition;
  while (end == Role::repetition) {
    if (keys == nullptr) {
      end = write_occurrence(values, out);
    } else if (keys->components.empty()) {
      const Value value = values.next(Role::repetition);
      out.string(value.text);
      end = value.end;
    } else {
      out.literal("{");
      end = write_components(values, *keys, element, out);
      out.close("},");
    }
  }
  out.close("]},");
  return end;
}

[[gnu::always_inline]] inline Role write_element(Values& values, JsonOut& out) {
  const char* const from = values.position();
  char* const start = out.position();
  const Role end = write_occurrence(values, out);
  if (end != Role::repetition) [[likely]] {
    return end;
  }
  out.move_to(start);
  return aside(write_repeats, values, out, from, nullptr, 0);
}

[[gnu::noinline]] Role write_unnamed(Values& values, JsonOut& out, std::size_t element) {
  if (Values(values).next(Role::element).text.empty()) return values.next(Role::element).end;
  out.literal(unnamed_key(element));
  return write_element(values, out);
}

[[gnu::always_inline]] inline Role write_named_element(Values& values, const ElementKeys& keys,
                                                       std::size_t element, JsonOut& out) {
  const char* const from = values.position();
  char* const start = out.position();
  Role end = Role::element;
  if (keys.components.empty()) {
    if (keys.key.empty()) [[unlikely]] {
      return aside(write_unnamed, values, out, element);
    }
    const Value value = values.next(Role::repetition);
    end = value.end;
    out.padded(keys.key.view());
    out.string(value.text);
    // Cheaper than a branch, since there is no telling which elements are empty.
    out.move_to(value.text.empty() ? start : out.position());
  } else if (keys.key.empty()) {
    end = write_components(values, keys, element, out);
  } else {
    out.padded(keys.key.view());
    out.literal("{");
    const char* const inside = out.position();
    end = write_components(values, keys, element, out);
    if (out.position() == inside) {
      out.move_to(start);
    } else {
      out.close("},");
    }
  }
  if (end != Role::repetition) [[likely]] {
    return end;
  }
  out.move_to(start);
  return aside(write_repeats, values, out, from, &keys, element);
}

[[gnu::noinline]] Role write_nesting(Values& values, JsonOut& out) {
  out.literal(fmt::format(R"("{}":[)", nesting_name));
  Value value{{}, Role::component};
  while (value.end < Role::element) {
    value = values.next();
    out.string(value.text);
  }
  out.close("],");
  return value.end;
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

// The elements of a segment that ends in data. That of a package follows its header's terminator.
[[gnu::noinline]] Role write_binary(Values& values, JsonOut& out, Tag tag, const char* data_end,
                                    const SegmentKeys* keys) {
  Role end = Role::element;
  for (std::size_t index = 0;; ++index) {
    if (keys != nullptr) {
      const bool is_named = index < keys->size() && !(*keys)[index].key.empty();
      out.literal(is_named ? std::string((*keys)[index].key.view()) : unnamed_key(index + 1));
    }
    if (tag == package_tag ? end == Role::terminator : index == elements_before_data(tag)) break;
    end = write_element(values, out);
  }
  write_data({values.position(), data_end}, out);
  return Role::terminator;
}

}  // namespace

std::string unnamed_key(std::size_t element, std::size_t component) {
  return component == 0 ? fmt::format(R"("{}{}":)", unnamed_prefix, element)
                        : fmt::format(R"("{}{}_{}":)", unnamed_prefix, element, component);
}

void SegmentWriter::write_plain(std::span<const Segment> segments, JsonOut& target) const {
  JsonOut out = target;
  for (const Segment& segment : segments) {
    Values cursor = values(segment);
    const Value tag = cursor.next();
    out.literal(R"({"tag":)");
    out.string(tag.text);
    Role end = tag.end;
    if (end < Role::element) [[unlikely]] {
      end = aside(write_nesting, cursor, out);
    }
    out.literal(R"("elements":[)");
    if (segment.form == Form::binary) [[unlikely]] {
      end = aside(write_binary, cursor, out, segment.tag, text_ + segment.end, nullptr);
    }
    while (end != Role::terminator) end = write_element(cursor, out);
    out.close("]},");
  }
  target.move_to(out.position());
}

void SegmentWriter::write_named(const Segment& segment, const SegmentKeys& keys,
                                JsonOut& target) const {
  JsonOut out = target;
  Values cursor = values(segment);
  Role end = cursor.next().end;
  if (end < Role::element) [[unlikely]] {
    end = aside(write_nesting, cursor, out);
  }
  if (segment.form == Form::binary) [[unlikely]] {
    end = aside(write_binary, cursor, out, segment.tag, text_ + segment.end, &keys);
  }
  const std::span<const ElementKeys> named = keys;
  std::size_t index = 0;
  for (; end != Role::terminator && index < named.size(); ++index) {
    end = write_named_element(cursor, named[index], index + 1, out);
  }
  while (end != Role::terminator) end = aside(write_unnamed, cursor, out, ++index);
  target.move_to(out.position());
}

}  // namespace sluice::parse::edi
