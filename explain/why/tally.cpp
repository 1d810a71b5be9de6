#include "explain/why/tally.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::why {
namespace {

void addTo(LossSum& sum, const Loss& loss) {
  sum.evictions += loss.evictions;
  sum.holds += loss.holds;
  sum.coreHours += loss.work.coreHours;
  sum.gpuHours += loss.work.gpuHours;
}

// "physics" of "physics.alice".
std::string groupOf(const history::JobHistory& job) {
  if (job.adHas("AcctGroup")) return job.adString("AcctGroup");
  const std::string account = job.adString("AccountingGroup");
  const std::string_view name = textBefore(account, "@");
  return std::string(name.substr(0, hasText(name, ".") ? name.rfind('.') : 0));
}

// The other settings that a verdict cites only allowed it.
std::string lineOf(const eviction::RunVerdict& verdict) {
  const auto decided = [&](const eviction::CitedSetting& setting) {
    return equalsIgnoreCase(setting.knob, verdict.knob) ||
           (verdict.byDefrag && setting.knob.starts_with("DEFRAG_"));
  };
  const eviction::CitedSetting* setting = firstThat(verdict.settings, decided);
  if (setting == nullptr || setting->host.empty()) return {};
  return cat(setting->place(), ' ', setting->knob);
}

Loss lossOfJob(const history::JobHistory& history) {
  Loss loss{.job = history.job,
            .submitHost = history.submitHost(),
            .user = history.owner(),
            .group = groupOf(history)};
  for (const char* name : {"EnteredCurrentStatus", "JobCurrentStartDate"}) {
    if (history.ad != nullptr && history.timeIn(*history.ad, name))
      loss.time = history.timeIn(*history.ad, name);
  }
  return loss;
}

// Without the job's log, its ad still counts the earlier holds by their codes.
std::vector<Loss> countedHolds(const eviction::JobStory& story, const Loss& base) {
  std::vector<Loss> losses;
  if (story.history.ad == nullptr || story.history.hasEventLog) return losses;
  const classad::Ad counts = story.history.ad->record("NumHoldsByReason");
  for (const std::string_view name : counts.names()) {
    const int code = history::codeNamed(name);
    const auto isIt = [&](const eviction::Setback& setback) {
      return setback.held && story.verdictOf(setback).code == code;
    };
    const double more = history::numberIn(counts, name).value_or(0) -
                        static_cast<double>(std::ranges::count_if(story.setbacks, isIt));
    if (more < 1 || history::isPartOfSubmitting(code)) continue;
    const eviction::Causes causes = eviction::causesOfCode(code);
    Loss& loss = losses.emplace_back(base);
    loss.cause = causes.size() == 1 ? std::string(eviction::causeName(causes[0]))
                                    : hold::diagnose({.code = code}).kind;
    loss.holds = static_cast<std::size_t>(more);
  }
  return losses;
}

}  // namespace

std::optional<history::LogTime> parseMoment(std::string_view text, std::int64_t now, bool isEnd) {
  for (const auto& [letter, seconds] : {std::pair('m', 60), {'h', 3600}, {'d', 86400}, {'w', 7 * 86400}}) {
    const std::optional<std::int64_t> count =
        text.ends_with(letter) ? parseInteger(text.substr(0, text.size() - 1)) : std::nullopt;
    if (count >= 0 && count < 1'000'000) return history::LogTime::fromEpoch(now - *count * seconds);
  }
  const std::vector<std::string_view> parts = splitAny(text, "-T :");
  if ((parts.size() != 3 && parts.size() != 5 && parts.size() != 6) || parts[0].size() != 4)
    return std::nullopt;
  std::array<int, 6> fields = {0, 0, 0, isEnd ? 23 : 0, isEnd ? 59 : 0, isEnd ? 59 : 0};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if ((i > 0 && parts[i].size() > 2) || !std::all_of(parts[i].begin(), parts[i].end(), isDigit))
      return std::nullopt;
    fields.at(i) = static_cast<int>(parseInteger(parts[i]).value_or(0));
  }
  const auto [year, month, day, hour, minute, second] = fields;
  if (!(std::chrono::year(year) / month / day).ok() || year == 0 || hour > 23 || minute > 59 || second > 59)
    return std::nullopt;
  return history::LogTime::of(year, month, day, hour * 3600 + minute * 60 + second);
}

bool LossTally::admits(const Loss& loss) {
  const bool asksTime = filter_.since || filter_.until;
  const bool isDated = loss.time && loss.time->month != 0;
  if (asksTime && isDated) {
    history::LogTime time = *loss.time;
    time.orderInDoubt = false;
    if (time.year == 0) {
      time.year = filter_.now.year;
      if (history::secondsBetween(filter_.now, time) > 86400) --time.year;
    }
    if ((filter_.since && history::secondsBetween(*filter_.since, time) < 0) ||
        (filter_.until && history::secondsBetween(time, *filter_.until) < 0))
      return false;
  }
  const bool hasDomains = hasText(filter_.user, "@") && hasText(loss.user, "@");
  if (!filter_.user.empty() && !loss.user.empty() &&
      (hasDomains ? loss.user != filter_.user : textBefore(loss.user, "@") != textBefore(filter_.user, "@")))
    return false;
  const bool isUndecidable = (asksTime && !isDated) || (!filter_.user.empty() && loss.user.empty());
  if (isUndecidable) ++counts_.undecidable;
  return !isUndecidable;
}

