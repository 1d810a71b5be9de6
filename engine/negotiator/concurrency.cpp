#include "engine/negotiator/concurrency.h"

#include <algorithm>
#include <vector>

namespace condor_policy::negotiator {
namespace {

constexpr std::string_view kDefaultLimitKnob = "CONCURRENCY_LIMIT_DEFAULT";
// HTCondor's stand-in for "no limit".
constexpr double kUnconfiguredLimit = 2308032;

struct LimitRequest {
  std::string_view name;
  double amount = 1;
};

bool isPlainName(std::string_view text) {
  return !text.empty() && !isDigit(text.front()) && std::ranges::all_of(text, isWordCharacter);
}

// The negotiator ignores an entry that is not "name" or "set.name".
std::vector<LimitRequest> parseLimits(std::string_view list) {
  std::vector<LimitRequest> requests;
  for (const std::string_view entry : splitAny(list)) {
    const std::string_view name = textBefore(entry, ":");
    const std::vector<std::string_view> parts = split(name, '.');
    if (parts.size() > 2 || !std::ranges::all_of(parts, isPlainName)) continue;
    const double amount = parseReal(textAfter(entry, ":")).value_or(0);
    requests.push_back({name, amount > 0 ? amount : 1});
  }
  return requests;
}

}  // namespace

bool LimitSizes::isSizeKnob(std::string_view knob) {
  return endsWithIgnoreCase(knob, "_LIMIT") || startsWithIgnoreCase(knob, kDefaultLimitKnob);
}

std::optional<std::string> LimitSizes::knobFor(std::string_view limit) const {
  std::vector<std::string> knobs{cat(limit, "_LIMIT")};
  if (const std::size_t dot = limit.rfind('.'); dot != std::string_view::npos) {
    knobs.push_back(cat(kDefaultLimitKnob, '_', limit.substr(0, dot)));
  }
  knobs.emplace_back(kDefaultLimitKnob);
  for (const std::string& knob : knobs) {
    if (const auto found = sizes_.find(knob); found != sizes_.end()) return found->first;
  }
  return std::nullopt;
}

double LimitSizes::sizeOf(std::string_view limit) const {
  const std::optional<std::string> knob = knobFor(limit);
  return knob ? sizes_.at(*knob) : kUnconfiguredLimit;
}

void LimitUsage::charge(std::string_view list, double times) {
  for (const LimitRequest& request : parseLimits(list))
    inUse_[std::string(request.name)] += times * request.amount;
}

std::optional<FullLimit> LimitUsage::firstFull(std::string_view list, const LimitSizes& sizes) const {
  for (const LimitRequest& request : parseLimits(list)) {
    const auto found = inUse_.find(request.name);
    const double inUse = found == inUse_.end() ? 0 : found->second;
    const double size = sizes.sizeOf(request.name);
    if (inUse + request.amount > size) return FullLimit{toLower(request.name), inUse, request.amount, size};
  }
  return std::nullopt;
}

}  // namespace condor_policy::negotiator
