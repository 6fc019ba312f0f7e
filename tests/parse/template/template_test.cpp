#include "tests/parse/template/rendering.h"

namespace sluice::parse::templates {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

const Rendering order{
    R"({"id":18446744073709551617, "price" : 1.50,"unit price":"9","caf\u00e9":"a\"\n","line":"own",)"
    R"("zero":0,"no":false,"nil":null,"none":[ ],"date":"d","@at":{"0":"x"},"tags":["a","b"],)"
    R"("items":[{"sku":"K1","parts":[1,2]},{"sku":"K2","parts":[3]}]})"};

TEST(Template, FindsValuesAndKeepsTheirDigits) {
  order.expect(
      {{"{{record.id}} {{data.price}} {{ id }}", "18446744073709551617 1.50 18446744073709551617"},
       {"{{[unit price]}}{{record.[unit price]}}{{'unit price'}}", "999"},
       {"{{café}}|{{[@at].0}}|{{date}}", "a\"\n|x|d"},
       {"{{items.[1].sku}} {{items.0.parts.1}} {{items.length}} {{tags}}", "K2 2 2 a,b"},
       {"[{{nil}}{{gone}}{{gone.deeper}}{{items.9}}{{price.x}}] {{no}}", "[] false"},
       {"{{line}} {{this.line}} {{./line}} {{record.line}} {{recordNumber}}", "12 own own own 7"},
       {"{{items.0}}", R"({"sku":"K1","parts":[1,2]})"}});
}

TEST(Template, KnowsTheFileAndTheRun) {
  order.expect(
      {{"{{file.directory}} {{file.name}} {{file.stem}} {{file.extension}} {{file.member}}",
        "in/2024 a.b.zip a.b zip c.csv"},
       {"{{#with file}}{{etag}} {{size}} {{modified}}{{/with}}",
        "0x8D 1234 1970-01-02T00:00:00.000Z"},
       {"{{file.source}} {{settings.folder}}", "az://sales/in/2024/a.b.zip!/c.csv eu/west"},
       {"{{exportStartTime}}|{{lastExportDateTime}}", "2024-02-29T22:30:05.123Z|"}});
  Rendering again;
  again.run.last_export = values::Instant{};
  again.expect({{"{{lastExportDateTime}} {{currentExportDateTime}} {{timeStamp}}",
                 "1970-01-01T00:00:00.000Z 2024-02-29T22:30:05.123Z 2024-02-29T22:30:05.123Z"}});
}

TEST(Template, RunsBlocks) {
  order.expect({{"{{#if zero}}a{{else if none}}b{{else unless nil}}c{{else}}d{{/if}}", "c"},
                {"{{#if zero includeZero=true}}a{{^}}b{{/if}}", "a"},
                {"{{#each items}}{{@index}}{{sku}}{{#if @first}}<{{/if}}{{#unless "
                 "@last}},{{/unless}}{{/each}}",
                 "0K1<,1K2"},
                {"{{#each items}}{{#each parts}}{{@../index}}{{../sku}}{{.}}{{../../zero}} "
                 "{{/each}}{{/each}}",
                 "0K110 0K120 1K230 "},
                {"{{#each items as |item n|}}{{#each parts}}{{n}}{{item.sku}}{{/each}}{{/each}}",
                 "0K10K11K2"},
                {"{{#each items.1}}{{@key}}={{this}};{{/each}}", "sku=K2;parts=3;"},
                {"{{#each tags}}{{@root.file.stem}}{{../line}}{{line}}{{/each}}", "a.b12a.b12"},
                {"{{#each none}}a{{else}}b{{/each}}{{#with nil}}a{{else}}b{{/with}}", "bb"},
                {"{{#with items.0}}{{#if sku}}{{sku}}{{../zero}}{{/if}}{{/with}}", "K10"},
                {"{{#items}}{{sku}}{{/items}}{{^none}}-{{/none}}{{#no}}x{{/no}}", "K1K2-"}});
}

TEST(Template, ControlsWhiteSpaceAndBraces) {
  order.expect({{"a \n {{~zero~}} \n b {{~{zero}~}} c", "a0b0c"},
                {"a\n  {{#if id}}\r\n b\n  {{else}}\n c\n  {{/if}}\nd", "a\n b\nd"},
                {"a{{! x }}b{{!-- }} --}}c {{~!-- x --~}} d", "abcd"},
                {R"(\{{zero}} \\{{zero}} a\b { } }})", R"({{zero}} \0 a\b { } }})"},
                {"{{{{raw}}}}{{#if}} {{x}}{{{{/raw}}}}{{zero}}", "{{#if}} {{x}}0"},
                {R"({"n":{{zero}}})", R"({"n":0})"}});
}

