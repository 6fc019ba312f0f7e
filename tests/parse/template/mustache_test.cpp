#include <map>

#include "parse/fields/member_splitter.h"
#include "parse/values/text.h"
#include "tests/parse/template/rendering.h"
#include "tests/support/corpus.h"

namespace sluice::parse::templates {
namespace {

class MustacheCorpus : public test::Corpus {
 protected:
  struct Case {
    std::string name;
    std::string result;
    std::string expected;
  };

  // The data is passed on as it is written, as a record's is.
  std::vector<Case> run(const std::string& file) const {
    const PaddedBuffer json(test::read_file(root / "mustache" / (file + ".json")));
    std::vector<Case> cases;
    fields::for_each_element(members_of(json.view()).at("tests"), [&](std::string_view object) {
      const auto members = members_of(object);
      cases.push_back({text_at(members.at("name")),
                       Rendering{std::string(members.at("data"))}(text_at(members.at("template"))),
                       text_at(members.at("expected"))});
    });
    return cases;
  }

 private:
  static std::string text_at(std::string_view json) {
    std::string text;
    values::unescape(json, text);
    return text;
  }

  static std::map<std::string, std::string_view> members_of(std::string_view object) {
    std::map<std::string, std::string_view> members;
    fields::MemberSplitter splitter;
    splitter.split(object, [&](std::uint32_t number, std::string_view value) {
      members[splitter.name_of(number)] = value;
      return true;
    });
    return members;
  }
};

TEST_F(MustacheCorpus, GivesWhatTheSpecificationExpects) {
  const std::string only_own_context = "Handlebars does not look in enclosing contexts";
  std::map<std::string, std::string> left_out = {
      {"Parent contexts", only_own_context},
      {"Variable test", only_own_context},
      {"Deeply Nested Contexts", only_own_context},
      {"Implicit Iterators - HTML Escaping", "no template here writes HTML"}};
  std::size_t passed = 0;
  for (const char* file : {"comments", "interpolation", "inverted", "sections"}) {
    for (const auto& [name, result, expected] : run(file)) {
      if (left_out.erase(name) != 0) {
        EXPECT_NE(result, expected) << name << " need not be left out";
        continue;
      }
      EXPECT_EQ(result, expected) << file << ": " << name;
      ++passed;
    }
  }
  EXPECT_THAT(left_out, testing::IsEmpty());
  EXPECT_EQ(passed, 61);
}

// Handlebars cannot change its delimiters, and Sluice has nowhere to keep partials.
TEST_F(MustacheCorpus, RefusesDelimitersAndPartials) {
  for (const char* file : {"delimiters", "partials"}) {
    const std::vector<Case> cases = run(file);
    EXPECT_FALSE(cases.empty());
    for (const Case& refused : cases) {
      EXPECT_THAT(refused.result, testing::HasSubstr("not supported")) << refused.name;
    }
  }
}

}  // namespace
}  // namespace sluice::parse::templates
