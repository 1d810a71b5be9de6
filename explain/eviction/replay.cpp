#include "explain/eviction/replay.h"

#include <algorithm>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

using classad::Ad;
using classad::AdBuilder;
using classad::Expr;

// For a log with no year. Only differences of times are shown.
constexpr std::int64_t kStandInStart = 1'700'000'000;

std::optional<facts::Attribute> standardAttribute(std::string_view name) {
  return facts::findAttribute(name, CondorVersion());
}

bool isClock(std::string_view name) { return equalsIgnoreCase(name, "CurrentTime"); }

// How long the job had run when the machine or the policy decided.
std::optional<std::int64_t> secondsToDecision(const Run& run) {
  if (const Sign* sign = run.startd.find(SignKind::PreemptTrue)) {
    return history::secondsElapsed(run.startd->start.time, sign->line.time);
  }
  return run.staged && run.end ? history::secondsElapsed(*run.staged, *run.end) : run.seconds();
}

// The ad is of a later moment, so these may have changed.
void forgetUsage(AdBuilder& job) {
  for (const char* name : {"MemoryUsage", "ResidentSetSize", "ImageSize", "DiskUsage", "CpusUsage",
                           "RemoteUserCpu", "RemoteSysCpu", "NumShadowStarts", "NumHolds"})
    job.set(name, Expr::unknown());
}

void setUsage(AdBuilder& job, const history::ResourceUse& use) {
  for (const auto& [name, amount] : {std::pair("MemoryUsage", use.memory.used),
                                     {"RequestMemory", use.memory.requested},
                                     {"MemoryProvisioned", use.memory.allocated},
                                     {"DiskUsage", use.disk.used},
                                     {"RequestDisk", use.disk.requested},
                                     {"DiskProvisioned", use.disk.allocated},
                                     {"RequestCpus", use.cpus.requested},
                                     {"RequestGPUs", use.gpus.requested},
                                     {"ImageSize", use.imageSize},
                                     {"ResidentSetSize", use.residentSetSize}}) {
    if (amount) job.setInteger(name, static_cast<std::int64_t>(*amount));
  }
  if (use.cpus.used) job.setReal("CpusUsage", *use.cpus.used);
}

const Ad* slotDuringRun(const LogInquiry& inquiry, const JobHistory& history, const Run& run) {
  return firstThat(inquiry.slots, [&](const Ad& slot) {
    return classad::evaluateAttribute("Name", slot).toString() == run.slot &&
           history::stringIn(slot, "JobId") == history.job.text();
  });
}

}  // namespace

