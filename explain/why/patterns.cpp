#include "explain/why/patterns.h"

#include <algorithm>
#include <map>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/advice.h"

namespace condor_policy::why {
namespace {

using eviction::JobStory;
using eviction::Setback;
using eviction::StopCause;

// Two of a kind may be chance.
constexpr std::size_t kFewestForAPattern = 3;

bool wasAsked(const eviction::RunVerdict& verdict) {
  const std::optional<StopCause> cause = verdict.cause();
  return cause == StopCause::UserHold || cause == StopCause::UserRemove || cause == StopCause::UserVacate ||
         cause == StopCause::CondorNow;
}

// The setbacks that nobody asked for.
using Mishaps = std::vector<const Setback*>;

Mishaps mishapsOf(const JobStory& story) {
  Mishaps mishaps;
  for (const Setback& setback : story.setbacks) {
    if (!wasAsked(story.verdictOf(setback)) && (setback.run || !setback.removed)) mishaps.push_back(&setback);
  }
  return mishaps;
}

std::string kindOfDiagnosis(const JobStory& story, const Setback& setback) {
  const std::optional<hold::Diagnosis>& found = story.verdictOf(setback).diagnosis;
  return found ? found->kind : "";
}

std::optional<RunPattern> findHoldLoop(const JobStory& story, const Mishaps& mishaps) {
  const Setback* const* last = lastThat(mishaps, &Setback::held);
  if (last == nullptr) return std::nullopt;
  std::size_t holds = 0;
  std::string release;
  for (const Setback* one : mishaps) {
    if (!one->held || kindOfDiagnosis(story, *one) != kindOfDiagnosis(story, **last)) continue;
    ++holds;
    if (one->release) release = one->release->reason;
  }
  if (const history::JobAd* ad = story.history.ad; ad != nullptr && !story.history.hasEventLog) {
    const std::string_view name = history::nameOfCode(story.verdictOf(**last).code);
    holds = std::max(holds, static_cast<std::size_t>(std::max(
                                history::numberIn(ad->record("NumHoldsByReason"), name).value_or(0), 0.0)));
    if (release.empty())
      release = ad->string(ad->has("ReleaseReason") ? "ReleaseReason" : "LastReleaseReason");
  }
  if (holds < kFewestForAPattern) return std::nullopt;
  const bool byJob = hasText(release, "PeriodicRelease");
  const bool bySystem = hasText(release, "SYSTEM_PERIODIC_RELEASE");
  return RunPattern{"hold-loop",
                    cat("It was held ", holds, " times for this kind of reason, and ",
                        byJob      ? "its own periodic_release"
                        : bySystem ? "the submit host's SYSTEM_PERIODIC_RELEASE"
                                   : "each release only",
                        " let it try again."),
                    cat("A release changes nothing: put the cause right first",
                        byJob ? ", and bound periodic_release with NumHolds < 3." : ".")};
}

std::optional<RunPattern> findMemoryPattern(const JobStory& story, const Mishaps& mishaps) {
  std::vector<std::string> limits;
  std::size_t runs = 0;
  double highest = 0;
  for (const Setback* one : mishaps) {
    if (!one->run) continue;
    const eviction::RunVerdict& verdict = story.verdictOf(*one);
    const history::ResourceUse::Amounts memory = story.history.useOf(story.history.runs[*one->run]).memory;
    const bool mayBeForMemory = verdict.may(StopCause::StartdPreempt) || verdict.may(StopCause::StartdHold) ||
                                verdict.may(StopCause::SystemPolicy);
    const bool wasFull = mayBeForMemory && memory.allocated > 0 && memory.used >= *memory.allocated * 0.95;
    if (kindOfDiagnosis(story, *one) != "memory-limit" && !wasFull) continue;
    ++runs;
    highest = std::max({highest, memory.used.value_or(0), memory.allocated.value_or(0)});
    const std::string limit = kindOfDiagnosis(story, *one) == "memory-limit"
                                  ? verdict.diagnosis->subject
                                  : hold::formatMegabytes(*memory.allocated);
    if (!limit.empty() && (limits.empty() || limits.back() != limit)) limits.push_back(limit);
  }
  if (runs < 2) return std::nullopt;
  const std::optional<hold::Diagnosis>& last = story.verdictOf(*mishaps.back()).diagnosis;
  const bool isAdvised = (last && last->command == "request_memory") || highest == 0;
  return RunPattern{
      "memory-limit",
      cat(runs, " of its runs ended at the memory limit",
          limits.empty() ? "" : cat(" (", listInWords(limits, "and then", 4), ")"), "."),
      isAdvised ? "If no request is ever enough, look for a leak in the program."
                : cat("Ask for more: try request_memory = ", hold::formatMegabytes(highest * 2), ".")};
}

std::optional<RunPattern> findSameDuration(const JobStory& story, const Mishaps& mishaps) {
  std::vector<std::int64_t> lengths;
  for (const Setback* one : mishaps) {
    if (!one->run || !story.isEviction(*one) || kindOfDiagnosis(story, *one).ends_with("-limit")) continue;
    const history::Run& run = story.history.runs[*one->run];
    // A lost run ends when the lease does, which is always the same time later.
    const history::JobEvent* lost = story.verdictOf(*one).cause() == StopCause::LostContact
                                        ? run.find(history::EventType::Disconnected)
                                        : nullptr;
    if (run.seconds())
      lengths.push_back(lost != nullptr ? history::secondsElapsed(*run.start, lost->line.time)
                                        : *run.seconds());
  }
  if (lengths.size() < kFewestForAPattern) return std::nullopt;
  std::ranges::sort(lengths);
  const std::int64_t usual = lengths[lengths.size() / 2];
  // Policies are checked only every few minutes.
  const std::int64_t slack = std::clamp<std::int64_t>(usual / 10, 0, 600);
  const auto alike = static_cast<std::size_t>(
      std::ranges::count_if(lengths, [&](std::int64_t length) { return std::abs(length - usual) <= slack; }));
  if (usual < 60 || alike < kFewestForAPattern || alike * 4 < lengths.size() * 3) return std::nullopt;
  return RunPattern{"same-duration",
                    cat(alike, " of its runs were stopped after about ", formatDuration(usual),
                        ", which points to a limit on run time."),
                    "Make the job shorter than that, have it save its progress before then "
                    "(checkpoint_exit_code), or ask the administrator how to get more time."};
}

std::optional<RunPattern> findSamePlace(const JobStory& story, const Mishaps& mishaps) {
  std::map<std::string, std::size_t> machines;
  std::map<std::string, std::size_t> sites;
  std::size_t placed = 0;
  for (const Setback* one : mishaps) {
    const eviction::RunVerdict& verdict = story.verdictOf(*one);
    const bool isTheJobs =
        verdict.diagnosis && !verdict.diagnosis->mayBeTheMachine && verdict.diagnosis->kind != "startd-hold";
    if (one->machine.empty() || isTheJobs || verdict.cause() == StopCause::ScheddShutdown) continue;
    ++placed;
    ++machines[one->machine];
    const history::Run* run = one->run ? &story.history.runs[*one->run] : nullptr;
    if (run != nullptr && !run->pilot.site.empty()) {
      ++sites[run->pilot.site];
    } else if (verdict.pilotEnd != eviction::PilotEnd::None && !isDigit(one->machine[0]) &&
               hasText(one->machine, ".")) {
      ++sites[one->machine.substr(one->machine.find('.'))];  // the domain, with its dot, stands for the site
    }
  }
  const auto commonest = [placed](const std::map<std::string, std::size_t>& counts) {
    return firstThat(counts, [&](const auto& entry) {
      return entry.second >= kFewestForAPattern && entry.second * 4 >= placed * 3;
    });
  };
  const auto howOften = [placed](std::size_t count) {
    return count == placed ? cat("All ", count) : cat(count, " of ", placed);
  };
  if (const auto* machine = commonest(machines)) {
    const std::string command = eviction::requirementsAvoiding(machine->first);
    return RunPattern{"same-machine",
                      cat(howOften(machine->second), " of its interruptions were on ", machine->first, "."),
                      command.empty() ? "Tell the administrator about that machine."
                                      : cat("If the pool has other machines for it, submit with: ", command)};
  }
  const auto* site = commonest(sites);
  if (site == nullptr) return std::nullopt;
  const auto& [name, count] = *site;
  const bool isDomain = name.starts_with('.');
  const std::string what = cat(howOften(count), " of its interruptions were ",
                               isDomain ? "in the domain " + name.substr(1) : "at the site " + name, ".");
  if (!history::isPlainName(name))
    return RunPattern{"same-site", what, "Tell the administrator about that site."};
  return RunPattern{"same-site", what,
                    isDomain ? cat("To avoid that site, submit with: requirements = !regexp(\"", name,
                                   "$\", Machine, \"i\")")
                             : cat("To avoid it, submit with: requirements = GLIDEIN_Site =!= \"", name,
                                   "\" && GLIDEIN_ResourceName =!= \"", name, '"')};
}

}  // namespace

std::vector<RunPattern> findPatterns(const JobStory& story) {
  const Mishaps mishaps = mishapsOf(story);
  std::vector<RunPattern> patterns;
  for (const auto find : {findHoldLoop, findMemoryPattern, findSameDuration, findSamePlace}) {
    if (std::optional<RunPattern> pattern = find(story, mishaps)) patterns.push_back(*std::move(pattern));
  }
  return patterns;
}

}  // namespace condor_policy::why
