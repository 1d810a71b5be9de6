#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <span>
#include <utility>

#include "engine/source/text.h"
#include "explain/cycle/report.h"

namespace condor_policy::cycle {
namespace {

using TableCells = std::vector<std::string>;

constexpr double kWidestBar = 32;
// Of the submitters that wait for one reason, and of the jobs of each.
constexpr std::size_t kMostNames = 6;

std::string rounded(double number) { return formatNumber(std::round(number * 100) / 100); }

// Drops the domain that all submitters share.
std::string commonDomain(const std::vector<SubmitterTally>& submitters) {
  std::string domain;
  for (const SubmitterTally& submitter : submitters) {
    const std::size_t at = submitter.name.rfind('@');
    if (at == std::string::npos || submitter.name.starts_with("DedicatedScheduler@")) continue;
    if (!domain.empty() && submitter.name.substr(at) != domain) return "";
    domain = submitter.name.substr(at);
  }
  return domain;
}

std::string_view kindInWords(negotiator::MatchKind kind) {
  if (kind == negotiator::MatchKind::Idle) return "idle slot";
  return kind == negotiator::MatchKind::RankPreemption ? "rank preemption" : "priority preemption";
}

std::string describeTimes(const startd::EvictionTimes& times) {
  if (times.cannotTell) return "at a time that the input does not settle";
  const auto when = [](std::int64_t seconds) {
    return seconds <= 0 ? "at once" : "after " + formatDuration(seconds);
  };
  if (!times.graceful) return cat("killed ", when(times.killAfter), ", with no signal");
  return cat("signalled ", when(times.signalAfter), ", killed ", when(times.killAfter));
}

// One cell is `scale` cores. A part that is not empty gets at least one.
std::string loadBar(const MachineLoad& machine, double scale) {
  const auto cells = [scale](double cores) {
    return cores > 0 ? static_cast<std::size_t>(std::clamp(std::round(cores / scale), 1.0, kWidestBar)) : 0;
  };
  std::string text(cells(machine.busyCores - machine.newCores), '=');
  text.append(cells(machine.newCores), '#');
  text.resize(std::max(text.size(), cells(machine.cores)), '.');
  return text;
}

class TextReport {
 public:
  TextReport(const Summary& summary, std::size_t mostRows, Palette palette)
      : summary_(summary),
        mostRows_(mostRows),
        palette_(palette),
        domain_(commonDomain(summary.submitters)) {}

  std::string text() const {
    return palette_(Colour::Bold, wrap(verdict())) + matches() + leftovers() + evictions() + idleJobs() +
           machines() + submitters() + groups() + assumptions();
  }

 private:
  std::string user(const std::string& submitter) const {
    return submitter.ends_with(domain_) ? submitter.substr(0, submitter.size() - domain_.size()) : submitter;
  }

  std::string heading(std::string_view title) const { return cat('\n', palette_(Colour::Bold, title), '\n'); }

  template <typename Item>
  std::span<const Item> shownOf(const std::vector<Item>& items) const {
    return {items.data(), std::min(items.size(), mostRows_)};
  }

  std::string rest(std::size_t rows) const {
    return rows > mostRows_ ? cat("  ... and ", rows - mostRows_, " more; --all lists them\n") : "";
  }

  // A first column named "cycle" is left out if there was only one.
  template <typename Item, typename MakeRow>
  std::string section(std::string_view title, TableCells columns, std::string_view alignment,
                      const std::vector<Item>& items, MakeRow makeRow) const {
    if (items.empty()) return "";
    const bool dropsCycle = summary_.cycles == 1 && columns.front() == "cycle";
    std::vector<TableCells> rows{std::move(columns)};
    for (const Item& item : shownOf(items)) rows.push_back(makeRow(item));
    if (dropsCycle) {
      for (TableCells& row : rows) row.erase(row.begin());
      alignment.remove_prefix(1);
    }
    return heading(title) + table(rows, alignment, "  ") + rest(items.size());
  }

  std::string verdict() const {
    const std::size_t waiting = summary_.waitingJobs;
    const std::size_t started = summary_.startedJobs;
    if (waiting == 0) return "No job is waiting for a slot, so a cycle changes nothing.";
    std::string sentence = cat("In ", counted(summary_.cycles, "cycle"), ", ");
    if (waiting == 1) {
      sentence += started == 1 ? "the idle job starts" : "the idle job does not start";
    } else {
      sentence += started == waiting ? cat(waiting == 2 ? "both" : cat("all ", waiting), " idle jobs start")
                  : started == 0
                      ? cat("none of the ", waiting, " idle jobs starts")
                      : cat(started, " of ", waiting, " idle jobs ", started == 1 ? "starts" : "start");
    }
    const auto used =
        std::ranges::count_if(summary_.machines, [](const MachineLoad& load) { return load.newJobs > 0; });
    if (started > 1 && summary_.machines.size() > 1)
      sentence += cat(", on ", used, " of ", summary_.machines.size(), " machines");
    std::size_t evicted = 0;
    for (const SubmitterTally& submitter : summary_.submitters) evicted += submitter.evicted;
    sentence += evicted == 0 ? ". No job is evicted."
                             : cat(". ", counted(evicted, "job is", "jobs are"), " evicted.");
    return summary_.onlyJob ? cat(sentence, " The lists show job ", *summary_.onlyJob, " only.") : sentence;
  }

