#pragma once

#include "engine/transfer/copier.h"

namespace sluice::engine {

// Joins the files in this order into one at `path`, which appears whole or not at all. Nothing if
// it does not, which has been reported. Never `taken`.
io::Async<std::optional<Copier::Outcome>> merge_files(TransferContext& context, Copier& copier,
                                                      std::span<const io::FileEntry> files,
                                                      std::string path);

}  // namespace sluice::engine
