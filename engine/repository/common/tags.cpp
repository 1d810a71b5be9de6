#include "engine/repository/common/tags.h"

#include <algorithm>
#include <array>
#include <utility>

namespace condor_policy::repository {

std::vector<std::string_view> findTags(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kBrackets = {
      {{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}, {"<%", "%>"}, {"%{", "}"}, {"${", "}"}}};
  // Remembered, or a file of unclosed tags would be searched once for each.
  std::array<std::size_t, kBrackets.size()> nextClose{};
  std::vector<std::string_view> tags;
  for (std::size_t at = 0; (at = text.find_first_of("{<%$", at)) != std::string_view::npos; ++at) {
    const auto opensHere = [rest = text.substr(at)](const auto& kind) {
      return rest.starts_with(kind.first);
    };
    const auto* const kind = std::ranges::find_if(kBrackets, opensHere);
    if (kind == kBrackets.end()) continue;
    std::size_t& end = nextClose[kind - kBrackets.begin()];
    if (end < at + 2) end = text.find(kind->second, at + 2);
    if (end == std::string_view::npos) continue;
    tags.push_back(text.substr(at, end + kind->second.size() - at));
    at += tags.back().size() - 1;
  }
  return tags;
}

}  // namespace condor_policy::repository
