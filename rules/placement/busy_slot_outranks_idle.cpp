#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/match/ads.h"
#include "engine/source/terminal.h"
#include "rules/scene/contest.h"
#include "rules/scene/wording.h"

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
    {"TotalCpus", 16, 32, synth::kCpus},
    {"DetectedCpus", 16, 32, synth::kCpus},
    {"TotalMemory", 65'536, 131'072, synth::kMemory},
    {"DetectedMemory", 65'536, 131'072, synth::kMemory},
    {"Memory", 2'048, 4'096, synth::kMemory},
    {"Disk", 50'000'000, 100'000'000, synth::kDisk},
    {"TotalDisk", 500'000'000, 1'000'000'000, synth::kDisk},
    {"SlotID", 1, 2},
});

bool canDiffer(const Spread& spread, const scene::SlotKind& kind) {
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

// The situations to try, the plainest first.
std::vector<Rivals> situations(const scene::Contest& contest,
                               const std::vector<const scene::SlotKind*>& others) {
  const scene::SlotKind& kind = *contest.kind;
  Rivals plain{contest.fullMachine({}),
               scene::onMachine(contest.idle, "another-" + kind.startd().host().name())};
  std::vector<const Spread*> spreads;
  const std::vector<std::string> read = classad::referencedNames(contest.policy.preJobRank);
  const match::NameSet names = scene::namesBehind(kind.configured(), read);
  for (const Spread& spread : kSpreads) {
    if (!names.contains(spread.attribute) || !canDiffer(spread, kind)) continue;
    spreads.push_back(&spread);
    // Only the machine can tell its speed.
    if (!match::numberIn(plain.idle, spread.attribute))
      plain = withValues(plain, spread.attribute, spread.low, spread.low);
  }

  std::vector<Rivals> all = {plain};
  for (const scene::SlotKind* other : others) {
    if (other != &kind)
      all.push_back(
          {plain.busy, scene::onMachine(other->idle(), "another-" + other->startd().host().name())});
  }
  if (kind.isPartitionable() && kind.amount(synth::kCpus) >= 2) {
    // A large job's slot against the last free cores of another machine.
    const auto cores = static_cast<std::int64_t>(std::clamp(kind.amount(synth::kCpus), 2.0, 8.0));
    const Ad nearlyFull = classad::AdBuilder(plain.idle)
                              .set("Cpus", plain.busy.front().find("Cpus"))
                              .set("Memory", plain.busy.front().find("Memory"))
                              .build();
    scene::Contest large = contest;
    large.running = contest.running.with(
        "RequestMemory", Value::integer(static_cast<std::int64_t>(kind.amount(synth::kMemory) / 4)));
    all.push_back({large.fullMachine({.cores = cores}), nearlyFull});
  }
  for (const Spread* spread : spreads) {
    all.push_back(withValues(plain, spread->attribute, spread->high, spread->low));
    all.push_back(withValues(plain, spread->attribute, spread->low, spread->high));
  }
  return all;
}

// Whether the idle slot, which likes the job as well as the busy one does, lost on the pre-job rank.
bool passesOverIdleSlot(const scene::Contest& contest, const match::Choice& choice) {
  if (choice.winner() == nullptr || choice.winner()->kind == match::MatchKind::Idle) return false;
  const match::SlotVerdict& busy = *choice.winner();
  const match::SlotVerdict& idle = choice.verdicts.back();
  if (!idle.matches() || busy.keys.unknown[match::kPreJobRank] || idle.keys.unknown[match::kPreJobRank])
    return false;
  return match::decidingKey(busy.keys, idle.keys) == match::kPreJobRank &&
         contest.rankOf(busy.slot, contest.waiting) == contest.rankOf(idle.slot, contest.waiting);
}

std::string scoreTable(const scene::Contest& contest, const match::Choice& choice) {
  const std::vector<std::string> read = classad::referencedNames(contest.policy.preJobRank);
  const std::array verdicts = {choice.winner(), &choice.verdicts.back()};
  std::vector<std::vector<std::string>> rows = {
      {"slot", "state"}, {verdicts[0]->name, "busy"}, {verdicts[1]->name, "idle"}};
  for (const std::string& name : read) {
    const std::array values = {match::numberIn(verdicts[0]->slot, name),
                               match::numberIn(verdicts[1]->slot, name)};
    if (!values[0] || !values[1] || values[0] == values[1]) continue;
    rows[0].push_back(name);
    for (std::size_t row = 0; row < verdicts.size(); ++row)
      rows[row + 1].push_back(formatNumber(values[row].value_or(0)));
  }
  rows[0].emplace_back("pre-job rank");
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    const double score = verdicts[row]->keys.values[match::kPreJobRank];
    rows[row + 1].push_back(score == std::numeric_limits<double>::lowest() ? "undefined"
                                                                           : formatNumber(score));
  }
  return std::string(trimRight(table(rows, "ll" + std::string(rows[0].size() - 2, 'r'))));
}

lint::Fix putIdleSlotsFirst(const lint::Context& context, scene::Contest contest, const Rivals& rivals) {
  const scene::Manager& manager = *contest.manager;
  const std::string setting =
      cat("set NEGOTIATOR_PRE_JOB_RANK = ", kIdleFirst, scene::onHost(context, manager.daemon()));
  contest.policy.preJobRank = classad::parseBuiltIn(kIdleFirst);
  const match::Choice replay = contest.choose(rivals.all());
  if (replay.winner() != &replay.verdicts.back() || passesOverIdleSlot(contest, replay) ||
      match::decidingKey(replay.winner()->keys, replay.verdicts[replay.ranking.back()].keys) !=
          match::kPreJobRank) {
    return lint::Fix::advice(
        cat("upgrade the negotiator to 8.8 or turn ALLOW_PSLOT_PREEMPTION off, then ", setting));
  }
  if (manager.preJobRank().isWritten()) {
    return lint::Fix::advice(setting + ", and move this expression to NEGOTIATOR_POST_JOB_RANK");
  }
  return scene::assign(manager.daemon(), manager.preJobRank(), kIdleFirst,
                       setting + "; the job then takes the idle slot");
}

