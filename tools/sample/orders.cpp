#include "tools/sample/orders.h"

#include <array>
#include <iterator>
#include <random>
#include <string_view>

#include <fmt/format.h>

namespace sluice::sample {
namespace {

using namespace std::string_view_literals;

struct Note {
  std::string_view csv;
  std::string_view json;
};

constexpr std::array cities{"London"sv,    "New York"sv,  "Chicago"sv, "Toronto"sv,   "Sydney"sv,
                            "Berlin"sv,    "Madrid"sv,    "Mumbai"sv,  "Singapore"sv, "Amsterdam"sv,
                            "Dublin"sv,    "Nairobi"sv,   "Lagos"sv,   "Seattle"sv,   "Auckland"sv,
                            "Cape Town"sv, "São Paulo"sv, "Zürich"sv,  "Kraków"sv,    "東京"sv};
constexpr std::array adjectives{"Steel"sv,  "Oak"sv,     "Compact"sv, "Wireless"sv,
                                "Cotton"sv, "Folding"sv, "Outdoor"sv, "Ceramic"sv};
constexpr std::array products{"desk lamp"sv, "chair"sv,    "kettle"sv,   "bookshelf"sv,
                              "speaker"sv,   "backpack"sv, "notebook"sv, "water bottle"sv};
constexpr std::array statuses{"shipped"sv, "delivered"sv, "pending"sv, "returned"sv, "cancelled"sv};
constexpr std::array plain_notes{Note{"", R"("")"}, Note{"gift wrap", R"("gift wrap")"},
                                 Note{"standard delivery", R"("standard delivery")"},
                                 Note{"express", R"("express")"}};
constexpr std::array quoted_notes{
    Note{R"("Leave at reception, 2nd floor")", R"("Leave at reception, 2nd floor")"},
    Note{R"("Fragile, this side up")", R"("Fragile, this side up")"},
    Note{R"("Call first, then ring twice, thanks")", R"("Call first, then ring twice, thanks")"},
    Note{R"("Mark the box ""urgent""")", R"("Mark the box \"urgent\"")"},
    Note{"\"Unit 4\nBack entrance\"", R"("Unit 4\nBack entrance")"}};

}  // namespace

std::string orders_header() {
  return "order_id,ordered_at,customer_id,city,sku,product,quantity,unit_price,status,note\n";
}

std::string orders(Format format, std::uint64_t first_id, std::size_t rows) {
  std::mt19937_64 random(first_id);
  const auto below = [&](std::uint64_t limit) { return random() % limit; };
  const auto pick = [&](const auto& choices) { return choices[below(choices.size())]; };

  std::string text;
  for (std::uint64_t id = first_id; id < first_id + rows; ++id) {
    const std::uint64_t second = below(86'400);
    const std::uint64_t day = below(336);
    const std::string time =
        fmt::format("2024-{:02}-{:02}T{:02}:{:02}:{:02}Z", day / 28 + 1, day % 28 + 1,
                    second / 3600, second / 60 % 60, second % 60);
    const std::uint64_t customer = below(2'000'000);
    const std::string_view city = pick(cities);
    const std::uint64_t sku = below(100'000);
    const std::string_view adjective = pick(adjectives);
    const std::string_view product = pick(products);
    const std::uint64_t quantity = 1 + below(24);
    const std::uint64_t cents = 99 + below(50'000);
    const std::string_view status = pick(statuses);
    const Note note = below(5) == 0 ? pick(quoted_notes) : pick(plain_notes);

    const bool csv = format == Format::csv;
    const std::string_view pattern =
        csv ? "{},{},C{:07},{},SKU-{:05},{} {},{},{}.{:02},{},{}\n"
            : R"({{"order_id":{},"ordered_at":"{}","customer_id":"C{:07}","city":"{}",)"
              R"("sku":"SKU-{:05}","product":"{} {}","quantity":{},"unit_price":{}.{:02},)"
              R"("status":"{}","note":{}}})"
              "\n";
    fmt::format_to(std::back_inserter(text), fmt::runtime(pattern), id, time, customer, city, sku,
                   adjective, product, quantity, cents / 100, cents % 100, status,
                   csv ? note.csv : note.json);
  }
  return text;
}

}  // namespace sluice::sample