RunReplay::RunReplay(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     const pool::Daemon* startd)
    : startd_(startd), recordedSlot_(slotDuringRun(inquiry, history, run)), hasAd_(history.ad != nullptr) {
  const bool isLastRun = &run == &history.runs.back();
  started_ = run.start ? run.start->toEpoch().value_or(kStandInStart) : kStandInStart;
  if (isLastRun) started_ = history.adInteger("JobCurrentStartDate").value_or(started_);
  const std::optional<std::int64_t> elapsed = secondsToDecision(run);
  if (elapsed) now_ = started_ + *elapsed;

  AdBuilder job(run.ad != nullptr ? run.ad->ad : hasAd_ ? history.ad->ad : Ad());
  if (!isLastRun && run.ad == nullptr) forgetUsage(job);
  setUsage(job, run.use);
  job.setInteger("JobStatus", history::kRunning).setString("JobState", "Running");
  for (const char* name : {"EnteredCurrentStatus", "JobCurrentStartDate", "JobCurrentStartExecutingDate"}) {
    job.setInteger(name, started_);
  }
  if (history.submission() != nullptr) job.setInteger("NumJobStarts", &run - history.runs.data() + 1);
  if (history.adHas("RemoteWallClockTime")) {
    std::int64_t earlier = 0;  // a run is added only once it has ended
    for (const Run* other = history.runs.data(); other != &run; ++other)
      earlier += other->seconds().value_or(0);
    job.setInteger("RemoteWallClockTime", earlier);
  }

  AdBuilder slot(recordedSlot_ != nullptr ? *recordedSlot_ : Ad());
  slot.setString("State", "Claimed").setString("Activity", "Busy");
  slot.setInteger("JobStart", started_).setInteger("EnteredCurrentActivity", started_);
  if (elapsed) slot.setInteger("TotalJobRunTime", *elapsed);
  if (!run.slot.empty()) slot.setString("Name", run.slot).setString("Machine", run.machine());
  const history::ResourceUse use = history.useOf(run);
  for (const auto& [name, amount] : {std::pair("Cpus", use.cpus.allocated),
                                     {"GPUs", use.gpus.allocated},
                                     {"Memory", use.memory.allocated},
                                     {"Disk", use.disk.allocated}}) {
    if (amount) slot.setInteger(name, static_cast<std::int64_t>(*amount));
  }
  // The machine publishes it only while a backfill slot is in the way, which no log records.
  slot.set("ResourceConflict", Expr::unknown());
  for (const JobEvent& event : run.events) {
    if (!run.start || !elapsed) continue;
    const std::int64_t at = history::secondsElapsed(*run.start, event.line.time);
    // A suspended job is woken only to be evicted.
    const bool woken = event.type == EventType::Unsuspended && at < *elapsed - 2;
    if (event.type != EventType::Suspended && !woken) continue;
    slot.setString("Activity", woken ? "Busy" : "Suspended")
        .setInteger("EnteredCurrentActivity", started_ + at);
    job.setString("JobState", woken ? "Running" : "Suspended");
  }
  job_ = job.build();
  slot_ = slot.build();
}

RunReplay::RunReplay(const JobHistory& history, const JobEvent& act, const JobEvent* hold,
                     const history::ResourceUse& use)
    : startd_(nullptr),
      hasAd_(history.ad != nullptr),
      now_(act.undated ? std::nullopt : act.line.time.plus(-history.zone()).toEpoch()) {
  AdBuilder job(hasAd_ ? history.ad->ad : Ad());
  if (history.lastTime() != act.line.time) forgetUsage(job);
  setUsage(job, use);
  job.setInteger("JobStatus", hold != nullptr ? history::kHeld : history::kIdle)
      .set("EnteredCurrentStatus", Expr::unknown());
  if (hold == nullptr) job.remove("HoldReason").remove("HoldReasonCode").remove("HoldReasonSubCode");
  if (hold != nullptr)
    job.setString("HoldReason", hold->reason)
        .setInteger("HoldReasonCode", hold->code)
        .setInteger("HoldReasonSubCode", hold->subcode);
  if (hold != nullptr && !hold->undated && now_)
    job.setInteger("EnteredCurrentStatus", *now_ - history::secondsElapsed(hold->line.time, act.line.time));
  job_ = job.build();
}

Ad RunReplay::jobFor(const Expr& expr) const {
  AdBuilder job(job_);
  for (const std::string& name : classad::referencedNames(expr)) {
    if (!hasAd_ && !job_.has(name) && !isClock(name)) job.set(name, Expr::unknown());
  }
  return job.build();
}

Ad RunReplay::slotFor(const Expr& expr, const Ad& job) const {
  Ad slot = slot_;
  std::vector<Expr> pending = classad::references(expr);
  while (!pending.empty()) {
    const Expr reference = pending.back();
    pending.pop_back();
    const std::string_view name = reference.name();
    if (reference.scope() == classad::Scope::Target || slot.has(name) || isClock(name)) continue;
    if (startd_ != nullptr && startd_->knob("STARTD_ATTRS").lists(name) && startd_->knob(name).isSet()) {
      slot = slot.with(name, startd_->knob(name).expr());
      addAll(pending, classad::references(slot.find(name)));
      continue;
    }
    if (recordedSlot_ != nullptr || (reference.scope() == classad::Scope::Bare && job.has(name))) continue;
    const std::optional<facts::Attribute> standard = standardAttribute(name);
    const bool scripted = startd_ != nullptr && startd_->knob("STARTD_CRON_JOBLIST").isSet();
    if (reference.scope() == classad::Scope::My ||
        (standard ? standard->isOn(facts::Carrier::Slot) : scripted)) {
      slot = slot.with(name, Expr::unknown());
    }
  }
  return slot;
}

