#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// A line by which the central manager shows that it cares about shares.
std::optional<Note> findFairShareSetting(const prove::Negotiator& manager) {
  const pool::Knob& requirements = manager.requirements();
  const auto isPriority = [](const std::string& name) {
    return endsWithIgnoreCase(name, "UserPrio") || equalsIgnoreCase(name, "SubmittorPrio");
  };
  if (requirements.isSet() && !requirements.isDefault() &&
      std::ranges::any_of(classad::referencedNames(requirements.expr()), isPriority))
    return Note{requirements.valueSpan(), "this test of priorities is skipped when RANK prefers the new job"};
  for (const std::string& assigned : manager.daemon().config().assignedNames()) {
    const std::string name = toUpper(assigned);
    const bool isQuota = hasText(name, "GROUP_QUOTA_") && manager.daemon().knob("GROUP_NAMES").isSet() &&
                         !name.ends_with("_ROUNDS") && !name.ends_with("_ROBIN_RATE");
    const pool::Knob& knob = manager.daemon().knob(assigned);
    if ((isQuota || hasText(name, "_PRIO_FACTOR")) && knob.isWritten() && knob.isSet()) {
      return Note{knob.valueSpan(), cat("this ", isQuota ? "quota" : "priority factor",
                                        " does not hold back a job that RANK prefers")};
    }
  }
  return std::nullopt;
}

void checkRankIgnoresPriority(lint::RuleContext& context, const prove::Contest& contest) {
  if (!contest.isByRank() || !isShortRetirement(contest.sample->retirement())) return;
  const prove::Negotiator& manager = *contest.negotiator;
  const std::optional<Note> fairShare = manager.isAssumed() ? std::nullopt : findFairShareSetting(manager);
  if (!contest.isParallel && !fairShare) return;

  const bool hasRivals = negotiator::submitterOf(contest.running) != negotiator::submitterOf(contest.waiting);
  lint::Finding finding{
      .message =
          cat(contest.isParallel ? "parallel jobs evict serial ones" : "jobs that RANK prefers evict others",
              " whatever their users' priorities and quotas"),
      .primary = contest.cause().valueSpan(),
      .evidence = {cat(contest.describe(),
                       hasRivals ? cat(", although its submitter's priority is ",
                                       prove::kBadPriority / prove::kGoodPriority, " times worse")
                                 : "")},
      .fix =
          lint::Fix::advice("if that is not meant, give running jobs a MaxJobRetirementTime, or drop RANK"),
      .restsOn = {&contest.cause()},
  };
  if (fairShare) finding.related.push_back(*fairShare);
  if (manager.isAssumed())
    finding.related.push_back(
        {{}, "no central manager was given; this assumes that it leaves preemption on"});
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kRankIgnoresUserPriority{
    .name = "rank-ignores-user-priority",
    .group = &lint::kPreemption,
    .severity = Severity::Note,
    .summary = "Preemption by RANK takes no notice of user priorities or quotas.",
    .why = R"(When a slot's RANK prefers a waiting job, the negotiator skips both the comparison of
priorities and the submitter's fair-share limit. No setting of `condor_userprio` holds such a job back.

The note is given for a RANK that prefers the dedicated scheduler, and for any RANK that tells jobs apart
in a pool with quotas, priority factors or a PREEMPTION_REQUIREMENTS that compares priorities.)",
    .exceptions = R"(It is silent if negotiator preemption is off, or if jobs have an hour or more of
retirement. On nodes that are kept for parallel jobs the behaviour is often wanted.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
# host: worker
use ROLE : Execute
RANK = (Owner == "alice")
)",
    .good = R"(# host: cm
use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
# host: worker
use ROLE : Execute
RANK = 0
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm` and `negotiate`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<Contests, checkRankIgnoresPriority>,
};

}  // namespace condor_policy::rules
