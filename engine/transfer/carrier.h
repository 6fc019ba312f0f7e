#pragma once

#include "engine/transfer/context.h"
#include "io/writer.h"

namespace sluice::engine {

// Reads a source file and writes it as it is, in parallel ranges, checking any stored MD5 before it
// comes into view. Returns what `Assembly::commit` does.
io::Async<bool> carry(TransferContext& context, const io::FileEntry& file, io::Target& target,
                      io::Placement placement);

}  // namespace sluice::engine
