#include "lint/comparison.h"

#include <map>
#include <set>

#include "lint/baseline.h"
#include "lint/rule.h"

namespace condor_policy::lint {
namespace {

std::string byLine(const Report& report) { return fingerprint(*report.rule, report.place().statement); }
std::string byWords(const Report& report) {
  return cat(report.rule->name, " ", toLower(report.knob), " ", report.message);
}
std::string byLineAndWords(const Report& report) { return byLine(report) + byWords(report); }

void cancelPairs(Comparison& comparison, std::string (*identify)(const Report&)) {
  std::multimap<std::pair<Severity, std::string>, const Report*> earlier;
  for (const Report* report : comparison.lost)
    earlier.emplace(std::pair(report->severity, identify(*report)), report);
  std::set<const Report*> paired;
  for (const Report* report : comparison.gained) {
    const auto twin = earlier.find({report->severity, identify(*report)});
    if (twin == earlier.end()) continue;
    paired.insert({report, twin->second});
    earlier.erase(twin);
  }
  for (std::vector<const Report*>* side : {&comparison.gained, &comparison.lost})
    std::erase_if(*side, [&paired](const Report* report) { return paired.contains(report); });
}

}  // namespace

Comparison compareReports(const std::vector<Report>& before, const std::vector<Report>& after) {
  Comparison comparison;
  for (const Report& report : after) comparison.gained.push_back(&report);
  for (const Report& report : before) comparison.lost.push_back(&report);
  for (const auto identify : {byLineAndWords, byWords, byLine}) cancelPairs(comparison, identify);
  return comparison;
}

}  // namespace condor_policy::lint
