#include "parse/json_members.h"

#include <boost/json/parse.hpp>

namespace sluice::parse {

std::string string_value(std::string_view json) {
  return std::string(boost::json::parse(json).as_string());
}

}  // namespace sluice::parse
