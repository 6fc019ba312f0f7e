#include "parse/avro/datum.h"

#include <algorithm>
#include <utility>

#include <boost/container/small_vector.hpp>

namespace sluice::parse::avro {
namespace {

using binary::ByteReader;
using binary::max_json_bytes;
using binary::throw_damage;

// Only a recursive type can go deeper than its schema.
constexpr int max_depth = 1000;

void check_depth(int depth) {
  if (depth > max_depth) throw_damage("a value is nested more than 1000 deep, which is the limit");
}

template <typename Option>
[[gnu::always_inline]] inline const Option& choose(const std::vector<Option>& options,
                                                   ByteReader& in) {
  const auto index = static_cast<std::uint64_t>(in.zigzag());
  if (index >= options.size()) throw_damage("a union or enum has a choice that its schema lacks");
  return options[index];
}

void skip_nested(const Type& type, ByteReader& in, int depth);

[[gnu::always_inline]] inline void skip(const Type& declared, ByteReader& in, int depth) {
  const Type& type = declared.kind == Kind::choice ? *choose(declared.children, in) : declared;
  switch (type.kind) {
    case Kind::boolean:
      in.take(1);
      break;
    case Kind::integer:
    case Kind::logical_integer:
    case Kind::enumeration:
      in.varint();
      break;
    case Kind::string:
    case Kind::bytes:
    case Kind::big_decimal:
      take_bytes(in);
      break;
    case Kind::fixed:
      in.take(type.fixed_bytes);
      break;
    default:
      if (!type.takes_no_bytes) skip_nested(type, in, depth + 1);
  }
}

void skip_nested(const Type& type, ByteReader& in, int depth) {
  check_depth(depth);
  if (type.kind == Kind::choice) {
    skip(type, in, depth);
  } else if (type.kind == Kind::record) {
    for (const Type* field : type.children) skip(*field, in, depth);
  } else {
    const Type& item = *type.children.front();
    while (std::uint64_t count = take_item_count(in)) {
      if (type.kind == Kind::array && item.takes_no_bytes) continue;
      for (; count > 0; --count) {
        if (type.kind == Kind::map) take_bytes(in);
        skip(item, in, depth);
      }
    }
  }
}

class Transcoder {
 public:
  explicit Transcoder(binary::RecordWriter& writer) : writer_(writer) {}

  char* write_any(char* out, const Type& type, ByteReader& in, int depth) {
    return write(out, type, in, depth);
  }

  char* write_fields(char* out, const Type& record, ByteReader& source, int depth) {
    if (record.members.empty()) out = writer_.put(out, '{');
    // A copy that nothing else can see stays in registers.
    ByteReader in = source;
    const Type* const* field = record.children.data();
    for (const binary::Member& member : record.members) {
      out = write(write_json(out, member.key.view()), **field++, in, depth);
    }
    source = in;
    return writer_.put(out, '}');
  }

  char* write_chosen(char* out, const Schema& schema, ByteReader& in) {
    const std::vector<const Type*>& fields = schema.root().children;
    boost::container::small_vector<ByteReader, 64> starts;
    for (const Type* field : fields) {
      starts.push_back(in);
      skip(*field, in, 1);
    }
    for (const binary::Member& member : schema.chosen()) {
      out = write_json(out, member.key.view());
      out = write_any(out, *fields[member.index], starts[member.index], 1);
    }
    return writer_.put(out, '}');
  }

 private:
  [[gnu::always_inline]] char* write(char* out, const Type& declared, ByteReader& in, int depth) {
    const Type& type = declared.kind == Kind::choice ? *choose(declared.children, in) : declared;
    switch (type.kind) {
      case Kind::null:
        return binary::write_null(writer_.reserve(out, 4));
      case Kind::boolean:
        return write_boolean(writer_.reserve(out, 5), in.fixed<std::uint8_t>());
      case Kind::integer:
        return binary::write_signed(writer_.reserve(out, max_json_bytes(0)), in.zigzag());
      case Kind::logical_integer:
        return binary::write_integer_as(writer_.reserve(out, max_json_bytes(0)), type.value,
                                        in.zigzag());
      case Kind::string:
        return write_string(out, take_bytes(in));
      case Kind::bytes:
        return write_stored(out, type.value, take_bytes(in));
      case Kind::fixed:
        return write_stored(out, type.value, in.take(type.fixed_bytes));
      case Kind::enumeration:
        return write_json(out, choose(type.symbols, in).view());
      default:
        ByteReader nested = in;
        out = write_nested(out, type, nested, depth + 1);
        in = nested;
        return out;
    }
  }

