#include <set>
#include <string>

#include "engine/prove/refused_claim.h"
#include "engine/source/text.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// The fingerprints of the pool's slots that refuse nothing. Finding that out is slow, and many hosts are
// alike.
struct ClearedSlots {
  ClearedSlots(lint::RuleContext& /*context*/, const pool::Daemon& /*negotiator*/) {}
  mutable std::set<std::string> fingerprints;
};

void checkStartRefusesClaim(lint::RuleContext& context, const pool::Daemon& startd) {
  std::set<std::string>& cleared =
      context.shared<ClearedSlots>(context.pool().daemonOrDefaults(pool::DaemonKind::Negotiator))
          .fingerprints;
  for (const prove::SampleSlot& sample : sampleSlots(context, startd)) {
    const pool::Knob& start = sample.knob("START");
    if (!start.isWritten() || !start.isSet() || !sample.plan().known()) continue;
    std::string fingerprint = sample.fingerprint();
    if (cleared.contains(fingerprint)) continue;
    const std::optional<prove::RefusedClaim> refused = prove::findRefusedClaim(sample);
    if (!refused) {
      cleared.insert(std::move(fingerprint));
      continue;
    }
    const std::string where =
        refused->onDynamicSlot ? "the dynamic slot that is made for it" : "the slot once it is claimed";
    const prove::Event& event = refused->event;
    context.add({
        .message = cat("a job is matched again and again but never starts: ", start.name(),
                       " is not true on ", where),
        .primary = start.valueSpan().contains(event.span) ? event.span : start.valueSpan(),
        .evidence = {cat("the negotiator matches ", refused->job, ", and the startd then refuses it",
                         event.inputs.empty() ? "" : ": " + listInWords(event.inputs))},
        .fix = lint::Fix::advice(refused->onDynamicSlot
                                     ? "test the job's request or the machine's total, or add `|| "
                                       "DynamicSlot =?= True` to that condition"
                                     : "make that condition true for a claimed slot and a running job too"),
        .restsOn = {&start},
    });
  }
}

}  // namespace

extern const lint::Rule kStartRefusesClaim{
    .name = "start-refuses-claim",
    .group = &lint::kPreemption,
    .summary = "START is true when a job is matched, and not when the job is to start.",
    .why =
        R"(The negotiator tests START on the slot as it is advertised. The startd tests it twice more: on the dynamic
slot that it makes for the job, and on the claimed slot when the job is to start.

A dynamic slot has only the job's own Cpus, Memory and Disk, has no PartitionableSlot, and begins in the Owner state.
A claimed slot has State "Claimed", a RemoteUser, the job's CurrentRank and a new EnteredCurrentState, and by then the
job has JobStatus 2 and a new EnteredCurrentStatus. If START is then not true, the job goes
back to the queue, and is matched and refused again in each cycle.)",
    .exceptions =
        R"(It is silent unless the plainest job that matches is refused, or if a value in START is not known.)",
    .bad = R"(use ROLE : Execute
START = Cpus >= 4
)",
    .good = R"(use ROLE : Execute
START = TARGET.RequestCpus >= 4
)",
    .upstream = "condor_startd.V6/command.cpp, `request_claim` and `activate_claim`",
    .daemon = pool::DaemonKind::Startd,
    .check = checkStartRefusesClaim,
};

}  // namespace condor_policy::rules
