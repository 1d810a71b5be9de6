// Turns a scenario into the solver's question, once it is known which names its conditions read.
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/scenario.h"
#include "engine/schedd/lasting_values.h"
#include "engine/solve/domain.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using classad::Expr;
using facts::SlotLife;
using solve::Subject;
using Stage = Scenario::Stage;

constexpr std::string_view kSeldomSet = "AccountingGroup NiceUser";
constexpr std::size_t kEvaluationsPerNode = 4;

solve::Question withoutJobAttributes(solve::Question question, const std::vector<std::string_view>& names) {
  for (Subject& subject : question.subjects) {
    if (subject.kind == solve::AdKind::Job) leaveOut(subject, names);
  }
  return question;
}

solve::Answer preferring(const std::optional<solve::Term>& preference, solve::Question question,
                         solve::Answer answer) {
  if (!answer.witness || !preference || answer.witness->evaluate(*preference).isTrue()) return answer;
  question.require(solve::isTrue(*preference));
  solve::Answer preferred = solve::ask(question);
  return preferred.found() ? std::move(preferred) : std::move(answer);
}

// Any one series of draws may come, so an example under one is an example. The first draw is what counts
// most.
std::optional<solve::Answer> byChance(solve::Question question) {
  constexpr std::uint64_t kSeedsToChooseFrom = 4096;
  const Expr draw = classad::parseBuiltIn("random()");
  std::map<double, std::uint64_t> byFirstDraw;
  for (std::uint64_t seed = 0; seed < kSeedsToChooseFrom; ++seed)
    byFirstDraw[classad::evaluate(draw, {}, nullptr, {.seed = seed}).toNumber().value_or(0)] = seed;
  for (const std::uint64_t seed :
       {byFirstDraw.begin()->second, byFirstDraw.rbegin()->second, std::uint64_t{0}}) {
    question.options.seed = seed;
    if (solve::Answer answer = solve::ask(question); answer.found()) return answer;
  }
  return std::nullopt;
}

bool mayHave(const Scenario::Part& slot, SlotLife life, std::string_view name, bool mayDrain) {
  const bool isNew = slot.stage == Stage::Asked || slot.stage == Stage::Claimed;
  switch (life) {
    case SlotLife::Custom:
    case SlotLife::OfPendingClaim: return false;
    case SlotLife::OfClaim:
    case SlotLife::OfClaimant: return slot.stage >= Stage::Claimed;
    case SlotLife::OfRun:
      // The startd adds these only to the ad that it sends out.
      if (facts::isListedIn("StarterPid JobPid", name) && !slot.isSeenByNegotiator &&
          !copiesFromJob(slot.kind->claimRules, name))
        return false;
      return slot.stage >= (startsWithIgnoreCase(name, "TotalClaim") ? Stage::Starting : Stage::Reused);
    case SlotLife::OfDrain: return mayDrain && slot.stage == Stage::Running;
    case SlotLife::OfParent: return slot.kind->partitionable && !slot.dynamic;
    case SlotLife::OfChild: return slot.dynamic;
    case SlotLife::OfHistory: return !(isNew && slot.dynamic);
    case SlotLife::OfCollector: return slot.stage == Stage::Offered || slot.isSeenByNegotiator;
    default: return true;
  }
}

// Whether the slot's attribute may have any value at this step from a match to the start, whatever it had at
// the last. A derivation outranks that.
bool isOpenAtStart(const Scenario::Part& slot, SlotLife life, std::string_view name, bool machineMayChange) {
  if (slot.stage != Stage::Asked && slot.stage != Stage::Claimed) return false;
  if (slot.kind->published.isKeptByStartd(name)) return true;
  if (life == SlotLife::Measured) return machineMayChange && !slot.kind->attributes.has(name);
  if (life == SlotLife::Unlisted)
    return !slot.kind->attributes.has(name) && !slot.kind->published.isNeverPublished(name);
  return slot.stage == Stage::Claimed && (life == SlotLife::OfClaim || life == SlotLife::OfClaimant);
}

