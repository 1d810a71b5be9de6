#include <cmath>
#include <map>
#include <utility>

#include "explain/replay/report.h"
#include "explain/replay/wording.h"

namespace condor_policy::replay {
namespace {

Json rounded(std::optional<double> number) {
  constexpr double kScale = 10'000;
  return number ? Json(std::round(*number * kScale) / kScale) : Json();
}

const std::vector<std::pair<std::string, FigureReader>>& measuredFields() {
  static const std::vector<std::pair<std::string, FigureReader>> kFields = {
      {"mean_wait", &JobFigures::meanWait},
      {"p95_wait", &JobFigures::wait95},
      {"max_wait", &JobFigures::maxWait},
      {"mean_turnaround", &JobFigures::meanTurnaround},
      {"makespan", &JobFigures::makespan},
      {"utilisation", &JobFigures::utilisation},
      {"core_seconds_completed", &JobFigures::coreSecondsCompleted},
      {"core_seconds_lost", &JobFigures::coreSecondsLost},
      {"gpu_seconds_completed", &JobFigures::gpuSecondsCompleted},
      {"gpu_seconds_lost", &JobFigures::gpuSecondsLost}};
  return kFields;
}

Json figuresJson(const JobFigures& figures) {
  Json json = Json::object({{"jobs", figures.jobs},
                            {"completed", figures.completed},
                            {"removed", figures.removed},
                            {"unfinished", figures.unfinished()},
                            {"never_started", figures.neverStarted}});
  for (const auto& [field, read] : measuredFields()) json.set(field, rounded(read(figures)));
  return json.set("evictions", figures.evictions);
}

// With `present`, the policy is the proposal.
Json replayedJson(const PolicyRuns& policy, JobsOf whose, const PolicyRuns* present) {
  const JobFigures& figures = whose.in(policy.typicalRun().figures);
  Json causes = Json::object();
  for (const auto& [cause, count] : figures.evictionsByCause) causes.set(std::string(cause), count);
  Json ranges = Json::object();
  const auto addRange = [&](const std::string& field, const FigureReader& read) {
    if (const std::optional<SeedRange> range = rangeOf(policy, whose, read))
      ranges.set(field, Json::array().push(rounded(range->low)).push(rounded(range->high)));
  };
  for (const auto& [field, read] : measuredFields()) addRange(field, read);
  addRange("evictions", &JobFigures::evictions);
  Json json = figuresJson(figures);
  json.set("evictions_by_cause", std::move(causes))
      .set("holds", figures.holds)
      .set("ranges", std::move(ranges));
  if (present != nullptr) json.set("effect", fortuneName(fortuneOf(*present, policy, whose)));
  return json;
}

template <typename Convert>
std::vector<Json::Member> byWhom(const Hindsight& hindsight, const Convert& convert) {
  const auto byName = [&](JobGrouping kind, const std::vector<std::string>& names) {
    std::map<std::string, std::size_t> sorted;
    for (const std::string& name : names) sorted.emplace(name, sorted.size());
    return Json::object(mapEach(sorted, [&](const auto& entry) {
      return Json::Member(entry.first, convert(JobsOf{kind, entry.second}));
    }));
  };
  return {{"totals", convert(JobsOf())},
          {"users", byName(JobGrouping::User, hindsight.users)},
          {"groups", byName(JobGrouping::Group, hindsight.groups)}};
}

std::string_view stuckKindName(StuckFate kind) {
  switch (kind) {
    case StuckFate::Refused: return "refused";
    case StuckFate::Held: return "held";
    case StuckFate::NeverFinish: return "never-finish";
    case StuckFate::NeverStart: break;
  }
  return "never-start";
}

std::vector<Json::Member> policyMembers(const Hindsight& hindsight, const PolicyRuns& policy) {
  const PolicyRuns* present = &policy == &hindsight.present ? nullptr : &hindsight.present;
  std::vector<Json::Member> members =
      byWhom(hindsight, [&](JobsOf whose) { return replayedJson(policy, whose, present); });
  members.emplace_back(
      "left", Json::array(policy.typicalRun().stuck, [&](const StuckJobs& jobs) {
        const bool waits = jobs.kind == StuckFate::NeverStart;
        return Json::object({{"user", hindsight.users[jobs.user]},
                             {"jobs", jobs.count},
                             {"first_job", jobs.firstId},
                             {"fate", stuckKindName(jobs.kind)},
                             {"reason", waits ? Json(negotiator::reasonName(jobs.why.reason)) : Json()},
                             {"text", describeFate(jobs, policy)}});
      }));
  members.emplace_back("cores", policy.cores);
  members.emplace_back("seed", policy.typicalRun().seed);
  return members;
}

}  // namespace

Json toJson(const Hindsight& hindsight) {
  Json json = Json::object({{"summary", headline(hindsight)},
                            {"start", hindsight.start},
                            {"skipped", hindsight.skipped},
                            {"runs", hindsight.present.runs.size()}});
  for (auto& [key, value] : policyMembers(hindsight, hindsight.present)) json.set(key, std::move(value));
  json.set("proposed",
           hindsight.proposed ? Json::object(policyMembers(hindsight, *hindsight.proposed)) : Json());
  json.set("history", Json::object(byWhom(hindsight, [&](JobsOf whose) {
             return figuresJson(whose.in(hindsight.history));
           })));
  return json.set("assumptions", Json::array(hindsight.caveats.assumptions));
}

}  // namespace condor_policy::replay
