#pragma once

#include "io/writer.h"

namespace sluice::io::local {

// It writes only below `root`, which ends in a slash, and follows no link there.
std::unique_ptr<Writer> make_writer(EventLoop& loop, Background& background, std::string root);

}  // namespace sluice::io::local