bool isDerived(const solve::Question& question, AdId ad, std::string_view name) {
  return std::ranges::any_of(question.derivations, [&](const solve::Derivation& one) {
    return one.ad == ad && equalsIgnoreCase(one.name, name);
  });
}

}  // namespace

NameSet Scenario::namesRead() const {
  NameSet names;
  std::vector<Expr> waiting = mapEach(terms_, &solve::Term::expr);
  while (!waiting.empty()) {
    const Expr expr = std::move(waiting.back());
    waiting.pop_back();
    for (const std::string& name : classad::referencedNames(expr)) {
      if (!names.insert(name).second) continue;
      for (const Subject& subject : question_.subjects) {
        if (Expr definition = subject.fixed.find(name)) waiting.push_back(std::move(definition));
      }
    }
  }
  return names;
}

NameSet Scenario::openAtStart() const {
  NameSet open = writtenAtStart_;
  for (const std::string& name : namesRead()) {
    const SlotLife life = facts::slotLifeOf(name, question_.options.version, question_.options.resources);
    for (AdId ad = 0; ad < parts_.size(); ++ad) {
      if (parts_[ad].kind != nullptr &&
          isOpenAtStart(parts_[ad], life, name, surroundings_.machineMayChange) &&
          !isDerived(question_, ad, name))
        open.insert(name);
    }
  }
  return open;
}

std::vector<std::vector<const schedd::QueueInvariant*>> Scenario::invariantsInPlay() const {
  std::vector<std::vector<const schedd::QueueInvariant*>> hosts(surroundings_.queues.size());
  if (hosts.empty()) return hosts;
  NameSet read = namesRead();
  // The model's own expressions read these.
  read.insert({"AccountingGroup", "NiceUser"});
  const auto matters = [&read](const schedd::QueueInvariant& invariant) {
    if (!invariant.attribute.empty()) return read.contains(invariant.attribute);
    // What the solver may not get past is worth asking only if it can bear on the answer.
    return !schedd::isHardToSolve(invariant.condition) ||
           std::ranges::any_of(namesIn(invariant.condition),
                               [&read](const auto& name) { return read.contains(name); });
  };
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      for (const schedd::QueueInvariant& invariant : surroundings_.queues[host].second) {
        if (hasItem(hosts[host], &invariant) || !matters(invariant)) continue;
        hosts[host].push_back(&invariant);
        read.merge(namesIn(invariant.condition));
        hasGrown = true;
      }
    }
  }
  return hosts;
}

std::vector<std::string> Scenario::assumptions() const {
  bool restsOnKnob = false;
  bool takesUndefinedForAbsent = false;
  for (const auto& invariants : invariantsInPlay()) {
    for (const schedd::QueueInvariant* invariant : invariants) {
      takesUndefinedForAbsent |= invariant->takesUndefinedForAbsent;
      restsOnKnob |= invariant->knob->isSet();
    }
  }
  std::vector<std::string> clauses;
  if (restsOnKnob) {
    clauses.emplace_back(
        "every job came through a submit host's transforms and submit requirements, and has not changed "
        "since: none flocks in, is edited, or has its request raised for a retry");
  }
  if (takesUndefinedForAbsent)
    clauses.emplace_back("no job is submitted with an attribute that is set to UNDEFINED");
  return clauses;
}

void Scenario::requireQueuedJobs(solve::Question& question) const {
  const auto hosts = invariantsInPlay();
  for (const AdId job : queued_) {
    const bool isLater = parts_[job].self != job;
    const auto known = submitHosts_.find(parts_[job].self);
    std::vector<solve::Condition> ways;
    bool mayBeAnyJob = hosts.empty();
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      if (known != submitHosts_.end() && known->second != surroundings_.queues[host].first) continue;
      std::vector<solve::Condition> all;
      for (const schedd::QueueInvariant* invariant : hosts[host]) {
        if (!isLater || invariant->mayVary)
          all.push_back(solve::isTrue({withOwnClock(invariant->condition), job}));
      }
      mayBeAnyJob |= all.empty();
      ways.push_back(solve::allOf(std::move(all)));
    }
    if (!mayBeAnyJob && !ways.empty())
      question.require(ways.size() == 1 ? std::move(ways.front()) : solve::anyOf(std::move(ways)));
  }
}

