#include "engine/negotiator/priorities.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

// Whether the attributes with this suffix are the record of a submitter or of a group.
bool readStanding(const classad::Ad& ad, std::string_view suffix, Priorities& priorities) {
  const auto positive = [&](std::string_view attribute) {
    const std::optional<double> value = numberIn(ad, cat(attribute, suffix));
    return value && *value > 0 && std::isfinite(*value) ? value : std::nullopt;
  };
  const std::optional<std::string> name = stringIn(ad, cat("Name", suffix));
  if (!name || !ad.has(cat("Priority", suffix))) return false;
  if (name->find('@') == std::string::npos) return true;

  Standing standing{.priority = positive("Priority"),
                    .factor = positive("PriorityFactor"),
                    .floor = positive("Floor").value_or(0)};
  if (const double ceiling = numberIn(ad, cat("Ceiling", suffix)).value_or(-1); ceiling >= 0) {
    standing.ceiling = ceiling;
  }
  priorities.emplace(*name, standing);
  return true;
}

}  // namespace

std::optional<Priorities> readPriorities(const std::vector<classad::Ad>& ads) {
  constexpr std::string_view kName = "Name";
  Priorities priorities;
  bool recognised = ads.empty();
  for (const classad::Ad& ad : ads) {
    recognised |= ad.has("NumSubmittors");
    for (const std::string_view attribute : ad.names()) {
      if (!startsWithIgnoreCase(attribute, kName)) continue;
      const std::string_view suffix = attribute.substr(kName.size());
      if (std::ranges::all_of(suffix, isDigit)) recognised |= readStanding(ad, suffix, priorities);
    }
  }
  if (!recognised) return std::nullopt;
  return priorities;
}

}  // namespace condor_policy::negotiator
