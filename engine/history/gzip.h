#pragma once

#include <optional>
#include <string>

#include "engine/source/file_system.h"

namespace condor_policy::history {

// As FileSystem::readBlocks(), but a gzipped file is unpacked on the way. If it is damaged, the error comes
// after all that could be read.
std::optional<Diagnostic> readUnpackedBlocks(const FileSystem& files, const std::string& path,
                                             const FileSystem::BlockTaker& take);

}  // namespace condor_policy::history
