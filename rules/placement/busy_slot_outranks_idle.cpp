#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/source/terminal.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

using classad::Ad;
using classad::Value;

constexpr std::string_view kIdleFirst = "isUndefined(RemoteUser)";

// A full machine, and a slot with room on another.
struct Rivals {
  std::vector<Ad> busy;
  Ad idle;

  std::vector<Ad> all() const {
    std::vector<Ad> slots = busy;
    slots.push_back(idle);
    return slots;
  }
};

// How two machines with one config differ in an ordinary pool.
struct Spread {
  std::string_view attribute;
  std::int64_t low;
  std::int64_t high;
  // The resource whose size the config may fix, so that it cannot differ.
  std::optional<std::size_t> resource = {};
};

constexpr std::array kSpreads = std::to_array<Spread>({
    {"KFlops", 1'000'000, 2'500'000},
    {"Mips", 15'000, 40'000},
    {"TotalLoadAvg", 0, 1},
    {"LoadAvg", 0, 1},
    {"KeyboardIdle", 3'600, 86'400},
    {"TotalCpus", 16, 32, startd::kCpus},
    {"DetectedCpus", 16, 32, startd::kCpus},
    {"TotalMemory", 65'536, 131'072, startd::kMemory},
    {"DetectedMemory", 65'536, 131'072, startd::kMemory},
    {"Memory", 2'048, 4'096, startd::kMemory},
    {"Disk", 50'000'000, 100'000'000, startd::kDisk},
    {"TotalDisk", 500'000'000, 1'000'000'000, startd::kDisk},
    {"SlotID", 1, 2},
});

bool canDiffer(const Spread& spread, const prove::SampleSlot& kind) {
  if (kind.configured().has(spread.attribute)) return false;
  if (spread.attribute == "SlotID") return kind.plan().slots.size() > 1;
  // What a dynamic slot has is up to its job.
  if (kind.isPartitionable() && (spread.attribute == "Memory" || spread.attribute == "Disk")) return false;
  return !spread.resource || kind.plan().resources[*spread.resource].assumed;
}

Rivals withValues(Rivals rivals, std::string_view attribute, std::int64_t busy, std::int64_t idle) {
  for (Ad& slot : rivals.busy) slot = slot.with(attribute, Value::integer(busy));
  rivals.idle = rivals.idle.with(attribute, Value::integer(idle));
  return rivals;
}

// A partitionable slot that must evict looks unclaimed, so the post-job rank may then be what picks it.
std::vector<std::string> namesInRanks(const negotiator::Policy& policy) {
  const bool postJobCounts = policy.pslotPreemption && policy.postJobRank;
  return classad::referencedNames(postJobCounts ? classad::Expr::list({policy.preJobRank, policy.postJobRank})
                                                : policy.preJobRank);
}

// The situations to try, the plainest first.
std::vector<Rivals> situations(const prove::Contest& contest,
                               const std::vector<const prove::SampleSlot*>& others) {
  const prove::SampleSlot& kind = *contest.sample;
  Rivals plain{contest.fullMachine({}), onAnotherMachine(contest.idle, kind)};
  std::vector<const Spread*> spreads;
  const NameSet names = kind.namesBehind(namesInRanks(contest.policy));
  for (const Spread& spread : kSpreads) {
    if (!names.contains(spread.attribute) || !canDiffer(spread, kind)) continue;
    spreads.push_back(&spread);
    // Only the machine can tell its speed.
    if (!negotiator::numberIn(plain.idle, spread.attribute))
      plain = withValues(plain, spread.attribute, spread.low, spread.low);
  }

  std::vector<Rivals> all = {plain};
  for (const prove::SampleSlot* other : others) {
    if (other != &kind) all.push_back({plain.busy, onAnotherMachine(other->idle(), *other)});
  }
  if (kind.isPartitionable() && kind.amount(startd::kCpus) >= 2) {
    // A large job's slot against the last free cores of another machine.
    const auto cores = static_cast<std::int64_t>(std::clamp(kind.amount(startd::kCpus), 2.0, 8.0));
    const Ad nearlyFull = classad::AdBuilder(plain.idle)
                              .set("Cpus", plain.busy.front().find("Cpus"))
                              .set("Memory", plain.busy.front().find("Memory"))
                              .build();
    prove::Contest large = contest;
    large.running = contest.running.with(
        "RequestMemory", Value::integer(static_cast<std::int64_t>(kind.amount(startd::kMemory) / 4)));
    all.push_back({large.fullMachine({.cores = cores}), nearlyFull});
  }
  for (const Spread* spread : spreads) {
    all.push_back(withValues(plain, spread->attribute, spread->high, spread->low));
    all.push_back(withValues(plain, spread->attribute, spread->low, spread->high));
  }
  return all;
}

// The rank on which the idle slot lost, although it likes the job as well as the busy one does.
std::optional<negotiator::Key> keyThatPassesOver(const prove::Contest& contest,
                                                 const negotiator::Choice& choice) {
  if (choice.winner() == nullptr || choice.winner()->kind == negotiator::MatchKind::Idle) return std::nullopt;
  const negotiator::SlotVerdict& busy = *choice.winner();
  const negotiator::SlotVerdict& idle = choice.verdicts.back();
  if (!idle.matches() ||
      contest.rankOf(busy.slot, contest.waiting) != contest.rankOf(idle.slot, contest.waiting)) {
    return std::nullopt;
  }
  const std::optional<negotiator::Key> key = negotiator::decidingKey(busy.keys, idle.keys);
  if (!key || busy.keys.unknown[*key] || idle.keys.unknown[*key]) return std::nullopt;
  const bool looksUnclaimed = negotiator::isPartitionable(busy.slot);
  return key == negotiator::kPreJobRank || (key == negotiator::kPostJobRank && looksUnclaimed) ? key
                                                                                               : std::nullopt;
}

std::string scoreTable(const prove::Contest& contest, const negotiator::Choice& choice,
                       negotiator::Key deciding) {
  const negotiator::SlotVerdict& busy = *choice.winner();
  const negotiator::SlotVerdict& idle = choice.verdicts.back();
  std::vector<std::vector<std::string>> rows = {{"slot", "state"}, {busy.name, "busy"}, {idle.name, "idle"}};
  const auto addColumn = [&rows](const std::string& title, double ofBusy, double ofIdle) {
    rows[0].push_back(title);
    rows[1].push_back(scoreInWords(ofBusy));
    rows[2].push_back(scoreInWords(ofIdle));
  };
  for (const std::string& name : namesInRanks(contest.policy)) {
    const std::optional<double> ofBusy = negotiator::numberIn(busy.slot, name);
    const std::optional<double> ofIdle = negotiator::numberIn(idle.slot, name);
    if (ofBusy && ofIdle && ofBusy != ofIdle) addColumn(name, *ofBusy, *ofIdle);
  }
  addColumn("pre-job rank", busy.keys.values[negotiator::kPreJobRank],
            idle.keys.values[negotiator::kPreJobRank]);
  if (deciding == negotiator::kPostJobRank)
    addColumn("post-job rank", busy.keys.values[deciding], idle.keys.values[deciding]);
  return std::string(trimRight(table(rows, "ll" + std::string(rows[0].size() - 2, 'r'))));
}

lint::Fix putIdleSlotsFirst(const lint::RuleContext& context, prove::Contest contest, const Rivals& rivals) {
  const prove::Negotiator& manager = *contest.negotiator;
  const std::string setting =
      cat("set NEGOTIATOR_PRE_JOB_RANK = ", kIdleFirst, onHost(context, manager.daemon()));
  contest.policy.preJobRank = classad::parseBuiltIn(kIdleFirst);
  const negotiator::Choice replay = contest.choose(rivals.all());
  if (replay.winner() != &replay.verdicts.back() ||
      negotiator::decidingKey(replay.winner()->keys, replay.verdicts[replay.ranking.back()].keys) !=
          negotiator::kPreJobRank) {
    return lint::Fix::advice(
        cat("upgrade the negotiator to 8.8 or turn ALLOW_PSLOT_PREEMPTION off, then ", setting));
  }
  if (manager.preJobRank().isWritten()) {
    return lint::Fix::advice(setting + ", and move any other preference to NEGOTIATOR_POST_JOB_RANK");
  }
  return assign(manager.daemon(), manager.preJobRank(), kIdleFirst,
                setting + "; the job then takes the idle slot");
}

lint::Finding describePassedOver(const lint::RuleContext& context, const prove::Contest& contest,
                                 const Rivals& rivals, const negotiator::Choice& choice,
                                 negotiator::Key deciding) {
  const prove::Negotiator& manager = *contest.negotiator;
  const pool::Knob& preJobRank = manager.preJobRank();
  lint::Finding finding{
      .message = cat("running jobs are evicted while other slots stand idle: ",
                     preJobRank.isDefault() ? "the built-in " : "", "NEGOTIATOR_PRE_JOB_RANK ",
                     deciding == negotiator::kPreJobRank
                         ? "scores a busy slot higher"
                         : "takes a partitionable slot that must evict for an unclaimed one"),
      .primary = contest.isByRank() ? preJobRank.valueSpan() : writtenPlace(preJobRank, contest.cause()),
      .knob = preJobRank.name(),
      .evidence = {cat(contest.describe(), ", although another machine has room:\n",
                       scoreTable(contest, choice, deciding))},
      .fix = putIdleSlotsFirst(context, contest, rivals),
      .restsOn = {&preJobRank, &contest.cause(), &manager.preemptionSwitch(),
                  &contest.sample->knob("MaxJobRetirementTime")},
  };
  if (finding.primary != contest.cause().valueSpan()) finding.related.push_back(contest.causeNote());
  if (preJobRank.isDefault()) finding.related.push_back({{}, "the built-in value is " + preJobRank.text()});
  return finding;
}

// The smallest and the largest kind of slot stand for all that lie between.
std::vector<const prove::SampleSlot*> extremeKinds(lint::RuleContext& context,
                                                   const pool::Daemon& negotiator) {
  const std::vector<const prove::SampleSlot*> kinds = knownSlotsUnder(context, negotiator);
  if (kinds.empty()) return {};
  const auto size = [](const prove::SampleSlot* kind) {
    return std::pair(kind->amount(startd::kCpus), kind->amount(startd::kMemory));
  };
  const auto [least, most] = std::ranges::minmax(kinds, {}, size);
  if (size(least) == size(most)) return {};
  return {most, least};
}

void checkBusyOutranksIdle(lint::RuleContext& context, const pool::Daemon& negotiator) {
  if (!context.shared<prove::Negotiator>(negotiator).preJobRank().isSet()) return;
  const std::vector<const prove::Contest*> contests = contestsUnder(context, negotiator);
  if (contests.empty()) return;
  const std::vector<const prove::SampleSlot*> others = extremeKinds(context, negotiator);
  std::set<std::pair<negotiator::MatchKind, std::string>> tried;
  for (const prove::Contest* contest : contests) {
    if (!contest->cause().isWritten() && !contest->negotiator->preJobRank().isWritten()) continue;
    if (!tried.emplace(contest->how, contest->sample->fingerprint()).second) continue;
    if (!contest->sample->plan().known() || !isShortRetirement(contest->sample->retirement())) continue;
    for (const Rivals& rivals : situations(*contest, others)) {
      const negotiator::Choice choice = contest->choose(rivals.all());
      const std::optional<negotiator::Key> deciding = keyThatPassesOver(*contest, choice);
      if (!deciding) continue;
      context.add(describePassedOver(context, *contest, rivals, choice, *deciding));
      return;
    }
  }
}

}  // namespace

