#include "explain/why/tally_report.h"

#include <algorithm>

#include "engine/source/text.h"
#include "explain/page/spreadsheet.h"

namespace condor_policy::why {
namespace {

constexpr std::size_t kMostBars = 15;
constexpr std::size_t kBarWidth = 24;

Json sumsJson(const LossTally& tally, const Breakdown& breakdown) {
  return Json::array(tally.sums(breakdown), [](const LossSum& sum) {
    return Json::object({{"name", sum.name.empty() ? Json() : Json(sum.name)},
                         {"evictions", sum.evictions},
                         {"holds", sum.holds},
                         {"core_hours_lost", sum.coreHours},
                         {"gpu_hours_lost", sum.gpuHours}});
  });
}

page::SheetCell countCell(std::size_t count) { return static_cast<double>(count); }

}  // namespace

std::vector<std::vector<std::string>> rowsOfSums(const LossTally& tally, const std::vector<LossSum>& sums,
                                                 std::string firstHeading, std::size_t most) {
  std::vector<std::vector<std::string>> rows = {
      {std::move(firstHeading), "evictions", "holds", "core-hours", "GPU-hours"}};
  for (std::size_t i = 0; i < std::min(sums.size(), most); ++i) {
    const LossSum& sum = sums[i];
    rows.push_back({sum.name.empty() ? "(none, or not known)" : sum.name, cat(sum.evictions), cat(sum.holds),
                    formatHours(sum.coreHours), formatHours(sum.gpuHours)});
  }
  for (std::vector<std::string>& row : rows) {
    if (tally.total().gpuHours == 0) row.pop_back();
  }
  return rows;
}

std::string renderTally(const LossTally& tally, std::string_view by, Palette palette) {
  std::string text = palette(Colour::Bold, tally.headline()) + '\n';
  for (const Breakdown& breakdown : kBreakdowns) {
    const std::vector<LossSum> sums =
        by.empty() || by == breakdown.name ? tally.sums(breakdown) : std::vector<LossSum>();
    if (sums.empty() || (by.empty() && sums.front().name.empty())) continue;
    std::vector<std::vector<std::string>> rows =
        rowsOfSums(tally, sums, cat("By ", breakdown.name), by.empty() ? kMostBars : sums.size());
    for (std::size_t i = 1; i < rows.size(); ++i) {
      rows[i][0].insert(0, "  ");
      rows[i].push_back(
          tally.total().coreHours > 0 ? bar(sums[i - 1].coreHours, tally.total().coreHours, kBarWidth) : "");
    }
    text += '\n' + table(rows, tally.total().gpuHours > 0 ? "lrrrrl" : "lrrrl");
    if (sums.size() >= rows.size())
      text += cat("  and ", sums.size() + 1 - rows.size(), " more; --by ", breakdown.name, " lists all\n");
    if (by == "line" && sums.front().name.empty())
      text += "\nNo line is known: give the hosts' configuration with --config.\n";
  }
  for (const std::string& sentence : tally.reservations()) text += '\n' + wrap(sentence);
  return text;
}

Json tallyJson(const LossTally& tally) {
  const LossTally::Counts& counts = tally.counts();
  Json json = Json::object({{"evictions", tally.total().evictions},
                            {"holds", tally.total().holds},
                            {"jobs", counts.evictedJobs},
                            {"troubled_jobs", counts.troubledJobs},
                            {"core_hours_lost", tally.total().coreHours},
                            {"gpu_hours_lost", tally.total().gpuHours},
                            {"unsettled", counts.unsettled},
                            {"untimed", counts.untimed},
                            {"unclear_runs", counts.unclear},
                            {"left_out", counts.undecidable}});
  for (const Breakdown& breakdown : kBreakdowns)
    json.set(cat("by_", breakdown.name), sumsJson(tally, breakdown));
  return json.set("by_victim", Json(json["by_user"]));
}

std::string renderTallyCsv(const LossTally& tally, std::string_view by) {
  std::vector<std::vector<page::SheetCell>> rows;
  const auto addHeadings = [&rows](std::initializer_list<std::string_view> names) {
    rows.emplace_back();
    for (const std::string_view name : names) rows.back().emplace_back(std::string(name));
  };
  for (const Breakdown& breakdown : kBreakdowns) {
    if (breakdown.name != by) continue;
    addHeadings({by, "evictions", "holds", "core_hours_lost", "gpu_hours_lost"});
    for (const LossSum& sum : tally.sums(breakdown))
      rows.push_back({sum.name, countCell(sum.evictions), countCell(sum.holds), sum.coreHours, sum.gpuHours});
    return page::renderCsv(rows);
  }
  // As one cell, job 7.10 would become the number 7.1.
  addHeadings({"time", "submit_host", "cluster", "proc", "user", "group", "machine", "cause", "knob", "line",
               "preemptor", "evictions", "holds", "seconds_lost", "core_hours_lost", "gpu_hours_lost"});
  for (const Loss& loss : tally.losses()) {
    const auto ifKnown = [&loss](double amount) {
      return loss.work.isKnown ? page::SheetCell(amount) : page::SheetCell();
    };
    rows.push_back({loss.time ? loss.time->text() : "", loss.submitHost,
                    static_cast<double>(loss.job.cluster), static_cast<double>(loss.job.proc), loss.user,
                    loss.group, loss.machine, loss.cause, loss.knob, loss.line, loss.preemptor,
                    countCell(loss.evictions), countCell(loss.holds),
                    ifKnown(static_cast<double>(loss.work.seconds)), ifKnown(loss.work.coreHours),
                    ifKnown(loss.work.gpuHours)});
  }
  return page::renderCsv(rows);
}

}  // namespace condor_policy::why
