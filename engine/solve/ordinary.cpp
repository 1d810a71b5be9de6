#include "engine/solve/ordinary.h"

#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

constexpr AdKind kSlot = AdKind::Slot;
constexpr AdKind kJob = AdKind::Job;
constexpr Commonness kAlways = Commonness::Always;
constexpr Commonness kSometimes = Commonness::Sometimes;

// Proofs rest on kAlways and on the shapes. The values only make examples look real: an idle slot on a quiet
// machine, and a small job that has just started.
constexpr Ordinary kOrdinaryAttributes[] = {
    {kSlot, "Activity", kAlways, R"("Idle")"},
    {kSlot, "Arch", kAlways, R"("X86_64")"},
    {kSlot, "ClockDay", kAlways, "3"},
    {kSlot, "ClockMin", kAlways, "720"},
    {kSlot, "CondorLoadAvg", kAlways, "0.0"},
    {kSlot, "ConsoleIdle", kSometimes, "3600"},
    {kSlot, "Cpus", kAlways, "1"},
    {kSlot, "CurrentRank", kAlways, "0.0"},
    {kSlot, "Disk", kAlways, "100000000"},
    {kSlot, "EnteredCurrentActivity", kAlways, "", TextShape::PastDate},
    {kSlot, "EnteredCurrentState", kAlways, "", TextShape::PastDate},
    {kSlot, "FileSystemDomain", kAlways, R"("example.org")"},
    {kSlot, "GPUs", kSometimes, "1"},
    {kSlot, "JobStart", kSometimes, "", TextShape::PastDate},
    {kSlot, "KeyboardIdle", kAlways, "3600"},
    {kSlot, "KFlops", kSometimes, "1500000"},
    {kSlot, "LoadAvg", kAlways, "0.0"},
    {kSlot, "Machine", kAlways, R"("node1.example.org")"},
    {kSlot, "Memory", kAlways, "4096"},
    {kSlot, "Mips", kSometimes, "25000"},
    {kSlot, "Name", kAlways, R"("slot1@node1.example.org")"},
    {kSlot, "OpSys", kAlways, R"("LINUX")"},
    {kSlot, "RemoteOwner", kSometimes, R"("bob@example.org")", TextShape::Address},
    {kSlot, "RemoteUser", kSometimes, R"("bob@example.org")", TextShape::Address},
    {kSlot, "RemoteUserPrio", kSometimes, "1000.0"},
    {kSlot, "SlotID", kAlways, "1"},
    {kSlot, "State", kAlways, R"("Unclaimed")"},
    {kSlot, "TotalCondorLoadAvg", kAlways, "0.0"},
    {kSlot, "TotalCpus", kAlways, "32.0"},
    {kSlot, "TotalDisk", kAlways, "1000000000"},
    {kSlot, "TotalGPUs", kSometimes, "1"},
    {kSlot, "TotalJobRunTime", kSometimes, "60"},
    {kSlot, "TotalLoadAvg", kAlways, "0.0"},
    {kSlot, "TotalMemory", kAlways, "131072"},
    {kSlot, "UidDomain", kAlways, R"("example.org")"},

    {kJob, "AccountingGroup", kSometimes, R"("group_physics.alice")"},
    {kJob, "AcctGroup", kSometimes, R"("group_physics")"},
    {kJob, "ClusterId", kAlways, "1"},
    {kJob, "Cmd", kAlways, R"("/home/alice/analyse")"},
    {kJob, "DiskUsage", kAlways, "1000"},
    {kJob, "EnteredCurrentStatus", kAlways, "", TextShape::PastDate},
    {kJob, "ImageSize", kAlways, "1000"},
    {kJob, "JobCurrentStartDate", kSometimes, "", TextShape::PastDate},
    {kJob, "JobCurrentStartExecutingDate", kSometimes, "", TextShape::PastDate},
    {kJob, "JobPrio", kAlways, "0"},
    {kJob, "JobStartDate", kSometimes, "", TextShape::PastDate},
    {kJob, "JobStatus", kAlways, "1"},
    {kJob, "JobUniverse", kAlways, "5"},
    {kJob, "LastMatchTime", kSometimes, "", TextShape::PastDate},
    {kJob, "MemoryUsage", kSometimes, "512"},
    {kJob, "NumJobStarts", kAlways, "0"},
    {kJob, "Owner", kAlways, R"("alice")", TextShape::BareName},
    {kJob, "ProcId", kAlways, "0"},
    {kJob, "QDate", kAlways, "", TextShape::PastDate},
    {kJob, "RequestCpus", kAlways, "1"},
    {kJob, "RequestDisk", kAlways, "1048576"},
    {kJob, "RequestGPUs", kSometimes, "1"},
    {kJob, "RequestMemory", kAlways, "1024"},
    {kJob, "ResidentSetSize", kSometimes, "500000"},
    {kJob, "ShadowBday", kSometimes, "", TextShape::PastDate},
    {kJob, "SubmitterUserPrio", kSometimes, "500.0"},
    {kJob, "User", kAlways, R"("alice@example.org")", TextShape::Address},
};

