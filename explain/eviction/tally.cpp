#include "explain/eviction/tally.h"

#include <algorithm>
#include <cmath>

#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::eviction {
namespace {

constexpr std::size_t kMostBars = 15;
constexpr std::size_t kBarWidth = 30;

std::string formatCoreHours(double hours) {
  return hours > 0 && hours < 0.005
             ? "<0.01"
             : formatNumber(hours < 100 ? std::round(hours * 100) / 100 : std::round(hours));
}

}  // namespace

void LossTally::add(const JobStory& story) {
  const std::vector<std::size_t> evictions = story.evictions();
  if (!evictions.empty()) ++jobs_;
  for (const RunVerdict& verdict : story.verdicts) unclear_ += verdict.ending == Ending::Unclear ? 1 : 0;
  for (const std::size_t run : evictions) {
    const RunVerdict& verdict = story.verdicts[run];
    const auto count = [hours = story.coreHoursLost(run)](Count& sum) {
      ++sum.evictions;
      sum.coreHours += hours;
    };
    const std::array<std::string, kWays.size()> names = {
        nameCauses(verdict), verdict.knob, story.history.owner(), verdict.mayBePreemption() ? verdict.by : "",
        story.history.runs[run].machine()};
    for (std::size_t way = 0; way < kWays.size(); ++way) count(counts_[way][names[way]]);
    count(total_);
    if (!verdict.cause()) ++unsettled_;
    if (!story.history.runs[run].seconds()) ++untimed_;
  }
}

std::vector<LossTally::Row> LossTally::largestFirst(const Counts& counts) {
  std::vector<Row> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    return std::pair(!a.first.empty(), a.second.evictions) > std::pair(!b.first.empty(), b.second.evictions);
  });
  return rows;
}

std::string LossTally::render(Palette palette) const {
  const std::string answer = total_.evictions == 0
                                 ? "These files show no eviction."
                                 : cat(counted(total_.evictions, "eviction"), " of ", counted(jobs_, "job"),
                                       " lost ", formatCoreHours(total_.coreHours), " core-hours.");
  std::string text = palette(Colour::Bold, answer) + '\n';
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    const std::vector<Row> all = largestFirst(counts_[way]);
    if (all.empty() || all.front().first.empty()) continue;
    std::vector<std::vector<std::string>> rows = {{cat("By ", kWays[way]), "evictions", "core-hours", ""}};
    for (std::size_t i = 0; i < std::min(all.size(), kMostBars); ++i) {
      const auto& [name, count] = all[i];
      rows.push_back(
          {"  " + (name.empty() ? "(none, or not logged)" : name), cat(count.evictions),
           formatCoreHours(count.coreHours),
           bar(static_cast<double>(count.evictions), static_cast<double>(total_.evictions), kBarWidth)});
    }
    text += '\n' + table(rows, "lrrl");
    if (all.size() > kMostBars) text += cat("  and ", all.size() - kMostBars, " more\n");
  }
  if (unsettled_ > 0) {
    text += '\n' + wrap(cat("These files do not settle the cause of ", counted(unsettled_, "eviction"),
                            ". Ask about one job to see which logs would."));
  }
  if (untimed_ > 0) {
    text += '\n' + wrap(cat("The core-hours leave out ", counted(untimed_, "run"),
                            " whose start or end is not logged."));
  }
  if (unclear_ > 0)
    text +=
        '\n' + wrap(cat("Not counted: ", counted(unclear_, "run"), " whose end these files do not explain."));
  return text;
}

Json LossTally::toJson() const {
  Json json = Json::object({{"evictions", total_.evictions},
                            {"jobs", jobs_},
                            {"core_hours_lost", total_.coreHours},
                            {"unsettled", unsettled_},
                            {"untimed", untimed_},
                            {"unclear_runs", unclear_}});
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    json.set(cat("by_", kWays[way]), Json::array(largestFirst(counts_[way]), [](const Row& row) {
               return Json::object({{"name", row.first.empty() ? Json() : Json(row.first)},
                                    {"evictions", row.second.evictions},
                                    {"core_hours_lost", row.second.coreHours}});
             }));
  }
  return json;
}

}  // namespace condor_policy::eviction
