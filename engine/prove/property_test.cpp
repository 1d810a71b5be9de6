// Holds the proofs to the engine, on random policies. PROVE_SEEDS=N runs N of them.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "engine/classad/parser.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/choice.h"
#include "engine/negotiator/read_policy.h"
#include "engine/prove/equivalence.h"
#include "engine/prove/prove.h"
#include "engine/schedd/jobs.h"
#include "engine/source/text.h"
#include "engine/startd/partition.h"
#include "engine/startd/policy.h"
#include "engine/startd/slot.h"
#include "engine/startd/slots.h"

namespace condor_policy::prove {
namespace {

using classad::Ad;

constexpr int kRunsSampled = 50;
constexpr int kRivalsForEachRun = 40;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  bool oneIn(unsigned count) { return random_() % count == 0; }
  // Of the choices parted by semicolons.
  std::string pick(std::string_view choices) {
    const std::vector<std::string_view> each = split(choices, ';');
    return std::string(each[random_() % each.size()]);
  }
  std::int64_t number(std::string_view choices) { return parseInteger(pick(choices)).value_or(0); }

  std::string ofJob() {
    return pick(
        R"(Lab =?= "a";Lab == "a";Lab =!= "b";Lab is undefined;Owner == "ann";RequestCpus > 1;RequestCpus <= 2)");
  }
  std::string ofRun() {
    return pick(
        "TotalJobRunTime > 3600;time() - JobStart < 600;KeyboardIdle < 60;MemoryUsage > Memory;"
        "time() - EnteredCurrentActivity >= 7200;Cpus > 2");
  }
  std::string joined(const std::string& first, const std::string& second) {
    return cat(first, pick(" && ; && ; || "), second);
  }

  std::string config() {
    std::string text = "use ROLE : Personal\nMEMORY = 16000\n";
    const auto maybe = [&](unsigned odds, std::string_view knob, const std::string& value) {
      if (oneIn(odds)) text += cat(knob, " = ", value, '\n');
    };
    maybe(1, "NUM_CPUS", pick("4;16"));
    maybe(3, "SLOT_TYPE_1", "cpus=2\nNUM_SLOTS_TYPE_1 = 2\nSLOT_TYPE_1_PARTITIONABLE = false");
    maybe(2, "START", oneIn(2) ? ofJob() : cat("KeyboardIdle > 900 && ", ofJob()));
    const std::string favoured = ofJob();
    maybe(2, "RANK", cat('(', favoured, ')', pick("; * 10; + Cpus; - RequestCpus")));
    const std::string condition = ofRun();
    maybe(4, "PREEMPT", joined(condition, ofJob()));
    maybe(6, "WANT_SUSPEND", ofJob());
    maybe(2, "MaxJobRetirementTime", oneIn(2) ? pick("1000;3600;86400") : cat('(', ofJob(), ") * 86400"));
    const std::string victim = ofRun();
    maybe(3, "PREEMPTION_REQUIREMENTS",
          joined(victim, pick("RemoteUserPrio > 1.2 * SubmitterUserPrio;Lab =?= \"a\"")));
    maybe(3, "ALLOW_PSLOT_PREEMPTION", "true");
    maybe(4, "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "true");
    maybe(10, "NEGOTIATOR_CONSIDER_PREEMPTION", "false");
    maybe(3, "NEGOTIATOR_PRE_JOB_RANK", pick("isUndefined(RemoteUser);isUndefined(RemoteOwner);Cpus"));
    maybe(6, "SYSTEM_PERIODIC_HOLD", joined("time() - EnteredCurrentStatus > 7200", ofJob()));
    return text;
  }

  std::vector<std::string> property(unsigned seed) {
    std::vector<std::string> words = {std::string(
        splitAny("never-evicted idle-first never-evicted never-starts never-evicted can-start")[seed % 6])};
    const bool isEviction = words.front() == "never-evicted";
    if (words.front() == "can-start") {
      words.insert(words.end(), {"--job", ofJob() + " && RequestCpus <= 2 && RequestMemory <= 2000"});
    } else if (words.front() == "never-starts" || (isEviction && oneIn(2))) {
      words.insert(words.end(), {"--job", ofJob()});
    }
    if (isEviction && oneIn(4)) words.insert(words.end(), {"--by", ofJob()});
    if (isEviction && !oneIn(4)) words.insert(words.end(), {"--within", pick("10m;55m;1h;2h;1d")});
    return words;
  }

  Ad job() {
    const std::string owner = pick("ann;bob;Ann");
    const Ad plain = schedd::plainJob({.owner = owner}, {number("1;1;2;4"), number("100;2000;9000")});
    const std::string lab = pick(R"(;"a";"a";"A";"b";1)");
    return lab.empty() ? plain : plain.with("Lab", classad::parseBuiltIn(lab));
  }

 private:
  std::mt19937 random_;
};

bool meets(const Selector& selector, const Ad& job) {
  return !selector || classad::evaluate(selector.expr, job).isTrue();
}

// Whether the startd's state machine tells the job to go at this moment.
bool isSignalled(const startd::ClaimRules& rules, const Ad& ad, const Ad& job,
                 const classad::Context& context) {
  startd::Slot slot(ad);
  slot.setJob(job);
  for (int poll = 0; poll < 4; ++poll) {
    const startd::Transition transition = slot.poll(rules, context);
    if (transition == startd::Transition::Vacate || transition == startd::Transition::Kill) return true;
  }
  return false;
}

// Looks for a breach with the matchmaker, the startd's policy and synthesised ads, and none of the prover's
// model.
class Sampler {
 public:
  Sampler(const pool::Pool& pool, const Property& property, Dice& dice)
      : property_(property),
        dice_(dice),
        startd_(pool.daemonOrDefaults(pool::DaemonKind::Startd)),
        hold_(pool.daemonOrDefaults(pool::DaemonKind::Schedd).knob("SYSTEM_PERIODIC_HOLD").expr()),
        policy_(negotiator::readPolicy(pool)),