bool LossTally::keep(Loss loss) {
  if (!admits(loss)) return false;
  addTo(total_, loss);
  losses_.push_back(std::move(loss));
  return true;
}

std::vector<std::size_t> LossTally::add(const eviction::JobStory& story) {
  const Loss base = lossOfJob(story.history);
  const std::size_t before = losses_.size();
  std::vector<std::size_t> evictions;
  for (const eviction::Setback& setback : story.setbacks) {
    const eviction::RunVerdict& verdict = story.verdictOf(setback);
    if ((!setback.run && !setback.held) || history::isPartOfSubmitting(verdict.code)) continue;
    Loss loss = base;
    loss.machine = setback.machine;
    loss.cause = eviction::nameSetback(story, setback);
    loss.knob = verdict.knob;
    loss.line = lineOf(verdict);
    if (verdict.mayBePreemption()) loss.preemptor = verdict.by;
    if (setback.time) loss.time = setback.time;
    loss.evictions = story.isEviction(setback) ? 1 : 0;
    loss.holds = setback.held ? 1 : 0;
    if (setback.run) loss.work = story.lostIn(*setback.run);
    if (!keep(std::move(loss)) || !story.isEviction(setback)) continue;
    evictions.push_back(*setback.run);
    if (!verdict.cause()) ++counts_.unsettled;
    if (!losses_.back().work.isKnown) ++counts_.untimed;
  }
  for (Loss& loss : countedHolds(story, base)) keep(std::move(loss));
  for (const std::size_t run : story.runsThatEnded(eviction::Ending::Unclear)) {
    Loss loss = base;
    loss.machine = story.history.runs[run].machine();
    loss.cause = "ending not recorded";
    if (story.history.runs[run].lastTime()) loss.time = story.history.runs[run].lastTime();
    loss.work = story.lostIn(run);
    if (loss.work.seconds > 0 ? keep(std::move(loss)) : admits(loss)) ++counts_.unclear;
  }
  if (!evictions.empty()) ++counts_.evictedJobs;
  if (losses_.size() > before) ++counts_.troubledJobs;
  return evictions;
}

std::vector<LossSum> LossTally::sums(const Breakdown& breakdown) const {
  std::map<std::string_view, LossSum> byName;
  for (const Loss& loss : losses_) addTo(byName[loss.*breakdown.key], loss);
  std::vector<LossSum> rows;
  for (const auto& [name, sum] : byName) rows.emplace_back(sum).name = name;
  const auto weight = [](const LossSum& sum) {
    return std::tuple(!sum.name.empty(), sum.coreHours, sum.evictions + sum.holds);
  };
  std::ranges::stable_sort(rows, std::greater(), weight);
  return rows;
}

std::string LossTally::headline() const {
  const bool isFiltered = filter_.since || filter_.until || !filter_.user.empty();
  if (losses_.empty())
    return cat("These files show no eviction and no hold", isFiltered ? " that fits the options." : ".");
  const auto hours = [](double amount, const char* of) {
    return cat(formatHours(amount), ' ', of, formatHours(amount) == "1" ? "-hour" : "-hours");
  };
  return cat(counted(counts_.troubledJobs, "job"), " had ", counted(total_.evictions, "eviction"), " and ",
             counted(total_.holds, "hold"), ", and lost ", hours(total_.coreHours, "core"),
             total_.gpuHours > 0 ? cat(" and ", hours(total_.gpuHours, "GPU")) : "", ".");
}

std::vector<std::string> LossTally::reservations() const {
  std::vector<std::string> sentences;
  if (counts_.unsettled > 0)
    sentences.push_back(cat("These files do not settle the cause of ", counted(counts_.unsettled, "eviction"),
                            ". Ask about one job to see which logs would."));
  if (counts_.untimed > 0)
    sentences.push_back(
        cat("The hours leave out ", counted(counts_.untimed, "run"), " whose start or end is not logged."));
  if (counts_.unclear > 0)
    sentences.push_back(cat("Not counted as evictions: ", counted(counts_.unclear, "run"),
                            " whose end these files do not explain."));
  if (counts_.undecidable > 0)
    sentences.push_back(
        cat("Left out: ", counted(counts_.undecidable, "record"), " for which these files give no ",
            filter_.user.empty() ? "date."
                                 : "owner or no date. An event log names no owner, but the jobs' ads do."));
  return sentences;
}

std::string formatHours(double hours) {
  return hours > 0 && hours < 0.005
             ? "<0.01"
             : formatNumber(hours < 100 ? std::round(hours * 100) / 100 : std::round(hours));
}

}  // namespace condor_policy::why
