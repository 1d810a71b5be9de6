#include "engine/source/condor_version.h"

#include <array>

#include "engine/source/text.h"

namespace condor_policy {

std::optional<CondorVersion> CondorVersion::parse(std::string_view text) {
  constexpr std::string_view kBanner = "$CondorVersion: ";
  if (trimLeft(text).starts_with(kBanner)) text = textBefore(trimLeft(textAfter(text, kBanner)), " ");
  // The tables of facts are read through this, so it allocates nothing.
  std::array<int, 3> numbers{};
  for (std::size_t i = 0, dot = 0; dot != std::string_view::npos; ++i) {
    dot = text.find('.');
    const std::optional<std::int64_t> number = parseInteger(text.substr(0, dot));
    if (i == numbers.size() || !number || *number < 0 || *number > 999) return std::nullopt;
    numbers[i] = static_cast<int>(*number);
    text.remove_prefix(dot + 1);
  }
  return CondorVersion(numbers[0], numbers[1], numbers[2]);
}

CondorVersion CondorVersion::newestKnown() { return {CONDOR_POLICY_NEWEST_RELEASE}; }

std::string CondorVersion::text() const { return cat(major, ".", minor, ".", patch); }

}  // namespace condor_policy
