#include <random>

#include <boost/json/parse.hpp>

#include "parse/template/helpers/helper.h"
#include "tests/parse/template/rendering.h"

namespace sluice::parse::templates {
namespace {

const Rendering sample{
    R"({"name":" élan VITAL-force ","id":9007199254740993,"ts":"2024-07-04T02:05:09.087Z",)"
    R"("blank":"","list":["b","10","a","9","b"],"numbers":[3,"10",null,1.5],"zone":"asia/kolkata",)"
    R"("pattern":"(","json":" {\"a\": [1.10, \"é\"]} ","items":[{"k":{"t":"x"},"n":1},{"k":{"t":"y"},"n":2}]})"};

TEST(Helpers, ChangeText) {
  sample.expect(
      {{"{{uppercase name}}|{{lowercase name}}|{{uppercase 'ßŉ'}}",
        " ÉLAN VITAL-FORCE | élan vital-force |SSʼN"},
       {"{{capitalize (trim name)}}|{{capitalizeAll name}}", "Élan VITAL-force| Élan VITAL-force "},
       {"{{sentence 'hello WORLD. good bye'}}", "Hello world. Good bye"},
       {"{{camelcase name}} {{pascalcase name}} {{snakecase 'orderID 2'}}",
        "élanVitalForce ÉlanVitalForce order_id_2"},
       {"{{dashcase 'a b'}} {{dotcase 'a_b'}} {{pathcase 'aB'}}", "a-b a.b a/b"},
       {"[{{trimLeft ' a '}}][{{trimRight ' a\u00a0'}}][{{chop '_-a.b! '}}]", "[a ][ a][a.b]"},
       {"{{sanitize '<b>a</b> < c'}} {{reverse 'aé😀'}} {{name.[1]}}", "a < c 😀éa é"},
       {"{{join '-' 'a' gone list}}", "a--b-10-a-9-b"},
       {"{{split 'a--b' '--'}}{{split 'a--b' '--' 1}}{{split 'a' '-' 1}}{{split 'xé' '' 1}}",
        "abé"},
       {"{{substring name 1 5}}|{{substring 'abc' 2 0}}|{{substring 'abc' 1}}|{{substring 'abc' -1 "
        "9}}",
        "élan|ab|bc|abc"},
       {"{{replace 'a.a' 'a' 'aa'}} {{replacefirst 'a.a' 'a' 'b'}} {{removefirst 'a.a' 'a'}}",
        "aa.aa b.a .a"},
       {"{{occurrences 'aaaa' 'aa'}} {{padLeft 7 3 0}} {{padRight 'é' 2}}|{{padLeft 'abc' 1}}",
        "2 007 é |abc"},
       {"{{truncateWords 'a b  c' 2 '...'}} {{truncateWords 'a b ' 2 '...'}}", "a b... a b "},
       {"[{{uppercase gone}}{{split gone ','}}{{substring gone 1}}{{regexMatch gone 'a*'}}]",
        "[]"}});
}

TEST(Helpers, UsePatterns) {
  sample.expect(
      {{R"({{regexMatch 'a1 b22' '[a-z](\d+)'}} {{regexMatch 'a1 b22' '\d+' 1}})", "a1 22"},
       {"{{regexMatch 'xAb' 'aB' 0 'i'}}[{{regexMatch 'a' 'a' 1}}]", "Ab[]"},
       {"{{regexReplace 'a-b-c' '' '-'}} {{regexReplace 'a-b-c' '' '-' 'g'}}", "ab-c abc"},
       {"{{regexReplace 'ab' '$2$1$&$$$3$' '(a)(b)'}}", "baab$$3$"},
       {"{{regexReplace 'aé' '-' 'x*' 'g'}}{{regexReplace gone '-' '^' 'g'}}", "-a-é--"},
       {"{{regexSearch name 'v' (lowercase 'I')}} {{regexSearch name 'z'}}", "6 -1"}});
  sample.expect_errors(
      {{"{{regexMatch name pattern}}", "missing )"}, {"{{regexSearch a b 'x'}}", "flags"}});
}

TEST(Helpers, CalculateExactly) {
  sample.expect(
      {{"{{add 0.1 '0.2' -1}} {{add id 2}} {{subtract 1.10 1.1}}", "-0.7 9007199254740995 0"},
       {"{{multiply id id}} {{multiply '19.99' 3}}", "81129638414606699710187514626049 59.97"},
       {"{{divide 1 8}} {{divide -2 3}} {{divide 0 5}} {{divide id 2}}",
        "0.125 -0.6666666666666667 0 4503599627370496.5"},
       {"{{divide '1e20' 3}} {{modulo -7 3}} {{modulo 5.5 2}}",
        "33333333333333333333.333333 -1 1.5"},
       {"{{sum numbers 1}} {{avg 1 2 gone}} [{{add 1 blank}}{{abs gone}}{{avg gone}}]",
        "15.5 1.5 []"},
       {"{{abs '-1.5'}} {{ceil -0.5}} {{ceil 1.1}} {{floor -1.1}} {{round 2.5}} {{round -2.5}}",
        "1.5 0 2 -2 3 -2"},
       {"{{toFixed 1.005 2}} {{toFixed -2.5}} {{toFixed 0 2}} {{toFixed '1e2' 1}}",
        "1.01 -3 0.00 100.0"},
       {"{{toPrecision 99.96 3}} {{toPrecision 12345 2}} {{toPrecision 0.00123 2}}",
        "100 1.2e+4 0.0012"},
       {"{{toExponential 1234.5}} {{toExponential 0.0999 1}}", "1.2345e+3 1.0e-1"},
       {"{{addCommas -123456.50}} {{addCommas 1000}} {{ordinalize 22}} {{ordinalize 112}}",
        "-123,456.50 1,000 22nd 112th"},
       {"{{bytes 999}} {{bytes 1400}} {{bytes 13661855 0}}", "999 B 1.4 kB 14 MB"}});
  sample.expect_errors({{"{{add 1 name}}", "is not a number"},
                        {"{{divide 1 0}}", "division by zero"},
                        {"{{add 1 '1e999999'}}", "1000 digits"},
                        {"{{toFixed 1 101}}", "from 0 to 100"}});
}

TEST(Helpers, WriteDates) {
  sample.expect(
      {{"{{timestamp}} {{timestamp '' 'Asia/Tokyo'}}",
        "2024-02-29T22:30:05.123Z 2024-03-01T07:30:05.123+09:00"},
       {"{{date '[y=]YYYY/MM/DD hh A ZZ' '-03:30'}}", "y=2024/02/29 07 PM -0330"},
       {"{{dateFormat 'YY Qo M Mo MMM MMMM D Do DDD DDDo DDDD' ts}}",
        "24 3rd 7 7th Jul July 4 4th 186 186th 186"},
       {"{{dateFormat 'd do dd ddd dddd e E H k m s S SS SSSS a X x' ts}}",
        "4 4th Th Thu Thursday 4 4 2 2 5 9 0 08 0870 am 1720058709 1720058709087"},
       {"{{dateFormat 'gggg-ww GGGG-WW wo' '2021-01-01'}}", "2021-01 2020-53 1st"},
       {"{{dateFormat 'L LTS, llll' ts}}", "07/04/2024 2:05:09 AM, Thu, Jul 4, 2024 2:05 AM"},
       {"{{dateFormat 'D HH:mm Z' ts '' 'US/Eastern'}} {{dateFormat 'HH:mm' ts '' zone}}",
        "3 22:05 -04:00 07:35"},
       {"{{dateAdd ts -88}} {{dateAdd '28 Feb 2024' '864E5'}}",
        "2024-07-04T02:05:08.999Z 2024-02-29T00:00:00.000Z"},
       {"{{dateAdd '2024-03-10T06:59Z' 60000 'America/New_York'}}",
        "2024-03-10T03:00:00.000-04:00"},
       // Mexico gave up summer time in 2022, and Kazakhstan changed its offset in 2024.
       {"{{dateFormat 'Z' ts '' 'America/Mexico_City'}} {{dateFormat 'Z' ts '' 'Asia/Almaty'}}",
        "-06:00 +05:00"},
       {"{{dateAdd -1}}[{{dateFormat 'YYYY' gone}}{{dateAdd blank 1}}]",
        "1969-12-31T23:59:59.999Z[]"}});
  sample.expect_errors({{"{{dateAdd ts 1e15}}", "0000 to 9999"},
                        {"{{dateFormat 'YYYY' '01/02/2024'}}", "--date-order"},
                        {"{{dateFormat 'YYYY' ts '' name}}", "no time zone"}});
}

TEST(Helpers, ReadDatesByAFormat) {
  sample.expect(
      {{"{{dateFormat '' '1-2-69' 'DD/MM/YY'}}", "1969-02-01T00:00:00.000Z"},
       {"{{dateFormat '' '680201' 'YYMMDD'}}", "2068-02-01T00:00:00.000Z"},
       {"{{dateFormat '' 'march 3rd 2024 1:02:03.5 pm +01:00' 'MMM Do YYYY h:m:s.S A Z'}}",
        "2024-03-03T12:02:03.500Z"},
       {"{{dateFormat 'L' '2024366' 'YYYYDDDD'}} {{dateFormat 'x' '86400.5' 'X'}}",
        "12/31/2024 86400500"}});
  sample.expect_errors(
      {{"{{dateFormat '' '30/02/2024' 'DD/MM/YYYY'}}", "not a day"},
       {"{{dateFormat '' '2024-02-29 x' 'YYYY-MM-DD'}}", "not a date in the format"},
       {"{{dateFormat '' '2023366' 'YYYYDDDD'}}", "not a date in the format"}});
}

TEST(Helpers, WorkOnLists) {
  sample.expect(
      {{"{{after list 3}} {{before list 3}} {{unique list}} {{reverse list}}",
        "9,b b,10 b,10,a,9 b,9,a,10,b"},
       {"{{sort list}} {{sort (before numbers 2) number='true' reverse=true}}", "10,9,a,b,b 10,3"},
       {"{{pluck items 'k.t'}} {{sum (pluck items 'n')}} [{{after list 9}}]", "x,y 3 []"},
       {"{{#each (arrayify 'a')}}<{{.}}>{{/each}}{{#each (arrayify gone)}}x{{/each}}", "<a>"},
       {"{{#filter items 'y' 'k.t'}}{{n}}{{/filter}}{{#filter list 'z'}}x{{else}}-{{/filter}}",
        "2-"},
       {"{{getValue 'record.items.1.n'}} {{getValue (join '.' 'file' 'size')}} {{getValue 'a.b' "
        "'c'}}",
        "2 1234 c"},
       {"{{lookup list 2}} {{default gone blank 'x'}}", "a x"}});
}

TEST(Helpers, Test) {
  for (const char* test : {"compare '50' '>' '100'",
                           "compare '50' '<' 100",
                           "compare '1.0' '==' 1",
                           "compare '1' '!==' 1",
                           "compare id '>' 9007199254740992",
                           "compare gone '==' null",
                           "compare name '!=' 1",
                           "compare 1 '<=' 1",
                           "and 1 '0'",
                           "or 0 'a'",
                           "neither 0 blank",
                           "not gone",
                           "eq 1 1.0",
                           "isTruthy (after list 9)",
                           "isFalsey 0.0",
                           "isEmpty (after list 9)",
                           "hasNoItems gone",
                           "hasOwn record 'blank'",
                           "contains list 'a'",
                           "contains name 'VI'",
                           "inArray numbers 3",
                           "startsWith '2024' ts",
                           "ifEven 10",
                           "ifEven '-4.0'",
                           "eq (typeOf items) 'object'"}) {
    EXPECT_EQ(sample(std::string("{{#if (") + test + ")}}y{{/if}}"), "y") << test;
  }
  for (const std::string test :
       {"compare name '>=' 1", "compare '1' '===' 1", "compare blank '==' 0", "and 1 0", "eq '1' 1",
        "hasOwn record 'gone'", "contains list '1'", "inArray numbers '3'", "ifEven id",
        "ifEven 0.2"}) {
    EXPECT_EQ(sample("{{#" + test + "}}y{{else}}n{{/" + test.substr(0, test.find(' ')) + "}}"), "n")
        << test;
  }
}

// The digests are those of RFC 1321, FIPS 180 and RFC 4231.
TEST(Helpers, EncodeAndDigest) {
  sample.expect(
      {{"{{base64Encode 'é?>'}} {{base64Encode '?\?>a' 'base64url'}} {{base64Decode 'Pz8-YQ'}}",
        "w6k/Pg== Pz8-YQ ?\?>a"},
       {"{{base64Decode '/w==' 'hex'}}[{{base64Decode gone}}{{base64Encode gone}}]", "ff[]"},
       {"{{encodeURI 'a b/é'}} {{decodeURI 'a%20%C3%A9+'}} {{decodeURI '5%'}}",
        "a%20b%2F%C3%A9 a é+ 5%"},
       {R"({{htmlEncode '<"&\'>'}} {{htmlDecode '&amp;lt;&#233;&#xE9;&x;&#;&'}})",
        "&lt;&quot;&amp;&#39;&gt; &lt;éé&x;&#;&"},
       {R"({{jsonEncode 'a"b'}} {{jsonSerialize 'a'}} {{jsonStringify (jsonParse json)}})",
        R"(a\"b "a" {"a":[1.10,"é"]})"},
       {"{{#with (jsonParse json)}}{{a.0}}{{/with}} {{jsonSerialize gone}}", "1.10 null"},
       {"{{stripProtocol 'https://a/b'}} {{stripQuerystring 'a?b://c'}} {{stripProtocol "
        "'a?b://c'}}",
        "//a/b a a?b://c"},
       {"{{hash 'md5' 'hex' 'abc'}}", "900150983cd24fb0d6963f7d28e17f72"},
       {"{{hash 'SHA-1' 'base64' 'abc'}}", "qZk+NkcGgWq6PiVxeFDCbJzQ2J0="},
       {"{{hmac 'sha256' '4a656665' 'hex' 'what do ya want for nothing?' 'hex'}}",
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"}});
  sample.expect_errors({{"{{base64Decode 'a!'}}", "not Base64"},
                        {"{{base64Decode '/w=='}}", "not UTF-8"},
                        {"{{jsonParse '{'}}", "not JSON"},
                        {"{{hmac 'sha1' gone 'hex' 'a'}}", "key is missing"},
                        {"{{hash 'crc' 'hex' 'a'}}", "none of md5"}});
}

bool is_json(std::string_view text) {
  boost::json::error_code error;
  boost::json::parse(text, error);
  return !error;
}

TEST(Helpers, GiveAValueOrAnErrorForAnyKindOfValue) {
  const std::array arguments = {"gone",    "null",  "blank",  "name", "id",    "ts",    "list",
                                "numbers", "items", "record", "file", "json",  "true",  "0",
                                "-1",      "2",     "0.5",    "'é'",  "'hex'", "'md5'", "'<'"};
  std::mt19937 random(11);
  for (const auto group : {date_helpers(), encoding_helpers(), list_helpers(), logic_helpers(),
                           number_helpers(), pattern_helpers(), text_helpers()}) {
    for (const Helper& helper : group) {
      for (int round = 0; round < 100; ++round) {
        std::string text = "{{jsonSerialize (" + std::string(helper.name());
        for (auto count = std::ranges::count(helper.usage, ' ') - round % 2; count > 0; --count) {
          text.append(" ").append(arguments.at(random() % arguments.size()));
        }
        const std::string result = sample(text + ")}}");
        EXPECT_TRUE(result.starts_with("error: at character") || is_json(result)) << text << result;
      }
    }
  }
}

}  // namespace
}  // namespace sluice::parse::templates
