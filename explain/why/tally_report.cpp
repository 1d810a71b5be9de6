#include "explain/why/tally_report.h"

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/page/spreadsheet.h"

namespace condor_policy::why {
namespace {

constexpr std::size_t kMostSumsShown = 15;
constexpr std::size_t kBarWidth = 24;

Json sumsJson(const LossTally& tally, const Breakdown& breakdown) {
  return Json::array(tally.sums(breakdown), [](const LossSum& sum) {
    return Json::object({{"name", textOrNull(sum.name)},
                         {"evictions", sum.evictions},
                         {"holds", sum.holds},
                         {"core_hours_lost", sum.coreHours},
                         {"gpu_hours_lost", sum.gpuHours}});
  });
}

page::SheetCell countCell(std::size_t count) { return static_cast<double>(count); }

}  // namespace

std::vector<LossTable> tablesOf(const LossTally& tally, std::string_view by) {
  std::vector<LossTable> tables;
  for (const Breakdown& breakdown : kBreakdowns) {
    if (!by.empty() && by != breakdown.name) continue;
    LossTable one{breakdown.name, tally.sums(breakdown)};
    if (one.sums.empty() || (by.empty() && one.sums.front().name.empty())) continue;
    if (by.empty() && one.sums.size() > kMostSumsShown) one.leftOut = one.sums.size() - kMostSumsShown;
    one.sums.resize(one.sums.size() - one.leftOut);
    one.rows = {{std::string(breakdown.name), "evictions", "holds", "core-hours", "GPU-hours"}};
    for (const LossSum& sum : one.sums) {
      one.rows.push_back({sum.name.empty() ? "(none, or not known)" : sum.name, cat(sum.evictions),
                          cat(sum.holds), formatHours(sum.coreHours), formatHours(sum.gpuHours)});
    }
    for (std::vector<std::string>& row : one.rows) {
      if (tally.total().gpuHours == 0) row.pop_back();
    }
    tables.push_back(std::move(one));
  }
  return tables;
}

std::string renderTally(const LossTally& tally, std::string_view by, Palette palette) {
  std::string text = palette(Colour::Bold, tally.headline()) + '\n';
  const double total = tally.total().coreHours;
  for (auto& [breakdown, sums, leftOut, rows] : tablesOf(tally, by)) {
    rows[0][0].insert(0, "By ");
    for (std::size_t i = 1; i < rows.size(); ++i) {
      rows[i][0].insert(0, "  ");
      rows[i].push_back(total > 0 ? bar(sums[i - 1].coreHours, total, kBarWidth) : "");
    }
    text += '\n' + table(rows, tally.total().gpuHours > 0 ? "lrrrrl" : "lrrrl");
    if (leftOut > 0) text += cat("  and ", leftOut, " more; --by ", breakdown, " lists all\n");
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
  if (const Breakdown* breakdown = firstWith(kBreakdowns, &Breakdown::name, by)) {
    addHeadings({by, "evictions", "holds", "core_hours_lost", "gpu_hours_lost"});
    for (const LossSum& sum : tally.sums(*breakdown))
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
