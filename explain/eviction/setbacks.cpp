#include "explain/eviction/judging.h"

#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "explain/eviction/citation.h"

namespace condor_policy::eviction {
namespace {

// One failure is logged by the starter, the shadow and the schedd within this time.
constexpr std::int64_t kSameFailureSeconds = 30;

hold::Diagnosis diagnosisOf(const JobHistory& history, const RunVerdict& verdict, bool hadStarted,
                            const history::ResourceUse& use) {
  hold::HoldRecord record{verdict.reason, verdict.code, verdict.subcode, hadStarted, use,
                          history.ad,     verdict.knob};
  if (verdict.settings.size() == 1) record.clause = verdict.settings.front().clause;
  // Removals and evictions by a policy have other codes than its holds, or none.
  const bool isUndefined = history::isOfUndefinedPolicy(verdict.code);
  if (verdict.cause() == StopCause::JobPolicy && !isUndefined && !verdict.knob.starts_with("allowed_"))
    record.code = code::kJobPolicy;
  if (verdict.cause() == StopCause::SystemPolicy && !isUndefined) record.code = code::kSystemPolicy;
  return hold::diagnose(std::move(record));
}

// With ON_EXIT_OR_EVICT, the listed files are sent at an eviction too, before the program has written them.
void blameTransferOnEviction(const JobHistory& history, RunVerdict& verdict) {
  hold::Diagnosis& found = *verdict.diagnosis;
  const bool evicted = verdict.ending == Ending::Evicted;
  const bool sendsThen = equalsIgnoreCase(history.adString("WhenToTransferOutput"), "ON_EXIT_OR_EVICT");
  if (found.kind != "missing-output" || !(evicted || sendsThen)) return;
  if (!evicted) {
    found.fix +=
        " With when_to_transfer_output = ON_EXIT_OR_EVICT, an eviction before the file is written does the "
        "same.";
    return;
  }
  found.what =
      cat("its output file ", found.subject, " was not written yet when the eviction sent its output back");
  found.fix =
      "Set when_to_transfer_output = ON_EXIT, or have the program create that file as soon as it starts.";
  found.command = "when_to_transfer_output";
}

class SetbackFinder {
 public:
  SetbackFinder(const LogInquiry& inquiry, JobStory& story)
      : inquiry_(inquiry), story_(story), history_(story.history) {}

  void run() {
    story_.state =
        history_.hasEventLog || history_.rejection != nullptr ? JobState::Waiting : JobState::Unknown;
    history_.inOrder([this](const JobEvent& event) { takeEvent(event); },
                     [this](std::size_t index) { takeRun(index); });
    if (history_.ad == nullptr || history_.ad->isEpoch() || history_.hasEventLog) return;
    if (history_.ad->integer("JobStatus") == history::kIdle) story_.state = JobState::Waiting;
  }

 private:
  void takeRun(std::size_t index) {
    const Run& run = history_.runs[index];
    RunVerdict& verdict = story_.verdicts[index];
    const JobEvent* heldBy = run.find(EventType::Held);
    const bool held = heldBy != nullptr;
    const bool removed = run.has(EventType::Aborted);
    lastUse_ = history_.useOf(run);
    if (held) lastHold_ = heldBy;
    story_.state = held                   ? JobState::Held
                   : removed              ? JobState::Removed
                   : history_.hasEventLog ? JobState::Waiting
                                          : JobState::Unknown;
    if (verdict.ending == Ending::None) story_.state = JobState::Running;
    if (verdict.ending == Ending::Exited) story_.state = JobState::Completed;
    if (verdict.ending != Ending::Evicted && verdict.ending != Ending::Failed && !held && !removed) return;
    const bool byRule = verdict.isByPolicy() || verdict.cause() == StopCause::StartdHold;
    if (held || byRule || verdict.ending == Ending::Failed || verdict.code == code::kTransferOutput) {
      // A run may be lost first, and the job held for that.
      const bool tellsOfHold = !held || verdict.reason == heldBy->reason || heldBy->cutShort;
      verdict.diagnosis = diagnosisOf(history_, tellsOfHold ? verdict : judgeAct(history_, *heldBy),
                                      !run.neverStarted, lastUse_);
      blameTransferOnEviction(history_, verdict);
    }
    story_.setbacks.push_back(
        {.run = index, .time = run.end, .machine = run.machine(), .held = held, .removed = removed});
  }

  void takeEvent(const JobEvent& event) {
    const bool held = event.type == EventType::Held;
    const bool removed = event.type == EventType::Aborted;
    if (event.type == EventType::Released) {
      if (!story_.setbacks.empty() && story_.setbacks.back().held) story_.setbacks.back().release = event;
      if (story_.state == JobState::Held) story_.state = JobState::Waiting;
    }
    if (!held && !removed && event.type != EventType::ShadowException && event.type != EventType::RemoteError)
      return;
    Setback setback{.own = judgeAct(history_, event),
                    .machine = std::string(history::machineOf(event.slot)),
                    .held = held,
                    .removed = removed};
    if (!event.undated) setback.time = event.line.time;
    cite(setback.own, event);
    if (!removed || setback.own.isByPolicy())
      setback.own.diagnosis = diagnosisOf(history_, setback.own, false, lastUse_);
    if (held) lastHold_ = &event;
    if (held || removed) story_.state = held ? JobState::Held : JobState::Removed;
    if (!removed && repeatsLastFailure(event)) {
      if (setback.machine.empty()) setback.machine = story_.setbacks.back().machine;
      story_.setbacks.pop_back();
    }
    story_.setbacks.push_back(std::move(setback));
  }

  bool repeatsLastFailure(const JobEvent& event) const {
    if (story_.setbacks.empty()) return false;
    const Setback& last = story_.setbacks.back();
    if (last.run || last.held || last.removed || !last.time || event.type == EventType::RemoteError)
      return false;
    const bool sameMachine = event.slot.empty() || history::machineOf(event.slot) == last.machine;
    const std::int64_t longest = event.type == EventType::Held ? kSameFailureSeconds : 1;
    return sameMachine && event.code != code::kUserRequest &&
           history::secondsBetween(*last.time, event.line.time) <= longest;
  }

  void cite(RunVerdict& verdict, const JobEvent& event) const {
    if (!verdict.may(StopCause::SystemPolicy) && !verdict.may(StopCause::JobPolicy)) return;
    const RunReplay replay(history_, event, story_.state == JobState::Held ? lastHold_ : nullptr, lastUse_);
    if (verdict.may(StopCause::SystemPolicy) && !verdict.reason.empty())
      citeSystemPolicy(inquiry_.pool, history_, replay, verdict);
    if (verdict.cause() == StopCause::JobPolicy) citeJobPolicy(history_, replay, verdict);
  }

  const LogInquiry& inquiry_;
  JobStory& story_;
  const JobHistory& history_;
  history::ResourceUse lastUse_;
  const JobEvent* lastHold_ = nullptr;
};

}  // namespace

void listSetbacks(const LogInquiry& inquiry, JobStory& story) { SetbackFinder(inquiry, story).run(); }

}  // namespace condor_policy::eviction