        idle_(startd::makeSlots(startd_, startd::planSlots(startd_), {"one", "two"})),
        rules_(startd::ClaimRules::of(startd_, {})) {
    for (int count = 0; count < 3 * kRivalsForEachRun; ++count) jobs_.push_back(dice.job());
  }

  // A description of the first that is found.
  std::string findBreach() {
    for (int run = 0; run < kRunsSampled; ++run) {
      const Ad& job = anyJob();
      const bool starts =
          negotiator::chooseSlot(policy_, job, {idle_.front()}, {}, startd::kDefaultNow).winner() != nullptr;
      const bool isAbout = meets(property_.job, job);
      const PropertyKind kind = property_.kind;
      if (isAbout && kind == (starts ? PropertyKind::NeverStarts : PropertyKind::CanStart))
        return classad::toLongForm(job);
      if (!starts || kind == PropertyKind::CanStart || (kind == PropertyKind::NeverEvicted && !isAbout))
        continue;
      if (std::string breach = findBreachInRunOf(job); !breach.empty()) return breach;
    }
    return "";
  }

 private:
  const Ad& anyJob() { return jobs_[next_++ % jobs_.size()]; }

  std::string findBreachInRunOf(const Ad& idleJob) {
    const classad::Context start{.now = startd::kDefaultNow};
    const std::int64_t age =
        dice_.number("0;300;599;600;2999;3000;3599;3600;3601;7199;7201;85800;86399;86400;900000");
    const classad::Context later{.now = startd::kDefaultNow + age};
    std::optional<startd::Carving> carving;
    if (negotiator::isPartitionable(idle_.front()))
      carving = *startd::carve(idle_.front(), idleJob, rules_, start);
    const Ad claimed = carving ? carving->dynamicSlot : startd::claim(idle_.front(), idleJob, rules_, start);
    const classad::Value usage = classad::Value::integer(dice_.number("50;20000"));
    const Ad job = schedd::startJob(idleJob).with("MemoryUsage", usage);
    const Ad slot = startd::advance(claimed, &job, later)
                        .with("MemoryUsage", usage)
                        .with("KeyboardIdle", classad::Value::integer(dice_.number("0;5000")));
    const std::string scene =
        cat("after ", age, " s of\n", classad::toLongForm(job), "\non\n", classad::toLongForm(slot));
    const auto isInTime = [&](std::int64_t wait) {
      return age + wait < property_.within.value_or(INT32_MAX);
    };

    if (property_.kind == PropertyKind::NeverEvicted && !property_.by) {
      if (isInTime(0) && isSignalled(rules_, slot, job, later)) return "PREEMPT " + scene;
      if (hold_ && isInTime(0) && classad::evaluate(hold_, job, nullptr, later).isTrue())
        return "hold " + scene;
    }

    std::vector<Ad> slots = {idle_.back(), slot};
    if (carving) slots.push_back(startd::refreshChild(carving->parent, slot));
    const bool inTime =
        isInTime(startd::evictionTimes(startd::withPolicy(rules_, slot), job, later).signalAfter);
    for (int rival = 0; rival < kRivalsForEachRun; ++rival) {
      const Ad& waiting = anyJob();
      const negotiator::Priorities priorities = {
          {negotiator::submitterOf(job), {dice_.oneIn(2) ? 500.0 : 9000.0}}};
      const negotiator::Choice choice =
          negotiator::chooseSlot(policy_, waiting, slots, priorities, later.now);
      if (breaks(choice, waiting, inTime)) return cat(scene, "\nfor\n", classad::toLongForm(waiting));
    }
    return "";
  }

