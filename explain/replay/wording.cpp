#include "explain/replay/wording.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "explain/cycle/idle_reasons.h"

namespace condor_policy::replay {
namespace {

using TableLine = std::vector<std::string>;
using FigureWriter = std::string (*)(double);

// A replay that is further than this from the history says little about a proposal.
constexpr double kPoorAgreement = 0.3;
constexpr double kSecondsThatDoNotMatter = 30;
constexpr std::size_t kMostUsersNamed = 3;

std::string asTime(double seconds) { return formatDuration(std::llround(seconds)); }
std::string asCount(double count) { return formatNumber(std::round(count)); }
std::string asPercentage(double share) { return cat(std::round(share * 1000) / 10, '%'); }

std::string asHours(double seconds) {
  const double hours = seconds / 3600;
  const double scale = hours >= 100 ? 1 : hours >= 1 ? 10 : hours >= 0.1 ? 100 : 1000;
  return formatNumber(std::round(hours * scale) / scale);
}

struct ShownFigure {
  std::string label;
  FigureReader read;
  FigureWriter write;
  // Its row is left out if it is 0 everywhere.
  bool isRare = false;
  bool isInHistory = true;
};

std::vector<const PolicyRuns*> policiesOf(const Hindsight& hindsight) {
  if (hindsight.proposed) return {&hindsight.present, &*hindsight.proposed};
  return {&hindsight.present};
}

std::vector<ShownFigure> figuresOfTotals(const Hindsight& hindsight) {
  std::vector<ShownFigure> shown = {
      {"jobs completed", &JobFigures::completed, asCount},
      {"jobs removed", &JobFigures::removed, asCount, true},
      {"jobs left in the queue", &JobFigures::unfinished, asCount, true},
      {"mean wait", &JobFigures::meanWait, asTime},
      {"95th percentile", &JobFigures::wait95, asTime},
      {"longest wait", &JobFigures::maxWait, asTime},
      {"mean turnaround", &JobFigures::meanTurnaround, asTime},
      {"all done after",
       [](const JobFigures& some) {
         return some.unfinished() > 0 ? std::nullopt : std::optional(static_cast<double>(some.makespan));
       },
       asTime},
      {"cores in use", &JobFigures::utilisation, asPercentage},
      {"evictions", &JobFigures::evictions, asCount}};
  std::set<std::string_view> causes;
  for (const PolicyRuns* policy : policiesOf(hindsight)) {
    for (const auto& [cause, count] : policy->typicalRun().figures.totals.evictionsByCause)
      causes.insert(cause);
  }
  for (const std::string_view cause : causes) {
    const auto count = [cause](const JobFigures& some) {
      return static_cast<double>(some.evictionsByCause.contains(cause) ? some.evictionsByCause.at(cause) : 0);
    };
    shown.push_back({cat("  ", cause), count, asCount, false, false});
  }
  shown.push_back({"holds", &JobFigures::holds, asCount, true, false});
  shown.push_back({"core-hours lost", &JobFigures::coreSecondsLost, asHours});
  shown.push_back({"GPU-hours lost", &JobFigures::gpuSecondsLost, asHours, true});
  return shown;
}

// With how far the other seeds are from it at most.
std::string withRange(const std::optional<SeedRange>& range, FigureWriter write) {
  if (!range) return "-";
  const std::string reach = write(std::max(range->high - range->typical, range->typical - range->low));
  return reach == write(0) ? write(range->typical) : cat(write(range->typical), " +-", reach);
}

std::string describeChange(const std::optional<SeedRange>& before, const std::optional<SeedRange>& after,
                           FigureWriter write) {
  if (!before || !after || write(before->typical) == write(after->typical)) return "";
  const double effect = effectOf(before, after);
  return effect == 0 ? "within chance" : cat(effect > 0 ? '+' : '-', write(std::abs(effect)));
}

std::string describeFortune(const std::string& user, const Fortune& fortune) {
  if (fortune.countsJobs()) {
    const std::string_view verb = fortune.measure == Fortune::Measure::Unfinished     ? "complete"
                                  : fortune.measure == Fortune::Measure::NeverStarted ? "start"
                                                                                      : "leave the queue";
    return cat(user, " has ", counted(std::llround(fortune.after), "job"), " that ",
               fortune.after == 1 ? "does" : "do", " not ", verb, " instead of ", fortune.before);
  }
  return cat(user, "'s jobs ", fortune.measure == Fortune::Measure::Wait ? "start" : "are done", " after ",
             asTime(fortune.after), " on average instead of ", asTime(fortune.before));
}

std::string describeSide(const std::vector<std::string>& users, std::string_view verb) {
  if (users.empty()) return cat("nobody ", verb, 's');
  if (users.size() > kMostUsersNamed) {
    return cat(users.size(), " users ", verb, " (most of all ",
               listInWords({users.begin(), users.begin() + kMostUsersNamed}), ')');
  }
  return cat(listInWords(users), ' ', verb, users.size() == 1 ? "s" : "");
}

std::string describeLoss(const Hindsight& hindsight) {
  const FigureReader lost = &JobFigures::coreSecondsLost;
  const std::optional<SeedRange> before = rangeOf(hindsight.present, {}, lost);
  const std::optional<SeedRange> after = rangeOf(*hindsight.proposed, {}, lost);
  if (effectOf(before, after) == 0) return "";
  const bool hasEndlessRuns = std::ranges::any_of(policiesOf(hindsight), [](const PolicyRuns* policy) {
    const JobFigures& totals = policy->typicalRun().figures.totals;
    return totals.evictions == 0 && totals.coreSecondsLost > 0;
  });
  return cat(hasEndlessRuns ? " Runs that do not complete lose " : " Evictions lose ",
             asHours(after->typical), " core-hours instead of ", asHours(before->typical), '.');
}

// With what must be said before anything about gains and losses.
std::string openingOfProposal(const Hindsight& hindsight) {
  const std::size_t jobs =
      std::reduce(hindsight.endedByChangedPolicy.begin(), hindsight.endedByChangedPolicy.end());
  if (jobs == 0) return "Under the proposed policy, ";
  return cat(counted(jobs, "job"), jobs == 1 ? " was" : " were",
             " removed or held by a policy that the proposal changes. ", jobs == 1 ? "Its" : "Their",
             " real length is unknown, so the replay cannot tell whether ", jobs == 1 ? "it" : "they",
             " would complete. Apart from that, ");
}

std::string_view labelOf(const Hindsight& hindsight, JobsOf whose) {
  const Fortune fortune = fortuneOf(hindsight.present, *hindsight.proposed, whose);
  const std::vector<std::size_t>& ended = hindsight.endedByChangedPolicy;
  const bool isInDoubt = whose.kind == JobGrouping::User
                             ? ended[whose.index] > 0
                             : whose.in(hindsight.history).completed < whose.in(hindsight.history).jobs &&
                                   std::reduce(ended.begin(), ended.end()) > 0;
  return fortune.measure == Fortune::Measure::None && isInDoubt ? "not known" : fortuneName(fortune);
}

std::string headlineOfProposal(const Hindsight& hindsight) {
  std::vector<std::string> gainers;
  std::vector<std::string> losers;
  std::vector<std::string> details;
  for (const JobsOf whose : inOrderOfInterest(hindsight, JobGrouping::User)) {
    const Fortune fortune = fortuneOf(hindsight.present, *hindsight.proposed, whose);
    if (fortune.measure == Fortune::Measure::None) continue;
    std::vector<std::string>& side = fortune.gains() ? gainers : losers;
    if (side.empty()) details.push_back(describeFortune(nameOf(hindsight, whose), fortune));
    side.push_back(nameOf(hindsight, whose));
  }
  if (details.empty()) {
    return openingOfProposal(hindsight) + "nobody gains or loses by 5% and by more than chance." +
           describeLoss(hindsight);
  }
  return cat(openingOfProposal(hindsight), describeSide(gainers, "gain"), " and ",
             describeSide(losers, "lose"), ": ", join(details, ", and "), '.', describeLoss(hindsight),
             hindsight.present.runs.size() == 1 ? " With only one seed, some of this may be chance." : "");
}

bool agreesPoorly(const Hindsight& hindsight) {
  const JobFigures& real = hindsight.history.totals;
  const JobFigures& ours = hindsight.present.typicalRun().figures.totals;
  if (ours.completed < real.completed) return true;
  if (!real.meanWait || !ours.meanWait) return false;
  return std::abs(*ours.meanWait - *real.meanWait) >
         std::max(kSecondsThatDoNotMatter, kPoorAgreement * *real.meanWait);
}

std::string compareWithHistory(const Hindsight& hindsight) {
  const JobFigures& real = hindsight.history.totals;
  const JobFigures& ours = hindsight.present.typicalRun().figures.totals;
  std::string text =
      ours.meanWait ? cat("the mean wait is ", asTime(*ours.meanWait), " with ",
                          counted(ours.evictions, "eviction"), "; in the history it was ",
                          real.meanWait ? asTime(*real.meanWait) : "not known", " with ", real.evictions, '.')
                    : "no job starts.";
  if (ours.meanWait && ours.completed < real.completed)
    text += cat(" Only ", ours.completed, " of the ", counted(real.completed, "job"),
                " that completed would do so.");
  if (agreesPoorly(hindsight))
    text += " The replay is far from what happened, so check the assumptions before you trust it.";
  return text;
}

}  // namespace

std::string headline(const Hindsight& hindsight) {
  if (hindsight.proposed) return headlineOfProposal(hindsight);
  return "Replayed under their own policy, " + compareWithHistory(hindsight);
}

std::string describeBasis(const Hindsight& hindsight) {
  const std::size_t runs = hindsight.present.runs.size();
  const std::size_t jobs = hindsight.history.totals.jobs;
  std::string text =
      cat(counted(jobs, "job"), " of ", counted(hindsight.users.size(), "user"), jobs == 1 ? " was" : " were",
          " submitted within ", formatDuration(hindsight.lastSubmission - hindsight.start), ". ");
  text += runs > 1 ? cat("The figures are of the most typical of ", runs,
                         " seeds, and +- is how far the others reach.")
                   : "The figures are of one seed (give --runs 3 to see what chance does).";
  return hindsight.proposed ? cat(text, " Under the present policy ", compareWithHistory(hindsight)) : text;
}

FigureTable totalsTable(const Hindsight& hindsight) {
  FigureTable table{.rows = {{"", "history", hindsight.proposed ? "present" : "replay"}},
                    .alignment = "lllll"};
  if (hindsight.proposed) table.rows.front().insert(table.rows.front().end(), {"proposed", "change"});
  for (const ShownFigure& figure : figuresOfTotals(hindsight)) {
    const std::optional<double> real =
        figure.isInHistory ? figure.read(hindsight.history.totals) : std::nullopt;
    TableLine row{figure.label, real ? figure.write(*real) : "-"};
    bool isZero = real.value_or(0) == 0;
    std::vector<std::optional<SeedRange>> ranges;
    for (const PolicyRuns* policy : policiesOf(hindsight)) {
      const std::optional<SeedRange>& range = ranges.emplace_back(rangeOf(*policy, {}, figure.read));
      row.push_back(withRange(range, figure.write));
      isZero &= !range || range->high == 0;
    }
    if (hindsight.proposed) row.push_back(describeChange(ranges.front(), ranges.back(), figure.write));
    if (!figure.isRare || !isZero) table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<JobsOf> inOrderOfInterest(const Hindsight& hindsight, JobGrouping kind) {
  std::vector<std::tuple<double, double, std::string, std::size_t>> keys;
  const std::size_t count = (kind == JobGrouping::User ? hindsight.users : hindsight.groups).size();
  for (std::size_t index = 0; index < count; ++index) {
    const JobsOf whose{kind, index};
    const Fortune fortune =
        hindsight.proposed ? fortuneOf(hindsight.present, *hindsight.proposed, whose) : Fortune();
    const double size = std::abs(fortune.after - fortune.before);
    const auto jobs = static_cast<double>(whose.in(hindsight.history).jobs);
    const bool losesJobs = fortune.countsJobs();
    keys.emplace_back(losesJobs ? -size : 0, fortune.measure == Fortune::Measure::None ? 1 / jobs : -size,
                      nameOf(hindsight, whose), index);
  }
  std::ranges::sort(keys);
  return mapEach(keys, [kind](const auto& key) { return JobsOf{kind, std::get<3>(key)}; });
}

std::array<ComparedSide, 2> sidesOf(const Hindsight& hindsight) {
  const PoolFigures& present = hindsight.present.typicalRun().figures;
  if (!hindsight.proposed) return {{{"history", hindsight.history}, {"replay", present}}};
  return {{{"present", present}, {"proposed", hindsight.proposed->typicalRun().figures}}};
}

FigureTable peopleTable(const Hindsight& hindsight, JobGrouping kind, std::size_t most) {
  std::vector<ShownFigure> shown = {
      {"mean wait", &JobFigures::meanWait, asTime}, {"95%", &JobFigures::wait95, asTime},
      {"longest", &JobFigures::maxWait, asTime},    {"turnaround", &JobFigures::meanTurnaround, asTime},
      {"evicted", &JobFigures::evictions, asCount}, {"core-h lost", &JobFigures::coreSecondsLost, asHours}};
  const auto [first, second] = sidesOf(hindsight);
  if (first.figures.totals.gpuSecondsLost + second.figures.totals.gpuSecondsLost > 0)
    shown.push_back({"GPU-h lost", &JobFigures::gpuSecondsLost, asHours});

  FigureTable table{.rows = {{kind == JobGrouping::User ? "user" : "group", "jobs", ""}},
                    .alignment = "lrl" + std::string(shown.size(), 'r')};
  for (const ShownFigure& figure : shown) table.rows.front().push_back(figure.label);
  const auto addRow = [&](TableLine row, const JobFigures& figures) {
    for (const ShownFigure& figure : shown)
      row.push_back(figure.read(figures) ? figure.write(*figure.read(figures)) : "-");
    table.rows.push_back(std::move(row));
  };
  const std::vector<JobsOf> order = inOrderOfInterest(hindsight, kind);
  table.leftOut = order.size() - std::min(order.size(), most);
  for (const JobsOf whose : std::span(order).first(order.size() - table.leftOut)) {
    addRow({nameOf(hindsight, whose), cat(whose.in(first.figures).jobs), first.name},
           whose.in(first.figures));
    const std::string fortune = hindsight.proposed ? cat("  (", labelOf(hindsight, whose), ')') : "";
    addRow({fortune, "", second.name}, whose.in(second.figures));
  }
  return table;
}

bool hasGroups(const Hindsight& hindsight) {
  return hindsight.groups.size() > 1 || hindsight.groups.front() != kNoGroup;
}

const std::string& nameOf(const Hindsight& hindsight, JobsOf whose) {
  return (whose.kind == JobGrouping::User ? hindsight.users : hindsight.groups)[whose.index];
}

std::string_view fortuneName(const Fortune& fortune) {
  return fortune.gains() ? "gains" : fortune.loses() ? "loses" : "no effect";
}

std::string describeFate(const StuckJobs& jobs, const PolicyRuns& policy) {
  switch (jobs.kind) {
    case StuckFate::Refused: return cat("would be refused by ", jobs.why.subject);
    case StuckFate::Held: return "would stay on hold";
    case StuckFate::NeverFinish:
      return "would start but never finish; lost work is counted until the replay gives up";
    case StuckFate::NeverStart: break;
  }
  return "would not start in the time replayed: " + cycle::describeIdleReason(jobs.why, policy.setting);
}

std::vector<std::string> describeStuckJobs(const Hindsight& hindsight) {
  std::vector<std::string> lines;
  std::vector<const PolicyRuns*> policies = policiesOf(hindsight);
  std::ranges::reverse(policies);
  for (const PolicyRuns* policy : policies) {
    const std::string_view under = !hindsight.proposed            ? ""
                                   : policy == &hindsight.present ? "present: "
                                                                  : "proposed: ";
    for (const StuckJobs& jobs : policy->typicalRun().stuck) {
      lines.push_back(cat(under, counted(jobs.count, "job"), " of ", hindsight.users[jobs.user], " (",
                          jobs.firstId, jobs.count > 1 ? ", ...) " : ") ", describeFate(jobs, *policy)));
    }
  }
  return lines;
}

}  // namespace condor_policy::replay
