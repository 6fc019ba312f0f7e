#pragma once

namespace sluice::parse::edi {

struct Options {
  bool lenient = false;
};

}  // namespace sluice::parse::edi