extern const lint::Rule kBusySlotOutranksIdle{
    .name = "busy-slot-outranks-idle",
    .group = &lint::kPlacement,
    .summary = "The negotiator evicts a job although an idle slot would do.",
    .why = R"(The negotiator sorts the slots that match by NEGOTIATOR_PRE_JOB_RANK, then the job's rank,
then NEGOTIATOR_POST_JOB_RANK. Only after those does it prefer a slot that needs no eviction.

The built-in pre-job rank gives an unclaimed slot 1,000,000 points and takes away 100,000 for each core
and one for each MiB. So a busy one-core dynamic slot beats a partitionable slot with 11 or more free
cores, or fewer if it has much memory. A rank on speed or size alone has the same effect. With
ALLOW_PSLOT_PREEMPTION a partitionable slot that must evict has no RemoteOwner, and earns the points for
being unclaimed as well; test RemoteUser instead, which it is given from 8.8.

Keep other preferences, such as packing, in NEGOTIATOR_POST_JOB_RANK. Ranks are rounded to single
precision, so a huge weight erases the small terms beside it. A submitter that is over its share is
offered only preemptions by RANK, whatever the order.)",
    .exceptions = R"(It is silent if the negotiator cannot preempt, or if jobs have an hour or more of
retirement. A machine of unstated size is taken to have 32 cores and 128 GiB; NUM_CPUS and MEMORY, or the
project file, give the real size.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
# host: worker
use ROLE : Execute
NUM_CPUS = 32
RANK = (Owner == "alice")
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)
# host: worker
use ROLE : Execute
NUM_CPUS = 32
RANK = (Owner == "alice")
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm` and `pslotMultiMatch`",
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkBusyOutranksIdle,
};

}  // namespace condor_policy::rules