config::Grounds Scenario::programsRead() const {
  config::Grounds grounds;
  const auto isOnlyJobs = [this](const Expr& name, const solve::Term& term) {
    const bool myIsSlot = parts_[term.my].kind != nullptr;
    return myIsSlot ? name.scope() == classad::Scope::Target
                    : name.scope() == classad::Scope::My || !term.target;
  };
  for (const solve::Term& term : terms_) {
    const SlotKind* kind =
        parts_[parts_[term.my].kind != nullptr ? term.my : term.target.value_or(term.my)].kind;
    if (kind == nullptr || !kind->published.runsPrograms()) continue;
    NameSet own;
    for (const Expr& name : classad::references(term.expr)) {
      if (!isOnlyJobs(name, term)) own.emplace(name.name());
    }
    for (const std::string& name : negotiator::withOwnReferences(kind->attributes, std::move(own))) {
      if (std::optional<config::Premise> program = kind->published.programThatMaySet(name))
        grounds.add(*std::move(program));
    }
  }
  return grounds;
}

bool Scenario::siteReadsOfJob(std::string_view name) const {
  const auto mentions = [name](const Expr& expr, bool slotHasIt) {
    return std::ranges::any_of(classad::references(expr), [&](const Expr& one) {
      return one.isAttribute(name) && (!slotHasIt || one.scope() == classad::Scope::Target);
    });
  };
  for (const auto& invariants : invariantsInPlay()) {
    for (const schedd::QueueInvariant* invariant : invariants) {
      if (mentions(invariant->condition, false)) return true;
    }
  }
  const startd::PolicyTests& tests = startd::policyTests();
  const std::array builtIn = {&tests.retirementIsOver, &tests.retirementLeft, &tests.machineVacateTime};
  for (const solve::Term& term : terms_) {
    const auto isIt = [&term](const Expr* test) { return test->identity() == term.expr.identity(); };
    if (std::ranges::none_of(builtIn, isIt) && mentions(term.expr, false)) return true;
  }
  return std::ranges::any_of(parts_, [&](const Part& part) {
    const auto readsIt = [&](const auto& one) { return mentions(one.expr, part.kind->attributes.has(name)); };
    return part.kind != nullptr && (copiesFromJob(part.kind->claimRules, name) ||
                                    std::ranges::any_of(part.kind->configured, readsIt));
  });
}

void Scenario::settleSlotName(solve::Question& question, AdId ad, const std::string& name,
                              SlotLife life) const {
  const Part& part = parts_[ad];
  Subject& slot = question.subjects[ad];
  const startd::PublishedNames& published = part.kind->published;
  const bool isGiven = slot.lacking != solve::Lacking::Standard;
  if (isGiven && part.stage == Stage::Offered) return;
  const bool isAlwaysThere =
      life == SlotLife::OfClaim
          ? part.stage == Stage::Claimed || part.stage == Stage::Running
          : part.stage == Stage::Running && (facts::isListedIn("JobId GlobalJobId", name) ||
                                             facts::isListedIn(facts::kSampledByStartd, name));
  if (isAlwaysThere)
    question.require(solve::negated(solve::is(solve::Outcome::Undefined, {ownAttribute(name), ad})));
  if (isOpenAtStart(part, life, name, surroundings_.machineMayChange)) return slot.free.push_back(name);
  // The table of attributes lacks some that slots have.
  const auto isStandard = [&] {
    const auto known = facts::findAttribute(name, question.options.version, question.options.resources);
    return known && (known->sides.empty() || known->isOn(facts::Carrier::Slot));
  };
  if (published.isKeptByStartd(name) ||
      (surroundings_.cron == CronAttributes::Any && published.programThatMaySet(name))) {
    if (!isGiven && (life == SlotLife::Custom || slot.fixed.has(name) || startsWithIgnoreCase(name, "Has")))
      slot.free.push_back(name);
  } else if (part.kind->attributes.has(name)) {
    if (facts::isWrittenByClaim(life) && mayHave(part, life, name, false)) slot.free.push_back(name);
  } else if (life == SlotLife::Custom || published.isNeverPublished(name)) {
    // The model has attributes of its own.
    if (!solve::isNamedFree(slot, name)) leaveOut(slot, std::array{name});
  } else if (!mayHave(part, life, name, surroundings_.mayDrain)) {
    slot.absent.push_back(name);
  } else if (life == SlotLife::OfCollector && startsWithIgnoreCase(name, "NegotiatorMatchExpr")) {
    leaveOut(slot, std::array{name});
  } else if (!isGiven && !slot.fixed.has(name) && !isStandard()) {
    // A copy of an ad takes over only what is standard.
    if (part.stage != Stage::Asked && part.stage != Stage::Claimed) {
      slot.free.push_back(name);
    } else if (!isDerived(question, ad, name)) {
      question.deriveIfDefined(ad, name, {ownAttribute(name), *slot.sameAs});
    }
  }
}

