#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

constexpr std::int64_t kDay = 24 * prove::kHour;

// How long a claim takes new jobs, in words that follow "keeps a slot"; nothing if that is short or unknown.
std::optional<std::string> longWorklife(const prove::SampleSlot& kind, const pool::Knob& worklife) {
  if (worklife.isFromTemplate() || !worklife.expansion().undefinedMacros().empty()) return std::nullopt;
  if (!worklife.isSet()) {
    return cat("for as long as they have jobs queued: CLAIM_WORKLIFE is ",
               worklife.isWritten() ? "empty" : "not set, and has no default before HTCondor 8.1.5");
  }
  std::optional<std::int64_t> seconds;
  if (constantTruth(worklife)) {
    seconds = worklife.integer();
  } else if (const std::optional<classad::Ad> slot = kind.withPlainJob()) {
    seconds = classad::evaluate(worklife.expr(), *slot, &kind.plainJob(), kind.context()).toInteger();
  }
  if (!seconds || (*seconds >= 0 && *seconds < kDay)) return std::nullopt;
  if (*seconds < 0) return "for as long as they have jobs queued: a negative CLAIM_WORKLIFE never ends";
  return cat("for ", lengthInWords(*seconds), ", job after job");
}

// The line that keeps a negotiator from preempting for a better priority, if one does.
std::optional<Note> whyNoPriorityPreemption(const prove::Negotiator& manager) {
  if (manager.preemptionIsOff()) {
    return Note{manager.preemptionSwitch().valueSpan(),
                "with preemption off, a user of better priority cannot take the slot"};
  }
  if (!manager.requirementsCanHold().impossible()) return std::nullopt;
  return Note{manager.requirements().valueSpan(),
              cat("PREEMPTION_REQUIREMENTS is ",
                  manager.requirements().isDefault() ? "False by default" : "never true",
                  ", so a user of better priority cannot take the slot")};
}

void checkClaimOutlivesJob(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Daemon& startd = kind.startd();
  const auto negotiators = context.pool().daemonsWith(startd.host(), pool::DaemonKind::Negotiator);
  if (negotiators.empty()) return;
  const pool::Knob& worklife = kind.knob("CLAIM_WORKLIFE");
  const std::optional<std::string> howLong = longWorklife(kind, worklife);
  if (!howLong) return;

  lint::Finding finding{
      .message = "one user can keep a slot from all others " + *howLong,
      .primary = worklife.valueSpan(),
      .knob = worklife.name(),
      .fix = assign(startd, worklife, "1200",
                    "set CLAIM_WORKLIFE = 1200, or 0 to go back to the negotiator after every job"),
      .restsOn = {&worklife},
      .isAboutMissing = worklife.isDefault(),
  };
  for (const pool::Daemon* negotiator : negotiators) {
    const auto& manager = context.shared<prove::Negotiator>(*negotiator);
    const std::optional<Note> why = whyNoPriorityPreemption(manager);
    if (!why) return;
    finding.related.push_back(*why);
    finding.restsOn.push_back(manager.preemptionIsOff() ? &manager.preemptionSwitch()
                                                        : &manager.requirements());
  }
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kClaimOutlivesJob{
    .name = "claim-outlives-job",
    .group = &lint::kPreemption,
    .summary = "Claims last so long that fair share never gets a slot back.",
    .why = R"(When a job ends, the schedd starts the same user's next job on the same claim without asking
the negotiator. Only CLAIM_WORKLIFE or preemption ends that. With neither, a user with a deep queue keeps
every slot that they once got, however bad their priority becomes.

A negative or empty value means no limit, as does an unset one before 8.1.5.)",
    .exceptions = R"(It is silent for a limit of under a day, if PREEMPTION_REQUIREMENTS can be true, and
for the empty value that the Desktop templates set. Suppress it in a pool with one user.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
# host: worker
use ROLE : Execute
CLAIM_WORKLIFE = -1
)",
    .good = R"(# host: cm
use ROLE : CentralManager
# host: worker
use ROLE : Execute
CLAIM_WORKLIFE = 3600
)",
    .upstream = "condor_startd.V6/Resource.cpp, `claimWorklifeExpired`",
    .needs = pool::DaemonKind::Negotiator,
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkClaimOutlivesJob>,
};

}  // namespace condor_policy::rules