// A priority is positive. A real one is at least half of its factor, which is at least 1.
constexpr double kLeastPriority = 0.5;
constexpr std::string_view kAmounts =
    "RequestCpus RequestMemory RequestDisk RequestGPUs GPUs TotalCpus TotalMemory TotalDisk TotalGPUs "
    "TotalSlot* Total*RunTime *ResourcesInUse *GroupQuota Num* JobRunCount *RemoteWallClockTime Cumulative* "
    "*committed*Time TotalSuspensions TotalJobReconnectAttempts RemoteUserCpu RemoteSysCpu CpusUsage "
    "BytesSent BytesRecvd BlockRead* BlockWrite* *_RAW ExecutableSize ProportionalSetSizeKb "
    "ScratchDirFileCount Transfer*Count DetectedMemory TotalTime*";

constexpr Relation kRelations[] = {
    {kSlot, "Cpus", RelationForm::AtMost, "TotalCpus"},
    {kSlot, "Memory", RelationForm::AtMost, "TotalMemory"},
    {kSlot, "EnteredCurrentState", RelationForm::AtMost, "EnteredCurrentActivity"},
    {kJob, "QDate", RelationForm::AtMost, "EnteredCurrentStatus"},
    {kJob, "QDate", RelationForm::AtMost, "JobStartDate"},
    {kJob, "QDate", RelationForm::AtMost, "JobCurrentStartDate"},
    {kJob, "JobStartDate", RelationForm::AtMost, "JobCurrentStartDate"},
    {kJob, "Owner", RelationForm::LocalPartOf, "User"},
};

}  // namespace

classad::Value Ordinary::value(std::int64_t now) const {
  return text.empty() ? classad::Value::integer(now) : classad::evaluate(classad::parseBuiltIn(text));
}

std::span<const Ordinary> allOrdinary() { return kOrdinaryAttributes; }

const Ordinary* findOrdinary(AdKind kind, std::string_view name) {
  return firstThat(kOrdinaryAttributes, [&](const Ordinary& ordinary) {
    return ordinary.kind == kind && equalsIgnoreCase(ordinary.name, name);
  });
}

std::optional<double> leastOf(std::string_view name) {
  for (const std::string_view priority : {"RemoteUserPrio", "SubmitterUserPrio", "SubmittorPrio"}) {
    if (equalsIgnoreCase(name, priority)) return kLeastPriority;
  }
  const auto fits = [name](std::string_view pattern) { return matchesWildcard(name, pattern); };
  static const auto kPatterns = splitAny(kAmounts);
  return std::ranges::any_of(kPatterns, fits) ? std::optional(0.0) : std::nullopt;
}

std::span<const Relation> allRelations() { return kRelations; }

bool isReservedName(std::string_view name) {
  static const auto kReserved = splitAny("CurrentTime MY TARGET other self parent root toplevel");
  return std::ranges::any_of(kReserved,
                             [name](std::string_view each) { return equalsIgnoreCase(each, name); });
}

bool namesAnAdIfAbsent(std::string_view name) {
  return equalsIgnoreCase(name, "ad") || equalsIgnoreCase(name, "LEFT") || equalsIgnoreCase(name, "RIGHT");
}

}  // namespace condor_policy::solve