  char* write_nested(char* out, const Type& type, ByteReader& in, int depth) {
    check_depth(depth);
    switch (type.kind) {
      case Kind::record:
        return write_fields(out, type, in, depth);
      case Kind::array:
        return write_array(out, *type.children.front(), in, depth);
      case Kind::map:
        return write_map(out, *type.children.front(), in, depth);
      case Kind::big_decimal:
        return write_big_decimal(out, take_bytes(in));
      default:
        return write_any(out, type, in, depth);
    }
  }

  char* write_array(char* out, const Type& item, ByteReader& in, int depth) {
    char separator = '[';
    while (std::uint64_t count = take_item_count(in)) {
      for (; count > 0; --count) {
        out = write(writer_.put(out, std::exchange(separator, ',')), item, in, depth);
      }
    }
    return writer_.put(separator == '[' ? writer_.put(out, '[') : out, ']');
  }

  char* write_map(char* out, const Type& item, ByteReader& in, int depth) {
    const std::size_t map = writer_.open_map();
    while (std::uint64_t count = take_item_count(in)) {
      for (; count > 0; --count) {
        out = write_string(writer_.begin_key(out, map), take_bytes(in));
        out = write_any(writer_.end_key(out), item, in, depth);
      }
    }
    return writer_.close_map(out, map);
  }

  // The unscaled value as bytes, and then its scale.
  char* write_big_decimal(char* out, std::string_view stored) {
    try {
      ByteReader parts(stored);
      const std::string_view unscaled = take_bytes(parts);
      const auto scale = static_cast<std::int32_t>(parts.zigzag());
      return write_stored(out, {binary::Form::big_endian_decimal, false, scale}, unscaled);
    } catch (const binary::OutOfBytes&) {
      throw_damage("a big-decimal is incomplete");
    }
  }

  static char* write_boolean(char* out, std::uint8_t value) {
    if (value > 1) throw_damage("a boolean is neither 0 nor 1");
    std::copy_n(value == 1 ? "true " : "false", 5, out);
    return out + 5 - value;
  }

  [[gnu::always_inline]] char* write_json(char* out, std::string_view json) {
    return binary::write_verbatim(writer_.reserve(out, json.size()), json);
  }

  [[gnu::always_inline]] char* write_string(char* out, std::string_view text) {
    return binary::write_text(writer_.reserve(out, max_json_bytes(text.size())), text);
  }

  char* write_stored(char* out, const binary::ValueType& type, std::string_view stored) {
    return binary::write_stored_as(writer_.reserve(out, max_json_bytes(stored.size())), type,
                                   stored);
  }

  binary::RecordWriter& writer_;
};

}  // namespace

std::uint64_t take_item_count(ByteReader& in) {
  const std::int64_t count = in.zigzag();
  if (count >= 0) return static_cast<std::uint64_t>(count);
  in.varint();  // A negative count is followed by the size of the block.
  return 0 - static_cast<std::uint64_t>(count);
}

void skip_record(const Schema& schema, ByteReader& in) {
  skip(schema.root(), in, 0);
}

char* write_record(const Schema& schema, ByteReader& in, binary::RecordWriter& writer) {
  Transcoder transcoder(writer);
  if (!schema.chosen().empty()) return transcoder.write_chosen(writer.start(), schema, in);
  const Type& root = schema.root();
  return root.kind == Kind::record ? transcoder.write_fields(writer.start(), root, in, 1)
                                   : transcoder.write_any(writer.start(), root, in, 0);
}

}  // namespace sluice::parse::avro