// Settles which of the names in play each ad may have.
solve::Question Scenario::finished() const {
  solve::Question question = question_;
  std::size_t nodes = 0;
  for (const std::string& name : namesRead()) {
    for (const Subject& subject : question.subjects) {
      if (const Expr own = subject.fixed.find(name))
        classad::forEachNode(own, [&nodes](const Expr&) { ++nodes; });
    }
    // A job that asks for less time only gets its signal later, so it need not ask unless the site looks.
    if (facts::isListedIn(kJobsOwnTimes, name) && !surroundings_.givenTimes.contains(name) &&
        !siteReadsOfJob(name)) {
      for (Subject& job : question.subjects) {
        if (job.kind == solve::AdKind::Job) leaveOut(job, std::array{name});
      }
      continue;
    }
    for (const auto& [attribute, law] : laws_) {
      if (equalsIgnoreCase(attribute, name)) question.require(law);
    }
    const SlotLife life = facts::slotLifeOf(name, question_.options.version, question_.options.resources);
    for (AdId ad = 0; ad < parts_.size(); ++ad) {
      if (parts_[ad].kind != nullptr) settleSlotName(question, ad, name, life);
      // The table of attributes has some only for slots that the starter or the shadow gives a job too.
      if (parts_[ad].kind == nullptr && parts_[ad].stage == Stage::Running && life != SlotLife::Custom &&
          facts::jobLifeOf(name, question.options.version, question.options.resources) !=
              facts::JobLife::Submitted &&
          !solve::domainOf(question.subjects[ad], name, question.options))
        question.subjects[ad].free.push_back(name);
    }
  }
  requireQueuedJobs(question);
  // Z3's work grows faster with the policy than the search's does.
  question.options.searchLimit += nodes * kEvaluationsPerNode;
  return question;
}

solve::Answer Scenario::ask() const {
  solve::Question question = finished();
  solve::Answer answer = solve::ask(question);
  if (answer.unknown() && answer.unmodelled && answer.unmodelled.isCall("random")) {
    if (std::optional<solve::Answer> found = byChance(question)) return *std::move(found);
  }
  if (answer.unknown()) {
    // What few jobs have is also what the solver finds hardest, and an example seldom needs it.
    solve::Question plain = withoutJobAttributes(question, splitAny(kSeldomSet));
    if (solve::Answer found = solve::ask(plain); found.found()) {
      answer = std::move(found);
      question = std::move(plain);
    }
  }
  return preferring(preference_, std::move(question), std::move(answer));
}

solve::Answer Scenario::askForEveryday(const NameSet& alsoRead) const {
  constexpr unsigned kShareOfProofLimit = 20;
  NameSet read = alsoRead;
  for (const Part& part : parts_) {
    if (part.kind != nullptr) read.merge(part.kind->namesBehind({"Start", "Rank"}));
  }
  std::vector<std::string_view> unread = splitAny(kSeldomSet);
  std::erase_if(unread, [&read](std::string_view name) { return read.contains(name); });
  solve::Question question = withoutJobAttributes(finished(), unread);
  question.options.proofLimit /= kShareOfProofLimit;
  solve::Answer answer = solve::ask(question);
  return preferring(preference_, std::move(question), std::move(answer));
}

}  // namespace condor_policy::prove
