#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "rules/placement/two_machines.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

struct LaterRank {
  const pool::Daemon* reader;
  const pool::Knob* knob;
};

std::vector<LaterRank> findLaterRanks(const lint::RuleContext& context, const pool::Daemon& negotiator) {
  std::vector<LaterRank> ranks;
  const auto consider = [&ranks](const pool::Daemon& reader, std::string_view name) {
    const pool::Knob& knob = reader.knob(name);
    if (knob.isWritten() && knob.isSet() && !classad::references(knob.expr()).empty())
      ranks.push_back({&reader, &knob});
  };
  consider(negotiator, "NEGOTIATOR_POST_JOB_RANK");
  for (const pool::Daemon* schedd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Schedd)) {
    for (const char* name : {"DEFAULT_RANK", "DEFAULT_RANK_VANILLA", "APPEND_RANK", "APPEND_RANK_VANILLA"}) {
      consider(*schedd, name);
    }
  }
  return ranks;
}

void checkLaterRank(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  const pool::Knob& preJobRank = manager.preJobRank();
  if (!preJobRank.isDefault()) return;
  const std::vector<LaterRank> ranks = findLaterRanks(context, negotiator);
  const prove::SampleSlot* const kind = ranks.empty() ? nullptr : findPartitionable(context, negotiator);
  if (kind == nullptr) return;
  const std::int64_t memory = negotiator::integerIn(kind->idle(), "Memory").value_or(0);
  const std::optional<TwoMachines> machines = compareMachines(
      manager, *kind, kind->idle().with("Memory", classad::Value::integer(memory - 1)), kind->idle());
  if (!machines || machines->decidingKey != negotiator::kPreJobRank) return;

  for (const auto& [reader, knob] : ranks) {
    context.add({
        .message = cat(knob->name(),
                       " hardly ever decides where a job goes: it only breaks ties, and the built-in "
                       "NEGOTIATOR_PRE_JOB_RANK leaves few between partitionable slots"),
        .primary = knob->valueSpan(),
        .evidence = {cat("two machines whose free memory differs by 1 MiB score ",
                         machines->first.keys.values[negotiator::kPreJobRank], " and ",
                         machines->second.keys.values[negotiator::kPreJobRank], ", which settles it")},
        .fix = lint::Fix::advice(cat("set NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)",
                                     onHost(context, negotiator),
                                     ", so that all idle slots tie; or move this preference into it")),
        .host = &reader->host(),
        .restsOn = {knob, &preJobRank},
    });
  }
}

}  // namespace

extern const lint::Rule kLaterRankNeverDecides{
    .name = "later-rank-never-decides",
    .group = &lint::kPlacement,
    .severity = Severity::Note,
    .summary = "A preference for machines that the built-in pre-job rank almost always overrules.",
    .why = R"(The job's rank and NEGOTIATOR_POST_JOB_RANK only break ties in NEGOTIATOR_PRE_JOB_RANK. The
built-in pre-job rank takes away a point for each free MiB, and two partitionable slots in use seldom have
exactly as much free. So NEGOTIATOR_POST_JOB_RANK, DEFAULT_RANK and APPEND_RANK are hardly ever reached.)",
    .exceptions = "Equal static slots do tie, so a pool of those is not reported.",
    .bad = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_POST_JOB_RANK = KFlops
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)
NEGOTIATOR_POST_JOB_RANK = KFlops
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm`",
    .since = CondorVersion{8, 2},
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkLaterRank,
};

}  // namespace condor_policy::rules
