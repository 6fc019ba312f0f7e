#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <gmock/gmock.h>

#include "parse/padded_buffer.h"
#include "parse/template/template.h"

namespace sluice::parse::templates {

inline constexpr Uses everything{true, true, true};

// Each is a template, and what it gives or a part of its error.
using Cases = std::initializer_list<std::pair<std::string, std::string_view>>;

// Renders templates for one record, at 2024-02-29T22:30:05.123Z.
struct Rendering {
  std::string record = "{}";
  Place place = Place::text;
  bool is_group = false;
  RunFacts run{
      R"({"folder":"eu/west","regions":{"n":"a/b"}})", {1'709'245'805, 123'000'000}, {}, {}};
  FileFacts file{"az://sales/in/2024/a.b.zip!/c.csv", "in/2024/a.b.zip", "c.csv", "0x8D", 1234,
                 values::Instant{86'400, 0}};

  // The result, or the error after "error: ".
  std::string operator()(std::string_view text) const try {
    const PaddedBuffer padded(record);
    std::string out;
    Template(text, place, everything).render({&run, &file, padded.view(), is_group, 12, 7}, out);
    return out;
  } catch (const TemplateError& error) {
    return std::string("error: ") + error.what();
  }

  void expect(Cases cases) const {
    for (const auto& [text, result] : cases) EXPECT_EQ((*this)(text), result) << text;
  }

  void expect_errors(Cases cases) const {
    for (const auto& [text, part] : cases) {
      EXPECT_THAT((*this)(text), testing::AllOf(testing::StartsWith("error: "),
                                                testing::HasSubstr(std::string(part))))
          << text.substr(0, 200);
    }
  }
};

}  // namespace sluice::parse::templates
