#include "explain/proof/replay.h"

#include <filesystem>

#include "engine/source/text.h"
#include "explain/match/explain.h"
#include "explain/proof/report.h"

namespace condor_policy::explanation {
namespace {

std::string asLongForm(const std::vector<classad::Ad>& ads) {
  std::string text;
  for (const classad::Ad& ad : ads) {
    if (!ad.empty()) text += classad::toLongForm(ad) + '\n';
  }
  return text;
}

std::vector<classad::Ad> asUserprio(const negotiator::Priorities& priorities) {
  classad::AdBuilder ad;
  std::int64_t count = 0;
  for (const auto& [name, standing] : priorities) {
    ad.setString(cat("Name", ++count), name);
    ad.setReal(cat("Priority", count), standing.priority.value_or(0));
  }
  return {ad.setInteger("NumSubmittors", count).build()};
}

}  // namespace

std::optional<Explanation> replay(const pool::Pool& pool, const prove::Counterexample& counterexample) {
  const std::optional<prove::MatchAttempt>& negotiation = counterexample.negotiation;
  if (!negotiation || !negotiation->standsAlone || counterexample.cause == prove::Cause::Refused)
    return std::nullopt;
  return explainSlot(
      pool, negotiation->job, negotiation->slots, 0,
      {negotiation->priorities, counterexample.now, negotiation->negotiator,
       negotiation->slots.size() == 1 ? counterexample.startd : nullptr, counterexample.runningJob});
}

std::vector<FileWrite> filesOf(const prove::Counterexample& counterexample, const std::string& folder) {
  const std::optional<prove::MatchAttempt>& negotiation = counterexample.negotiation;
  const auto file = [&folder](std::string_view name, const std::vector<classad::Ad>& ads) {
    return FileWrite{(std::filesystem::path(folder) / name).string(), asLongForm(ads)};
  };
  std::vector<FileWrite> files = {
      file("slots.ads", counterexample.slots),
      file("jobs.ads", {counterexample.runningJob, negotiation ? negotiation->job : classad::Ad()})};
  if (negotiation && !negotiation->priorities.empty())
    files.push_back(file("userprio.ads", asUserprio(negotiation->priorities)));
  return files;
}

}  // namespace condor_policy::explanation
