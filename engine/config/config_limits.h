// Limits on the work that a configuration can ask for. Each refusal names its limit.
#pragma once

#include <cstddef>

namespace condor_policy::config {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

// These two are HTCondor's own.
inline constexpr int kMaxIncludeDepth = 20;
inline constexpr std::size_t kMaxIfDepth = 63;

inline constexpr std::size_t kMaxFileBytes = 32 * kMebibyte;
// For one host, counting a file or template each time it is read.
inline constexpr std::size_t kMaxFilesRead = 20'000;
inline constexpr std::size_t kMaxStatements = 500'000;
inline constexpr std::size_t kMaxBytesRead = 256 * kMebibyte;

// For one value.
inline constexpr std::size_t kMaxValueBytes = 16 * kMebibyte;
inline constexpr std::size_t kMaxReferences = 250'000;
inline constexpr std::size_t kMaxSegments = 1'000'000;
inline constexpr std::size_t kMaxScannedBytes = 256 * kMebibyte;
// Macros within macros. Self-references do not count.
inline constexpr int kMaxMacroDepth = 1000;
inline constexpr int kMaxFunctionDepth = 64;

}  // namespace condor_policy::config