  std::string matches() const {
    std::string text =
        section("Matches, in the order made", {"cycle", "job", "submitter", "slot", "kind"}, "r",
                summary_.matches, [this](const MatchRow& row) -> TableCells {
                  const negotiator::Match& match = row.match;
                  return {cat(match.cycle), row.job, user(match.submitter), match.slot,
                          cat(kindInWords(match.kind),
                              match.merges() ? " of " + counted(match.victims.size(), "dynamic slot") : "",
                              match.tie ? " (tie)" : "", match.uncertain ? " (uncertain)" : "")};
                });
    if (std::ranges::any_of(shownOf(summary_.matches), [](const MatchRow& row) { return row.match.tie; }))
      text += "  tie: another slot is just as good, and the real negotiator may take either\n";
    std::set<std::string> doubts;
    for (const MatchRow& row : shownOf(summary_.matches)) {
      if (row.match.uncertain) doubts.insert(row.match.doubt);
    }
    for (const std::string& doubt : doubts)
      text += wrap(cat(doubt, " reads a value that the input does not give"), "  uncertain: ");
    return text;
  }

  std::string leftovers() const {
    const auto starts = allThat(summary_.starts, [](const StartRow& row) { return row.start.fromLeftovers; });
    return section("Started by the schedd, on what those matches left of partitionable slots",
                   {"cycle", "job", "slot"}, "r", starts, [](const StartRow& row) -> TableCells {
                     return {cat(row.start.cycle), row.job, row.start.slot};
                   });
  }

  std::string evictions() const {
    return section("Evictions", {"cycle", "job", "submitter", "slot", "for job", "when"}, "r",
                   summary_.evictions, [this](const EvictionRow& row) -> TableCells {
                     return {cat(row.cycle), row.job.empty() ? "?" : row.job, user(row.submitter), row.slot,
                             row.by,         describeTimes(row.times)};
                   });
  }

  std::string jobsOf(const IdleGroup& group) const {
    const std::size_t most = mostRows_ == SIZE_MAX ? SIZE_MAX : kMostNames;
    std::string text;
    std::size_t shown = 0;
    for (const auto& [submitter, jobs] : group.jobsBySubmitter) {
      if (shown++ == most) {
        return cat(text, "    ... and ", counted(group.jobsBySubmitter.size() - most, "more submitter"),
                   '\n');
      }
      text += wrap(cat(user(submitter), ": ", listInWords(jobs, "and", most)), "    ");
    }
    return text;
  }

  std::string idleJobs() const {
    if (summary_.idle.empty()) return "";
    std::string text = heading("Left idle");
    for (const IdleGroup& group : shownOf(summary_.idle))
      text += wrap(group.why, cat("  ", counted(group.count, "job"), ": ")) + jobsOf(group);
    return text + rest(summary_.idle.size());
  }

  // If there are too many to show, those that got the most jobs come first.
  std::string machines() const {
    std::vector<MachineLoad> loads = summary_.machines;
    if (loads.size() > mostRows_) std::ranges::stable_sort(loads, std::greater(), &MachineLoad::newJobs);
    double scale = 1;
    for (const MachineLoad& load : shownOf(loads)) scale = std::max(scale, load.cores / kWidestBar);
    return section("Machines afterwards", {"machine", "jobs", "new", "cores", "= busy before, # new, . free"},
                   "lrrr", loads, [scale](const MachineLoad& load) -> TableCells {
                     return {load.name, cat(load.jobs), cat(load.newJobs),
                             cat(rounded(load.busyCores), '/', rounded(load.cores)), loadBar(load, scale)};
                   });
  }

  std::string submitters() const {
    if (summary_.submitters.size() < 2) return "";
    return section("Submitters, best priority first",
                   {"submitter", "priority", "ran before", "started", "evicted", "idle"}, "lrrrrr",
                   summary_.submitters, [this](const SubmitterTally& tally) -> TableCells {
                     return {user(tally.name),   rounded(tally.priority), cat(tally.running),
                             cat(tally.started), cat(tally.evicted),      cat(tally.idle)};
                   });
  }

  std::string groups() const {
    return section(
        "Groups in the last cycle, in slot weight",
        {"group", "quota", "demand", "allocated", "limit", "in use"}, "lrrrrr", summary_.groups,
        [](const negotiator::GroupStanding& group) -> TableCells {
          return {group.name,           rounded(group.quota), rounded(group.demand), rounded(group.allocated),
                  rounded(group.limit), rounded(group.usage)};
        });
  }

  std::string assumptions() const {
    std::string text = cat("\nAs HTCondor ", summary_.version.text(), " would do it",
                           summary_.assumptions.empty() ? ".\n" : ", assuming that\n");
    for (const std::string& assumption : summary_.assumptions) text += wrap(assumption, "  - ");
    return text;
  }

  const Summary& summary_;
  std::size_t mostRows_;
  Palette palette_;
  std::string domain_;
};

}  // namespace

std::string renderText(const Summary& summary, std::size_t mostRows, Palette palette) {
  return TextReport(summary, mostRows, palette).text();
}

}  // namespace condor_policy::cycle
