#include "engine/prove/refused_claim.h"
#include "engine/source/parallel.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// For all hosts at once, so that the searches can use every core.
struct RefusedClaims {
  RefusedClaims(lint::RuleContext& context, const pool::Pool& pool) {
    const SlotsByKind slots(context, pool.daemons(pool::DaemonKind::Startd),
                            [](const prove::SampleSlot& sample) {
                              const pool::Knob& start = sample.knob("START");
                              return start.isWritten() && start.isSet() && sample.plan().known();
                            });
    std::vector<std::optional<prove::RefusedClaim>> ofKind(slots.firstOfKind.size());
    forEachTask(ofKind.size(),
                [&](std::size_t kind) { ofKind[kind] = prove::findRefusedClaim(*slots.firstOfKind[kind]); });
    // An example points into its own host's files, so each slot of a kind that refuses needs its own.
    std::vector<std::optional<prove::RefusedClaim>> ofSlot(slots.all.size());
    forEachTask(ofSlot.size(), [&](std::size_t index) {
      const auto [sample, kind] = slots.all[index];
      ofSlot[index] = !ofKind[kind] || sample == slots.firstOfKind[kind] ? ofKind[kind]
                                                                         : prove::findRefusedClaim(*sample);
    });
    for (std::size_t index = 0; index < ofSlot.size(); ++index) {
      if (std::optional<prove::RefusedClaim>& refused = ofSlot[index])
        bySlot.emplace(slots.all[index].first, *std::move(refused));
    }
  }

  std::map<const prove::SampleSlot*, prove::RefusedClaim> bySlot;
};

void checkStartRefusesClaim(lint::RuleContext& context, const prove::SampleSlot& sample) {
  const prove::RefusedClaim* const refused = valueAt(context.shared<RefusedClaims>().bySlot, &sample);
  if (refused == nullptr) return;
  const pool::Knob& start = sample.knob("START");
  const std::string where =
      refused->onDynamicSlot ? "the dynamic slot that is made for it" : "the slot once it is claimed";
  const prove::StoryEvent& event = refused->event;
  context.add({
      .message =
          cat("a job is matched again and again but never starts: ", start.name(), " is not true on ", where),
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
    .check = lint::forEach<SampleSlots, checkStartRefusesClaim>,
};

}  // namespace condor_policy::rules