lint::Finding describePassedOver(const lint::Context& context, const scene::Contest& contest,
                                 const Rivals& rivals, const match::Choice& choice) {
  const scene::Manager& manager = *contest.manager;
  const pool::Knob& preJobRank = manager.preJobRank();
  lint::Finding finding{
      .message = cat("running jobs are evicted while other slots stand idle: ",
                     preJobRank.isDefault() ? "the built-in " : "",
                     "NEGOTIATOR_PRE_JOB_RANK scores a busy slot higher"),
      .primary =
          contest.isByRank() ? preJobRank.valueSpan() : scene::writtenPlace(preJobRank, contest.cause()),
      .knob = preJobRank.name(),
      .evidence = {cat(contest.describe(), ", although another machine has room:\n",
                       scoreTable(contest, choice))},
      .fix = putIdleSlotsFirst(context, contest, rivals),
      .restsOn = {&preJobRank, &contest.cause(), &manager.preemptionSwitch(),
                  &contest.kind->knob("MaxJobRetirementTime")},
  };
  if (finding.primary != contest.cause().valueSpan()) finding.related.push_back(contest.causeNote());
  if (preJobRank.isDefault()) finding.related.push_back({{}, "the built-in value is " + preJobRank.text()});
  return finding;
}

// The smallest and the largest kind of slot stand for all that lie between.
std::vector<const scene::SlotKind*> extremeKinds(lint::Context& context, const pool::Daemon& negotiator) {
  std::vector<const scene::SlotKind*> kinds;
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const scene::SlotKind& kind : scene::slotKinds(context, *startd)) {
      if (kind.plan().known()) kinds.push_back(&kind);
    }
  }
  const auto size = [](const scene::SlotKind* kind) {
    return std::pair(kind->amount(synth::kCpus), kind->amount(synth::kMemory));
  };
  const auto [least, most] = std::minmax_element(kinds.begin(), kinds.end(),
                                                 [&size](auto* a, auto* b) { return size(a) < size(b); });
  if (kinds.empty() || size(*least) == size(*most)) return {};
  return {*most, *least};
}

void checkBusyOutranksIdle(lint::Context& context, const pool::Daemon& negotiator) {
  if (!scene::managerOf(context, negotiator).preJobRank().isSet()) return;
  const std::vector<const scene::Contest*> contests = scene::contestsUnder(context, negotiator);
  if (contests.empty()) return;
  const std::vector<const scene::SlotKind*> others = extremeKinds(context, negotiator);
  std::set<std::pair<match::MatchKind, std::string>> tried;
  for (const scene::Contest* contest : contests) {
    if (!tried.emplace(contest->how, contest->kind->fingerprint()).second) continue;
    if (!contest->kind->plan().known() || !scene::isShortRetirement(contest->kind->retirement())) continue;
    for (const Rivals& rivals : situations(*contest, others)) {
      const match::Choice choice = contest->choose(rivals.all());
      if (!passesOverIdleSlot(*contest, choice)) continue;
      context.add(describePassedOver(context, *contest, rivals, choice));
      return;
    }
  }
}

}  // namespace

extern const lint::Rule kBusySlotOutranksIdle{
    .name = "busy-slot-outranks-idle",
    .group = &lint::kPlacement,
    .summary = "The negotiator evicts a job although an idle slot would do.",
    .why =
        "The negotiator sorts the slots that match by NEGOTIATOR_PRE_JOB_RANK, then the job's rank, then "
        "NEGOTIATOR_POST_JOB_RANK. Only after those does it prefer a slot that needs no eviction.\n\n"
        "The built-in pre-job rank gives an unclaimed slot 1,000,000 points and takes away 100,000 for each "
        "core and "
        "one for each MiB. So a busy one-core dynamic slot beats a partitionable slot with 11 or more free "
        "cores, or "
        "fewer if it has much memory. A rank on speed or size alone has the same effect. With "
        "ALLOW_PSLOT_PREEMPTION a "
        "partitionable slot that must evict has no RemoteOwner, and earns the points for being unclaimed as "
        "well; test "
        "RemoteUser instead, which it is given from 8.8.\n\n"
        "Keep other preferences, such as packing, in NEGOTIATOR_POST_JOB_RANK. Ranks are rounded to single "
        "precision, "
        "so a huge weight erases the small terms beside it. A submitter that is over its share is offered "
        "only "
        "preemptions by RANK, whatever the order.",
    .exceptions =
        "It is silent if the negotiator cannot preempt, or if jobs have an hour or more of retirement. A "
        "machine "
        "of unstated size is taken to have 32 cores and 128 GiB; NUM_CPUS and MEMORY, or the project file, "
        "give the real size.",
    .bad =
        "# host: cm\nuse ROLE : CentralManager\n"
        "# host: worker\nuse ROLE : Execute\nNUM_CPUS = 32\nRANK = (Owner == \"alice\")\n",
    .good =
        "# host: cm\nuse ROLE : CentralManager\nNEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)\n"
        "# host: worker\nuse ROLE : Execute\nNUM_CPUS = 32\nRANK = (Owner == \"alice\")\n",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm` and `pslotMultiMatch`",
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkBusyOutranksIdle,
};

}  // namespace condor_policy::rules
