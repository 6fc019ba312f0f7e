#pragma once

#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {

inline How as_xml(parse::xml::Options options = {}) {
  How how;
  how.options.type = parse::FileType::xml;
  how.options.xml = std::move(options);
  how.chunk_bytes = how.batch_bytes = 16 << 10;
  return how;
}

inline How at_path(std::string path) {
  parse::xml::Options options;
  options.resource_path = std::move(path);
  return as_xml(std::move(options));
}

inline How in_small_steps(How how, std::size_t step) {
  how.chunk_bytes = step;
  how.arrival_bytes = step % 5;
  how.batch_bytes = 20 + step;
  return how;
}

// These two also check that the result does not depend on any size.

inline Lines records_of(std::string_view text, const How& how = as_xml()) {
  const Reading whole = read_text(text, how);
  EXPECT_THAT(whole.rejects, testing::IsEmpty());
  for (const std::size_t step : {1, 2, 7, 33}) {
    EXPECT_EQ(read_text(text, in_small_steps(how, step)), whole) << step;
  }
  return whole.records;
}

inline std::string fault_of(std::string_view text, const How& how = as_xml()) {
  std::string whole = refusal_of(text, how);
  for (const std::size_t step : {1, 2, 7, 33}) {
    EXPECT_EQ(refusal_of(text, in_small_steps(how, step)), whole) << step;
  }
  return whole;
}

}  // namespace sluice::test
