#include "engine/schedd/job_state.h"

#include <array>
#include <optional>
#include <string_view>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/job_start.h"

namespace condor_policy::schedd {
namespace {

// What only a running job can tell.
constexpr std::array<classad::Name, 13> kMeasured = {
    "ResidentSetSize",  "ProportionalSetSizeKb", "MemoryUsage",        "CpusUsage", "GPUsMemoryUsage",
    "GPUsAverageUsage", "RemoteUserCpu",         "RemoteSysCpu",       "ImageSize", "ImageSize_RAW",
    "DiskUsage",        "DiskUsage_RAW",         "ResidentSetSize_RAW"};
constexpr std::string_view kZeroAtFirst =
    "CommittedSlotTime CommittedSuspensionTime CommittedTime CompletionDate CumulativeSlotTime "
    "CumulativeSuspensionTime CurrentHosts ExitStatus LastSuspensionTime NumCkpts NumJobCompletions "
    "NumJobStarts NumRestarts NumSystemHolds RemoteSysCpu RemoteUserCpu RemoteWallClockTime TotalSuspensions";
constexpr std::string_view kAbsentAtFirst =
    "ExitCode ExitSignal HoldReason HoldReasonCode HoldReasonSubCode LastHoldReason LastHoldReasonCode "
    "LastHoldReasonSubCode NumHolds NumHoldsByReason NumVacates NumVacatesByReason JobRunCount "
    "NumShadowStarts NumJobMatches JobStartDate JobCurrentStartDate JobCurrentStartExecutingDate "
    "JobLastStartDate ShadowBday LastMatchTime LastVacateTime LastRemoteHost LastRemoteWallClockTime "
    "LastJobStatus RemoteHost RemoveReason "
    // The usual notes of a slot, so that most jobs need no changes of their own.
    "MachineAttrCpus0 MachineAttrSlotWeight0 CpusProvisioned MemoryProvisioned DiskProvisioned "
    "GPUsProvisioned";

// Ours, not HTCondor's.
constexpr classad::Name kEarlierWallClock = "_EarlierWallClockTime";

// An attribute of a job that is a copy of one of a slot that it had.
struct SlotNote {
  std::string_view ofSlot;
  // How many matches ago, and the name without that number.
  int age = 0;
  std::string_view stem = {};
};

std::optional<SlotNote> asSlotNote(std::string_view name) {
  constexpr std::string_view kProvisioned = "Provisioned";
  constexpr std::string_view kMachineAttr = "MachineAttr";
  if (!isDigit(name.back())) {
    if (name.size() <= kProvisioned.size() || !endsWithIgnoreCase(name, kProvisioned)) return std::nullopt;
    return SlotNote{name.substr(0, name.size() - kProvisioned.size())};
  }
  const std::string_view stem = name.substr(0, name.size() - 1);
  const int age = name.back() - '0';
  if (startsWithIgnoreCase(stem, "LastMatchName")) return SlotNote{"Name", age, stem};
  if (stem.size() <= kMachineAttr.size() || !startsWithIgnoreCase(stem, kMachineAttr)) return std::nullopt;
  return SlotNote{stem.substr(kMachineAttr.size()), age, stem};
}

void noteSlot(const classad::Ad& job, const classad::Ad& finished, const classad::Ad& slot,
              classad::AdBuilder& ad) {
  for (const std::string_view name : finished.names()) {
    const std::optional<SlotNote> note = asSlotNote(name);
    if (!note) continue;
    if (note->age > 0) {
      ad.set(name, job.find(cat(note->stem, note->age - 1)));
    } else if (const classad::Expr value = slot.find(note->ofSlot)) {
      ad.set(name, classad::evaluate(value, slot));
    }
  }
}

classad::Ad makeFreshState() {
  classad::AdBuilder fresh;
  // UNDEFINED in place of a removal lets all jobs share these changes.
  for (const classad::Name name : kMeasured) fresh.set(name, classad::Value::undefined());
  for (const std::string_view name : splitAny(kAbsentAtFirst)) fresh.set(name, classad::Value::undefined());
  for (const std::string_view name : splitAny(kZeroAtFirst)) fresh.setInteger(name, 0);
  // As condor_submit estimates them.
  const classad::Expr image = classad::parseBuiltIn("MY.ExecutableSize ?: 1");
  const classad::Expr disk =
      classad::parseBuiltIn("(MY.ExecutableSize ?: 1) + 1024 * (MY.TransferInputSizeMB ?: 0)");
  fresh.set("ImageSize", image).set("ImageSize_RAW", image).set("DiskUsage", disk).set("DiskUsage_RAW", disk);
  fresh.setInteger("JobStatus", kIdleJob).setBoolean("ExitBySignal", false);
  return fresh.set("EnteredCurrentStatus", classad::Expr::attribute("QDate", classad::Scope::My)).build();
}

classad::AdBuilder withStatus(const classad::Ad& job, StatusNumber status, std::int64_t now) {
  classad::AdBuilder ad(job);
  ad.set("LastJobStatus", job.find("JobStatus"));
  ad.setInteger("JobStatus", status).setInteger("EnteredCurrentStatus", now);
  return ad;
}

void countUp(classad::AdBuilder& ad, const classad::Ad& job, classad::Name counter, std::int64_t by = 1) {
  ad.setInteger(counter, startd::integerIn(job, counter).value_or(0) + by);
}

}  // namespace

classad::Ad asSubmitted(const classad::Ad& finished) {
  static const classad::Ad kFresh = makeFreshState();
  classad::AdBuilder ad(finished);
  ad.setAll(kFresh);
  for (const std::string_view name : finished.names()) {
    if (asSlotNote(name) && !kFresh.has(name)) ad.remove(name);
  }
  return ad.build();
}

classad::Ad asRunning(const classad::Ad& job, const classad::Ad& finished, const classad::Ad& slot,
                      std::int64_t now, std::int64_t executesAt) {
  // The shadow counts the present run in when it evaluates the job's policy.
  static const classad::Expr kWallClock =
      classad::parseBuiltIn(cat("MY.", kEarlierWallClock.text(), " + time() - MY.JobCurrentStartDate"));
  classad::AdBuilder ad(startd::asStarted(job, &slot, {.now = now}));
  countUp(ad, job, "NumJobStarts");
  ad.setInteger("JobCurrentStartExecutingDate", executesAt);
  noteSlot(job, finished, slot, ad);
  ad.set(kEarlierWallClock, job.find("RemoteWallClockTime")).set("RemoteWallClockTime", kWallClock);
  for (const classad::Name name : kMeasured) startd::copyAttribute(finished, name, ad);
  return ad.build();
}

classad::Ad asSuspended(const classad::Ad& job, bool isSuspended, std::int64_t now) {
  // The shadow leaves EnteredCurrentStatus as it is.
  classad::AdBuilder ad(job);
  ad.set("LastJobStatus", job.find("JobStatus"))
      .setInteger("JobStatus", isSuspended ? kSuspendedJob : kRunningJob);
  if (isSuspended) {
    countUp(ad, job, "TotalSuspensions");
  } else {
    const std::int64_t seconds = now - startd::integerIn(job, "LastSuspensionTime").value_or(now);
    countUp(ad, job, "CumulativeSuspensionTime", seconds);
  }
  return ad.setInteger("LastSuspensionTime", isSuspended ? now : 0).build();
}

classad::Ad asIdleAgain(const classad::Ad& job, std::int64_t now) {
  classad::AdBuilder ad = withStatus(job, kIdleJob, now);
  if (job.has(kEarlierWallClock)) {
    const std::int64_t seconds = now - startd::integerIn(job, "JobCurrentStartDate").value_or(now);
    ad.setInteger("RemoteWallClockTime", startd::integerIn(job, kEarlierWallClock).value_or(0) + seconds);
    ad.setInteger("LastRemoteWallClockTime", seconds).remove(kEarlierWallClock);
  }
  if (classad::Expr slot = job.find("RemoteHost")) ad.set("LastRemoteHost", std::move(slot));
  countUp(ad, job, "NumVacates");
  return ad.setInteger("CurrentHosts", 0).setInteger("LastVacateTime", now).remove("RemoteHost").build();
}

classad::Ad asHeld(const classad::Ad& job, int code, int subcode, std::int64_t now) {
  classad::AdBuilder ad = withStatus(job, kHeldJob, now);
  countUp(ad, job, "NumHolds");
  return ad.setInteger("HoldReasonCode", code).setInteger("HoldReasonSubCode", subcode).build();
}

classad::Ad asReleased(const classad::Ad& job, std::int64_t now) {
  classad::AdBuilder ad = withStatus(job, kIdleJob, now);
  for (const char* name : {"HoldReasonCode", "HoldReasonSubCode"})
    ad.set(cat("Last", name), job.find(name)).remove(name);
  return ad.build();
}

}  // namespace condor_policy::schedd
