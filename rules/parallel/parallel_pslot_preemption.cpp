#include "rules/preemption/examples.h"

namespace condor_policy::rules {
namespace {

Note partitionableNote(const prove::SampleSlot& kind) {
  for (const startd::SlotType& type : kind.plan().types) {
    if (type.partitionable && type.partitionableSpan)
      return {type.partitionableSpan, "the slot is partitionable"};
  }
  return {{}, "with no slot types, a machine has one partitionable slot from HTCondor 23.0"};
}

void checkParallelPslot(lint::RuleContext& context, const prove::Contest& contest) {
  const prove::SampleSlot& kind = *contest.sample;
  if (!contest.isParallel || !kind.isPartitionable() || !kind.plan().known()) return;
  const bool dropsClaims = scheddVersion(context, contest) < kParallelJobsMergeSlots;
  const char* const cause = dropsClaims
                                ? "before HTCondor 8.7.7 the dedicated scheduler throws away all but one of "
                                  "the claims that the negotiator sends, whatever ALLOW_PSLOT_PREEMPTION says"
                                : "the dedicated scheduler overlooks dynamic slots that run serial jobs, and "
                                  "asks for matches only while some machine has free cores";
  context.add({
      .message =
          dropsClaims
              ? "a parallel job cannot evict several serial jobs to get a node, although RANK prefers it"
              : "parallel jobs will seldom evict serial ones from a partitionable slot, although RANK "
                "prefers them",
      .primary = contest.cause().valueSpan(),
      .related = {partitionableNote(kind), {{}, cause}},
      .evidence = {cat("RANK is ", contest.rankOf(contest.idle, contest.waiting).value_or(0),
                       " for a parallel job and ", contest.rankOf(contest.idle, contest.running).value_or(0),
                       " for a serial one, and START takes both")},
      .fix = lint::Fix::advice(
          "use static slots where parallel jobs must evict serial ones, or keep serial jobs off "
          "these nodes through START"),
      .severity = dropsClaims ? Severity::Warning : Severity::Note,
      .restsOn = {&contest.cause(), &contest.negotiator->preemptionSwitch()},
  });
}

}  // namespace

extern const lint::Rule kParallelPslotPreemption{
    .name = "parallel-pslot-preemption",
    .group = &lint::kParallel,
    .summary = "Parallel jobs are meant to evict serial ones, which hardly works on partitionable slots.",
    .why = R"(Before 8.7.7, and so in every 8.6, the dedicated scheduler threw away the extra claims that
the negotiator sent. A node that needs many cores could not evict several small jobs.

Later releases can, but seldom do, so for them this is a note. The dedicated scheduler overlooks dynamic
slots that run serial jobs, and asks for matches only while some partitionable slot has free cores. With
every node full, nothing is evicted. With one of two nodes idle, it claims that one and waits for the
other, with or without ALLOW_PSLOT_PREEMPTION.)",
    .exceptions = "It is silent if negotiator preemption is off, or if START keeps serial jobs away.",
    .bad = R"(use ROLE : Execute
use FEATURE : PartitionableSlot
DedicatedScheduler = "DedicatedScheduler@ap.example.org"
RANK = Scheduler =?= $(DedicatedScheduler)
)",
    .good = R"(use ROLE : Execute
use FEATURE : StaticSlots
DedicatedScheduler = "DedicatedScheduler@ap.example.org"
RANK = Scheduler =?= $(DedicatedScheduler)
)",
    .upstream =
        "condor_schedd.V6/dedicated_scheduler.cpp, `scheduler_handleMatch`, `sortResources` and "
        "`duplicate_partitionable_res`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<Contests, checkParallelPslot>,
};

}  // namespace condor_policy::rules