  bool breaks(const negotiator::Choice& choice, const Ad& waiting, bool inTime) const {
    const auto evicts = [&choice](std::size_t index) { return !choice.verdicts[index].victims.empty(); };
    const std::vector<std::size_t>& order = choice.ranking;
    const auto firstEviction = std::find_if(order.begin(), order.end(), evicts);
    switch (property_.kind) {
      case PropertyKind::NeverEvicted:
        return firstEviction != order.end() && inTime && meets(property_.by, waiting);
      case PropertyKind::IdleFirst: return !std::all_of(firstEviction, order.end(), evicts);
      default: return !order.empty() && meets(property_.job, waiting);
    }
  }

  const Property& property_;
  Dice& dice_;
  const pool::Daemon& startd_;
  classad::Expr hold_;
  negotiator::Policy policy_;

  std::vector<Ad> idle_;
  startd::ClaimRules rules_;
  std::vector<Ad> jobs_;
  std::size_t next_ = 0;
};

// From the ads alone, as someone would who was given them.
void checkReplays(const pool::Pool& pool, const Property& property, const Counterexample& example) {
  const classad::Context context{.now = example.now};
  if (property.kind == PropertyKind::NeverEvicted) {
    CHECK(meets(property.job, example.runningJob));
    CHECK(example.evictedAfter < property.within.value_or(INT32_MAX));
  }
  if (example.cause == Cause::StartdPreempt) {
    const startd::ClaimRules rules =
        startd::ClaimRules::of(*example.startd, startd::SlotIdentity::of(example.slots.front()));
    CHECK(startd::decide(startd::withPolicy(rules, example.slots.front()), example.runningJob, context)
              .action == startd::PolicyAction::Evict);
  } else if (example.cause == Cause::SystemHold) {
    CHECK(
        classad::evaluate(example.events.back().knob->expr(), example.runningJob, nullptr, context).isTrue());
  } else if (const auto& negotiation = example.negotiation) {
    const negotiator::Choice choice =
        negotiator::chooseSlot(negotiator::readPolicy(pool), negotiation->job, negotiation->slots,
                               negotiation->priorities, example.now);
    CHECK(meets(property.kind == PropertyKind::NeverEvicted ? property.by : property.job, negotiation->job));
    REQUIRE((choice.winner() == nullptr) == (example.cause == Cause::Refused));
    if (example.cause != Cause::Refused && example.cause != Cause::Starts)
      CHECK(!choice.winner()->victims.empty());
    if (property.kind == PropertyKind::IdleFirst) CHECK(choice.verdicts.back().matches());
  }
}

TEST_CASE("sampling breaks nothing that holds, and whatever fails replays") {
  const char* asked = std::getenv("PROVE_SEEDS");
  const auto seeds = static_cast<unsigned>(parseInteger(asked != nullptr ? asked : "").value_or(24));
  unsigned held = 0;
  unsigned failed = 0;
  unsigned failedBySampling = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string config = dice.config();
    const std::vector<std::string> words = dice.property(seed);
    INFO("seed ", seed, ": ", join(words, " "), "\n", config);
    const pool::Pool pool = pool::Pool::fromTexts({{"host", config}});
    const Property property = *parseProperty(words, pool.sources(), pool.version());
    const Result<Proof> proof = prove(pool, property);
    REQUIRE(proof);
    const std::string breach = Sampler(pool, property, dice).findBreach();
    for (const Note& doubt : proof->doubts) {
      // Whether a job starts before the schedd holds it is a race, so that one doubt is right.
      CHECK_MESSAGE(doubt.message.ends_with("is true of every such job while it waits"), doubt.message);
    }
    if (proof->verdict == Verdict::Holds) {
      ++held;
      CHECK(breach == "");
    } else if (proof->counterexample) {
      ++failed;
      failedBySampling += breach.empty() ? 0 : 1;
      checkReplays(pool, property, *proof->counterexample);
    }
  }
  INFO(held, " held and ", failed, " failed, ", failedBySampling, " of them by sampling too");
  CHECK(held >= seeds / 5);
  CHECK(failed >= seeds / 5);
  // A sampler that finds nothing would prove nothing.
  CHECK(failedBySampling > failed / 2);
}

// Whether the job starts on the host's first slot, and whether it is then told to go at once.
std::string fateOf(const pool::Daemon& daemon, const Ad& job) {
  const classad::Context context{.now = startd::kDefaultNow};
  const startd::ClaimRules rules = startd::ClaimRules::of(daemon, {});
  startd::Slot parent(startd::makeSlots(daemon, startd::planSlots(daemon), {"one"}).front());
  const Result<startd::Slot> slot = parent.carve(job, rules, context);
  if (!slot) return "refused";
  return isSignalled(rules, slot->ad(), job, context) ? "evicted" : "runs";
}

TEST_CASE("two policies that behave alike give each sampled job the same fate") {
  const char* asked = std::getenv("PROVE_SEEDS");
  const auto seeds = static_cast<unsigned>(parseInteger(asked != nullptr ? asked : "").value_or(24));
  unsigned alike = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string knob = dice.pick("START;PREEMPT");
    const std::string terms = cat("A = (", dice.ofJob(), ")\n");
    const std::string head = cat("use ROLE : Execute\n", terms, "B = (", dice.ofJob(), ")\n", knob, " = ");
    const std::string before = head + "$(A) && $(B)\n";
    const std::string after =
        head + dice.pick(
                   "$(B) && $(A);!(!$(A) || !$(B));$(A) ? $(B) : false;$(A) =?= true && $(B);"
                   "$(A) =!= false && $(B);$(A) || $(B);$(A)");
    INFO("seed ", seed, "\n", before, after);
    const pool::Pool old = pool::Pool::fromTexts({{"host", before}});
    const pool::Pool changed = pool::Pool::fromTexts({{"host", after + '\n'}});
    const pool::Daemon& first = old.daemonOrDefaults(pool::DaemonKind::Startd);
    const pool::Daemon& second = changed.daemonOrDefaults(pool::DaemonKind::Startd);
    if (!comparePolicy(knob, first, second).isSame()) continue;
    ++alike;
    for (int count = 0; count < 12; ++count) {
      const Ad job = dice.job();
      CHECK(fateOf(first, job) == fateOf(second, job));
    }
  }
  CHECK(alike >= seeds / 6);
}

}  // namespace
}  // namespace condor_policy::prove