TEST(Template, SeesTheRowsOfAGroup) {
  const Rendering group{R"([{"x":"a"},{"x":"b"}])", Place::text, true};
  group.expect({{"{{0.x}}{{record.1.x}}{{record.x}}{{x}}{{record.length}}", "abaa2"},
                {"{{#each record}}{{x}}{{/each}}{{#each this}}{{x}}{{/each}}", "abab"}});
  Rendering{group.record}.expect({{"{{record.x}}|{{record.0.x}}", "|a"}});
}

const std::string awkward =
    R"({"a":"x/y\\z%","q":"a&b=c d?é","up":"..","dot":".","far":"../etc","crlf":"a\r\nB: c",)"
    R"("blank":"","ts":"2024-01-02","n":"n","list":"[\"\",\"etc\"]","coded":"%2e%2E"})";

TEST(Template, EncodesValuesInAUrl) {
  const Rendering url{awkward, Place::url};
  url.expect(
      {{"https://h/{{a}}?q={{q}}&{{up}}", "https://h/x%2Fy%5Cz%25?q=a%26b%3Dc%20d%3F%C3%A9&.."},
       {"/{{{settings.folder}}}/{{crlf}}", "/eu/west/a%0D%0AB%3A%20c"}});
  url.expect_errors({{"/a/{{up}}/b", "leave its directory"},
                     {"/a/{{{coded}}}", "leave its directory"},
                     {"/{{{crlf}}}", "line break"}});
}

TEST(Template, RefusesLineBreaksInAHeader) {
  const Rendering header{awkward, Place::header};
  header.expect({{"Bearer {{q}} {{far}}", "Bearer a&b=c d?é ../etc"}});
  header.expect_errors({{"{{crlf}}", "line break"}, {"{{{crlf}}}", "line break"}});
}

TEST(Template, LetsOnlyTheAuthorMakeDirectories) {
  Rendering path{awkward, Place::path};
  path.expect({{"../out/{{a}}/{{far}}", "../out/x%2Fy%5Cz%25/..%2Fetc"},
               {"{{date 'YYYY/MM/DD'}}/{{dateFormat 'YYYY/MM' ts}}", "2024/02/29/2024/01"},
               {"{{settings.folder}}/{{file.path}}", "eu/west/in/2024/a.b.zip"},
               {"{{join '/' n ts}} {{join '/' n far}}", "n/2024-01-02 n%2F..%2Fetc"},
               {"{{lookup settings.regions n}} {{uppercase a}}", "a/b X%2FY%5CZ%25"},
               {"{{join '/' (jsonParse list)}} {{base64Encode 'é?>'}}", "%2Fetc w6k%2FPg=="},
               {"{{dateFormat far ts}}", "..%2F2tc"},
               {"{{{a}}} {{default gone 'a/b'}}{{#if gone}}{{gone}}{{/if}}", "x/y\\z% a/b"}});
  path.expect_errors({{"a/{{up}}/b", "leave its directory"},
                      {"a/{{dot}}{{dot}}", "leave its directory"},
                      {"a/.{{dot}}/b", "leave its directory"},
                      {"{{{far}}}", "leave its directory"},
                      {"{{{crlf}}}", "line break"},
                      {"a/{{record.gone}}", "character 5: \"record.gone\" is missing"},
                      {"{{{blank}}}", "missing or empty"},
                      {"{{settings.gone}}", "missing or empty"},
                      {"{{join '-' n gone}}", "\"gone\" is missing"}});
  path.file.path = "top.csv";
  path.expect({{"{{file.directory}}/{{file.name}}", "top.csv"}});
  path.file.path = "a/../../b";
  path.expect_errors({{"done/{{file.path}}", "leave its directory"}});
}

