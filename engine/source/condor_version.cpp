#include "engine/source/condor_version.h"

#include <array>

#include "engine/source/text.h"

namespace condor_policy {

std::optional<CondorVersion> CondorVersion::parse(std::string_view text) {
  const std::vector<std::string_view> words = splitAny(text, " ");
  const bool isBanner = words.size() > 1 && words.front() == "$CondorVersion:";
  const std::vector<std::string_view> parts = split(isBanner ? words[1] : text, '.');
  std::array<int, 3> numbers{};
  if (parts.size() > numbers.size()) return std::nullopt;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<std::int64_t> number = parseInteger(parts[i]);
    if (!number || *number < 0 || *number > 999) return std::nullopt;
    numbers[i] = static_cast<int>(*number);
  }
  return CondorVersion(numbers[0], numbers[1], numbers[2]);
}

std::string CondorVersion::text() const { return cat(major, ".", minor, ".", patch); }

}  // namespace condor_policy