// Logs give whole seconds, so a limit may have been passed a moment later than they suggest.
classad::Trace RunReplay::traceAtEnd(const Expr& expr, const Ad& my, const Ad* target) const {
  classad::Trace trace = classad::trace(expr, my, target, {.now = now_});
  if (!now_ || !trace.value().isFalse()) return trace;
  classad::Trace later = classad::trace(expr, my, target, {.now = *now_ + 1});
  return later.value().isTrue() ? later : trace;
}

classad::Trace RunReplay::onSlot(const Expr& expr, const Ad* otherJob) const {
  const Ad job = otherJob != nullptr ? *otherJob : jobFor(expr);
  return traceAtEnd(expr, slotFor(expr, job), &job);
}

classad::Trace RunReplay::onJob(const Expr& expr) const { return traceAtEnd(expr, jobFor(expr), nullptr); }

classad::Trace RunReplay::onMatch(const Expr& expr, const history::PreemptionFigures& contest,
                                  const Ad* rival) const {
  AdBuilder job(rival != nullptr ? *rival : Ad());
  for (const std::string& name : classad::referencedNames(expr)) {
    const std::optional<facts::Attribute> standard = standardAttribute(name);
    if (!isClock(name) && (rival == nullptr || (standard && standard->addedByNegotiator))) {
      job.set(name, Expr::unknown());
    }
  }
  const Ad target =
      job.setReal("SubmitterUserPrio", contest.priority).setReal("SubmittorPrio", contest.priority).build();
  return traceAtEnd(expr,
                    slotFor(expr, Ad()).with("RemoteUserPrio", classad::Value::real(contest.victimPriority)),
                    &target);
}

std::string RunReplay::describeInputs(const classad::Trace& trace) const {
  std::vector<std::string> parts;
  for (const classad::Input& input : classad::inputsOf(trace, 0)) {
    if (input.value.isUnknown() || isClock(input.name)) continue;
    const std::optional<facts::Attribute> standard = standardAttribute(input.name);
    const std::optional<std::int64_t> number = input.value.toInteger();
    if (!input.side) {
      parts.push_back(cat(input.name, " was not defined"));
    } else if (standard && standard->unit == facts::Unit::Timestamp && number && now_) {
      parts.push_back(
          cat(input.name, " was about ", formatDuration(std::max<std::int64_t>(*now_ - *number, 0)), " ago"));
    } else {
      parts.push_back(cat(input.name, " was ", history::withoutSecrets(classad::unparse(input.value))));
    }
  }
  return parts.empty() ? "" : ": " + listInWords(parts, "and", 6);
}

std::optional<Ad> rivalAd(const LogInquiry& inquiry, const RunVerdict& verdict) {
  if (!verdict.byJob) return std::nullopt;
  // Another submit host may have a job of that id.
  const auto isRival = [&verdict](const Ad& ad) {
    const std::string owner = history::stringIn(ad, "Owner");
    const std::string account = classad::evaluateAttribute("AccountingGroup", ad).toString().value_or(owner);
    const std::string_view name = textBefore(verdict.by, "@");
    return classad::evaluateAttribute("ClusterId", ad).toInteger() == verdict.byJob->cluster &&
           classad::evaluateAttribute("ProcId", ad).toInteger() == verdict.byJob->proc &&
           (name == owner || name == account || name == "DedicatedScheduler");
  };
  if (const Ad* given = firstThat(inquiry.jobs, isRival)) return *given;
  const history::JobAd* logged = valueAt(inquiry.logs.rivals, *verdict.byJob);
  return logged != nullptr && isRival(logged->ad) ? std::optional(logged->ad) : std::nullopt;
}

}  // namespace condor_policy::eviction