TEST(Template, FailsWhenCompiledWithThePlaceAndACure) {
  for (const auto& [text, part] :
       Cases{{"é{{#if gone}}{{upercase x}}{{/if}}",
              "character 16: there is no helper \"upercase\"; did you mean uppercase?"},
             {"{{unit price}}", "[like this]"},
             {"{{file.nmae}}", "did you mean name?"},
             {"{{#with file}}{{folder}}{{/with}}", "it has source, path"},
             {"{{file}}", "record.file"},
             {"{{replace x 'a'}}", "too few arguments; write replace text old new"},
             {"{{#if a b}}{{/if}}", "too many"},
             {"{{#each}}{{/each}}", "too few"},
             {"{{if x}}", "is a block"},
             {"{{sort x descending=true}}", "no option descending="},
             {"{{#compare a '=>' b}}{{/compare}}", "is none of"},
             {"{{date 'YYYY' 'Europe/Pariss'}}", "did you mean Europe/Paris?"},
             {"{{date 'YYYY' 'BST'}}", "no time zone"},
             {"{{date 'yyyy-MM-dd'}}", "YYYY-MM-DD"},
             {"{{dateFormat 'YYYY' x 'US/Eastern'}}", "a zone comes after"},
             {"{{dateAdd x '1d'}}", "MILLISECONDS"},
             {"{{regexMatch x '(?<=a)b'}}", "lookbehind"},
             {"{{regexMatch x '('}}", "missing )"},
             {"{{random 'uuid'}}", "rerun"},
             {"{{lookup 'name' this}}", "no named lookups"},
             {"{{@indx}}", "did you mean index?"},
             {"{{../x}}", "climbs"},
             {"{{items[0]}}", "items.[0]"},
             {"{{#if x}}", "add {{/if}}"},
             {"{{#if x}}{{/each}}", "expected {{/if}}"},
             {"{{else}}", "outside any block"},
             {"{{x", "expected }}"},
             {"{{{x}}", "expected }}}"},
             {"{{trim 'a}}", "never closed"},
             {"{{> part}}", "partials"},
             {repeated("{{#a}}", 10'000), "more than 32 deep"},
             {"{{" + repeated("(not ", 10'000), "more than 32 deep"}}) {
    EXPECT_THAT([source = text] { Template(source, Place::text, everything); },
                testing::ThrowsMessage<TemplateError>(HasSubstr(std::string(part))))
        << text.substr(0, 80);
  }
}

TEST(Template, TellsWhatItUsesAndRefusesWhatIsNotOffered) {
  const auto uses = [](const char* text, Uses offered = everything) -> std::string {
    try {
      const Uses used = Template(text, Place::text, offered).uses();
      return std::string(used.file ? "f" : "") + (used.record ? "r" : "") +
             (used.position ? "p" : "");
    } catch (const TemplateError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(uses("{{date 'YYYY'}}{{timestamp}}{{#each settings.a}}{{x}}{{/each}}", {}), "");
  EXPECT_EQ(uses("{{#with file}}{{name}}{{/with}}"), "f");
  EXPECT_EQ(uses("{{trim x}}{{recordNumber}}"), "rp");
  EXPECT_EQ(uses("{{#each settings.a}}{{../x}}{{@root.line}}{{/each}}"), "rp");
  EXPECT_EQ(uses("{{#settings.on}}{{file.name}}{{/settings.on}}"), "f");
  EXPECT_EQ(uses("{{getValue 'file.name'}}"), "f");
  EXPECT_THAT(uses("{{record.x}}", {true, false, false}), HasSubstr("\"record\" is not known"));
  EXPECT_THAT(uses("{{setings.x}}", {}), HasSubstr("did you mean settings?"));
}

TEST(Template, StopsAtItsLimitsAndLeavesTheOutputAsItWas) {
  const Rendering long_list{"[" + repeated("1,", 1100) + "1]"};
  long_list.expect_errors({{"{{#each this}}{{#each ..}}{{/each}}{{/each}}", "1000000 turns"},
                           {"{{#each this}}" + repeated("x", 8000) + "{{/each}}", "8 MiB"},
                           {"{{padLeft 'a' 99999999999}}", "8 MiB"}});
  std::string out = "kept";
  EXPECT_THROW(Template("a/{{x}}", Place::path, everything).render({}, out), TemplateError);
  EXPECT_EQ(out, "kept");
}

// The sanitizers watch for the rest.
TEST(Template, GivesAResultOrAnErrorWhereverItIsCutShort) {
  const std::string text =
      R"({{~#each (after items 1) as |a b|}}{{!-- c --}}\{{ {{{a.[sku]}}}{{else if (eq 1 "\"")}})"
      R"({{@../index}}{{/each~}}{{{{raw}}}}x{{{{/raw}}}})";
  EXPECT_EQ(order(text), "{{ K2x");
  for (std::size_t size = 2; size < text.find("{{{{raw"); ++size) {
    EXPECT_THAT(order(text.substr(0, size)), testing::StartsWith("error: at character")) << size;
  }
}

}  // namespace
}  // namespace sluice::parse::templates
