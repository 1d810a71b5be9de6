#include "engine/prove/inquiry.h"

#include <algorithm>

#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/facts/knobs.h"
#include "engine/negotiator/autoclusters.h"
#include "engine/prove/config_doubts.h"
#include "engine/prove/copied_expressions.h"
#include "engine/prove/size_bounds.h"
#include "engine/simulate/unmodelled.h"
#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

using pool::DaemonKind;

void addNote(std::vector<Note>& notes, Note note) {
  if (!hasItem(notes, note.message, &Note::message)) notes.push_back(std::move(note));
}

Note missingHost(DaemonKind kind) {
  const std::string name = toLower(pool::subsystemName(kind));
  return {{},
          cat("no host that was given runs a ", name,
              ", so its policy is not known; add its config with --host, or "
              "what `condor_config_val -",
              name, " -dump` prints")};
}

}  // namespace

Inquiry::Inquiry(const pool::Pool& pool, const Property& property, CronAttributes cron)
    : pool_(pool), surroundings_{{.version = pool.version()}, cron}, proof_{property} {
  std::vector<const pool::Daemon*> startds = pool.daemons(DaemonKind::Startd);
  if (startds.empty()) {
    startds.push_back(&pool.daemonOrDefaults(DaemonKind::Startd));
    doubt(missingHost(DaemonKind::Startd));
  }
  std::vector<std::string> fingerprints;
  for (const pool::Daemon* startd : startds) {
    if (property.on.empty() || startd->host().name() == property.on) addKinds(*startd, fingerprints);
  }
  for (const Selector* selector : {&property.job, &property.by}) {
    if (selector->reads("RequestGPUs")) addOnce(surroundings_.options.resources, "GPUs");
  }
  surroundings_.mayDrain = std::ranges::any_of(
      ownDaemons(DaemonKind::Defrag), [](const pool::Daemon* defrag) { return drainsAtAll(*defrag); });
  surroundings_.machineMayChange = property.kind == PropertyKind::NeverStarts;
  const std::vector<classad::Expr> policy = policyOverSlots();
  namesInPolicy_ = namesIn(classad::Expr::list(policy));
  findWithheld();
  NameSet inSlots;
  for (const SlotKind& kind : kinds_) {
    for (const startd::SlotAttribute& attribute : kind.configured) inSlots.insert(attribute.name);
  }
  queues_ = Queues(pool, ownDaemons(DaemonKind::Schedd), property, std::move(inSlots));
  queues_.describe(surroundings_);
  doubtGivenNames(*this);
  NameSet copies;
  for (const SlotKind& kind : kinds_) copies.merge(copiesReadBy(policy, kind.claimRules));
  if (std::optional<Note> note = doubtAboutCopies(copies, queues_.given())) doubt(*std::move(note));
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) {
      for (const std::string& prefix : {daemon->subsystem() + '_', std::string()}) {
        for (std::string& map : daemon->knob(prefix + "CLASSAD_USER_MAP_NAMES").list())
          addOnce(surroundings_.options.userMaps, std::move(map));
      }
    }
  }
}

void Inquiry::addKinds(const pool::Daemon& startd, std::vector<std::string>& fingerprints) {
  startds_.push_back(&startd);
  doubtDaemonConfig(*this, startd);
  for (const char* list : {"STARTD_ATTRS", "STARTD_JOB_ATTRS", "STARTD_SLOT_ATTRS", "STARTD_LATCH_EXPRS"})
    consultSetting(startd.knob(list));
  consultSetting(startd.host().viewAs("STARTER").knob("NO_JOB_NETWORKING"));
  SlotKinds own = slotKindsOf(startd, MachineSizes::Any);
  if (own.isStandIn) own.kinds.clear();
  for (Note& note : own.doubts) doubt(std::move(note));
  std::string company = startd.knob("COLLECTOR_HOST").text();
  for (const DaemonKind other : {DaemonKind::Negotiator, DaemonKind::Schedd, DaemonKind::Defrag}) {
    for (const pool::Daemon* daemon : pool_.daemonsWith(startd.host(), other))
      company += daemon->host().name() + ' ';
  }
  // Defrag drains a static slot only beside a partitionable one.
  for (const SlotKind& kind : own.kinds) company += kind.partitionable ? 'p' : 's';

  for (SlotKind& kind : own.kinds) {
    std::string fingerprint = company + kind.fingerprint();
    for (const char* layout : {"SLOT_TYPE_", "NUM_SLOTS_TYPE_"})
      fingerprint += startd.config().raw(cat(layout, kind.planned.type)).text.str();
    for (const char* size : {"NUM_CPUS", "MAX_NUM_CPUS", "DETECTED_CPUS_LIMIT", "MEMORY"})
      fingerprint += startd.config().raw(size).text.str();
    for (const int id : kind.ids) fingerprint += cat(' ', id);
    const auto known = std::find(fingerprints.begin(), fingerprints.end(), fingerprint);
    if (known != fingerprints.end()) {
      addOnce(kinds_[known - fingerprints.begin()].hosts, startd.host().name());
      continue;
    }
    fingerprints.push_back(std::move(fingerprint));
    for (const SlotResource& resource : kind.resources) {
      if (!resource.isBasic()) addOnce(surroundings_.options.resources, resource.name);
    }
    boundSizes(pool_, kind);
    doubtSlotConfig(*this, kind);
    kinds_.push_back(std::move(kind));
  }
}

std::vector<const pool::Daemon*> Inquiry::daemonsWith(const pool::Daemon& startd, DaemonKind kind) const {
  return startd.host().isStandIn() ? pool_.daemons(kind) : pool_.daemonsWith(startd.host(), kind);
}

std::vector<const pool::Daemon*> Inquiry::ownDaemons(DaemonKind kind) const {
  std::vector<const pool::Daemon*> all;
  for (const pool::Daemon* startd : startds_) {
    for (const pool::Daemon* daemon : daemonsWith(*startd, kind)) addOnce(all, daemon);
  }
  return all;
}

std::vector<classad::Expr> Inquiry::policyOverSlots() {
  std::vector<classad::Expr> policy;
  for (const SlotKind& kind : kinds_) {
    for (const startd::SlotAttribute& one : kind.configured) {
      if (one.expr) policy.push_back(one.expr);
    }
  }
  for (const pool::Daemon* daemon : ownDaemons(DaemonKind::Negotiator)) {
    for (const facts::PolicyExpression& own : facts::allPolicyExpressions()) {
      if (own.readers == "NEGOTIATOR" && daemon->knob(own.name).isSet() &&
          !daemon->knob(own.name).isDefault())
        policy.push_back(daemon->knob(own.name).expr());
    }
    for (const auto& [name, expr] : negotiatorOf(*daemon).policy().matchExprs) policy.push_back(expr);
  }
  return policy;
}

bool Inquiry::policyReads(std::string_view patterns) const {
  return std::ranges::any_of(
      namesInPolicy_, [patterns](const std::string& name) { return facts::isListedIn(patterns, name); });
}

void Inquiry::findWithheld() {
  std::vector<classad::Ad> slots;
  NameSet read;
  for (const SlotKind& kind : kinds_) {
    slots.push_back(kind.asPublished(kind.attributes));
    read.merge(kind.namesBehind({"Start", "Rank", "NegotiatorRequirements"}));
  }
  for (const pool::Daemon* daemon : ownDaemons(DaemonKind::Negotiator)) {
    const negotiator::Policy& policy = negotiatorOf(*daemon).policy();
    std::vector<classad::Expr> own;
    for (const classad::Expr& knob : {policy.preemptionRequirements, policy.preJobRank, policy.postJobRank}) {
      if (knob) own.push_back(knob);
    }
    for (const auto& [name, expr] : policy.matchExprs) own.push_back(expr);
    for (const std::string& name : classad::referencedNames(classad::Expr::list(std::move(own)))) {
      for (const SlotKind& kind : kinds_) read.merge(kind.namesBehind({name}));
    }
    const negotiator::Autoclusters autoclusters(policy, slots, false);
    for (const std::string& name : read) {
      const auto known = facts::findAttribute(name, pool_.version());
      const bool isOfJobs = !known || known->sides.empty() || known->isOn(facts::Carrier::Job);
      if (autoclusters.isWithheld(name) && isOfJobs && !name.starts_with("Request") &&
          name != "CurrentTime" && !facts::isListedIn(facts::kAddedToRequests, name))
        surroundings_.withheld.insert(name);
    }
  }
}

bool Inquiry::narrowToQueuedJobs() {
  const bool lacksSchedd = std::ranges::any_of(startds_, [this](const pool::Daemon* startd) {
    return daemonsWith(*startd, DaemonKind::Schedd).empty();
  });
  return !lacksSchedd && queues_.narrow(surroundings_);
}

bool Inquiry::doubtEditsOf(const NameSet& attributes, const Counterexample* example) {
  const std::vector<Note> doubts = queues_.doubtsAbout(attributes, example);
  for (const Note& note : doubts) doubt(note);
  return !doubts.empty();
}

NameSet Inquiry::namesConsulted() const {
  NameSet names = namesIn(property().job.expr);
  names.merge(namesIn(property().by.expr));
  if (property().kind == PropertyKind::NeverEvicted) {
    for (const auto& [time, knob] : queues_.givenTimes()) names.insert(time);
  }
  for (const pool::Knob* knob : consulted_) {
    if (!knob->isDefault()) names.merge(namesIn(knob->expr()));
  }
  return names;
}

void Inquiry::doubtUnmodelled(std::uint8_t effects) {
  std::vector<const pool::Daemon*> readers;
  for (const pool::Daemon* startd : startds_) {
    const pool::Host& host = startd->host();
    for (const pool::Daemon* own : {startd, &host.viewAs("STARTER"), host.daemons().front()})
      addOnce(readers, own);
    for (const pool::Daemon* schedd : pool_.daemonsWith(host, DaemonKind::Schedd)) {
      for (const pool::Daemon* own :
           {schedd, &schedd->host().viewAs("SHADOW"), schedd->host().daemons().front()})
        addOnce(readers, own);
    }
    for (const DaemonKind kind : {DaemonKind::Negotiator, DaemonKind::Defrag}) {
      for (const pool::Daemon* other : pool_.daemonsWith(host, kind)) addOnce(readers, other);
    }
  }
  for (const pool::Daemon* reader : readers) {
    const bool hasJobs = reader->kind() != DaemonKind::Negotiator && reader->kind() != DaemonKind::Defrag;
    for (const auto& [knob, bearing] : simulate::unmodelledKnobs(*reader, effects)) {
      // What only ends jobs does so where they run or are queued, and makes way for no other job.
      if (bearing.effects == facts::kEndsJobs && (!hasJobs || property().by)) continue;
      if (!bearing.through.empty() && !policyReads(bearing.through)) continue;
      doubt(knob->valueSpan(), knob->name(), ' ', bearing.what, ", which is not modelled");
    }
  }
}

std::vector<const pool::Daemon*> Inquiry::daemonsFor(const SlotKind& kind, DaemonKind daemon) {
  std::vector<const pool::Daemon*> daemons = daemonsWith(*kind.startd, daemon);
  for (const pool::Daemon* each : daemons) doubtDaemonConfig(*this, *each);
  if (!daemons.empty()) return daemons;
  // Whether a job starts is the slot's to say, but a default must not rule out an eviction.
  const PropertyKind asked = property().kind;
  // With the central manager among the hosts, a negotiator that is not there may be nowhere.
  const bool mayBeNowhere = asked == PropertyKind::CanStart && daemon == DaemonKind::Negotiator &&
                            !daemonsWith(*kind.startd, DaemonKind::Collector).empty();
  if (asked == PropertyKind::NeverEvicted || asked == PropertyKind::IdleFirst || mayBeNowhere)
    doubt(missingHost(daemon));
  const pool::Daemon& other = pool_.daemonOrDefaults(daemon);
  assume(cat("the ", toLower(pool::subsystemName(daemon)),
             other.host().isStandIn() ? " has the built-in defaults" : " is that of " + other.host().name()));
  return {&other};
}

const Negotiator& Inquiry::negotiatorOf(const pool::Daemon& daemon) {
  const Negotiator* known =
      firstThat(negotiators_, [&daemon](const auto& each) { return &each.daemon() == &daemon; });
  return known != nullptr ? *known : negotiators_.emplace_back(daemon);
}

std::vector<const Negotiator*> Inquiry::negotiatorsFor(const SlotKind& kind) {
  std::vector<const Negotiator*> result;
  for (const pool::Daemon* daemon : daemonsFor(kind, DaemonKind::Negotiator)) {
    result.push_back(&negotiatorOf(*daemon));
    for (const Diagnostic& fault : result.back()->policy().faults) {
      doubt(fault.span, "the negotiator would exit: " + fault.message);
    }
    for (const char* name :
         {"PREEMPTION_REQUIREMENTS", "NEGOTIATOR_PRE_JOB_RANK", "NEGOTIATOR_SLOT_CONSTRAINT"})
      doubtUnpublished(*this, kind, daemon->knob(name));
    doubtSlotWeight(*this, kind, *daemon);
    if (property().kind == PropertyKind::IdleFirst)
      doubtOddReals(*this, daemon->knob("NEGOTIATOR_PRE_JOB_RANK"));
    consult(daemon->knob("NEGOTIATOR_SLOT_CONSTRAINT"));
    consult(daemon->knob("NEGOTIATOR_JOB_CONSTRAINT"));
  }
  return result;
}

const pool::Knob& Inquiry::consult(const pool::Knob& knob) {
  if (!addOnce(consulted_, &knob)) return knob;
  for (const config::Premise& premise : knob.grounds().premises()) {
    // The solver takes a hole for any value.
    if (premise.kind == config::PremiseKind::Hole || premise.kind == config::PremiseKind::Failure) continue;
    if (premise.kind == config::PremiseKind::Hardware) {
      doubt(knob.valueSpan(), knob.name(),
            " depends on the machine that reads it; state the host's hardware in .condor-policy.yaml");
    } else if (premise.kind == config::PremiseKind::RandomChoice) {
      doubt(knob.valueSpan(), knob.name(), " has a random part");
    } else {
      doubt(premise.span, premise.clause);
    }
  }
  return knob;
}

const pool::Knob& Inquiry::consultSetting(const pool::Knob& knob) {
  if (!consult(knob).isKnown()) doubt(knob.valueSpan(), knob.name(), " is not known");
  return knob;
}

bool isMalformed(const pool::Knob& knob) {
  return knob.parseError() != nullptr && !knob.parseError()->holeMayBeCause;
}

bool drainsAtAll(const pool::Daemon& defrag) {
  const auto isZero = [&defrag](std::string_view name) { return defrag.knob(name).number() == 0; };
  // An interval of over an hour resets the rate to 0.
  const std::int64_t interval = defrag.knob("DEFRAG_INTERVAL").integer().value_or(600);
  // The rate is rounded to whole machines a day.
  const bool drainsDaily = defrag.knob("DEFRAG_DRAINING_MACHINES_PER_HOUR").number().value_or(1) * 24 >= 0.5;
  return interval > 0 && interval <= 3600 && drainsDaily && !isZero("DEFRAG_MAX_CONCURRENT_DRAINING") &&
         !isZero("DEFRAG_MAX_WHOLE_MACHINES");
}

Span Inquiry::spanOf(const classad::Expr& node) const {
  const auto isIn = [&node](const classad::Expr& root) {
    return classad::hasNode(
        root, [&node](const classad::Expr& each) { return each.identity() == node.identity(); });
  };
  if (!node) return {};
  for (const Selector* selector : {&property().job, &property().by}) {
    if (isIn(selector->expr)) return selector->text.file->spanOf(node.range().of(selector->text.text()));
  }
  for (const pool::Knob* knob : consulted_) {
    if (isIn(knob->expr()))
      return knob->expr().identity() == node.identity() ? knob->valueSpan() : knob->spanOf(node);
  }
  return {};
}

solve::Answer Inquiry::answer(const Scenario& scenario) {
  const auto names = scenario.namesRead();
  for (const Scenario::Part& part : scenario.parts()) {
    if (part.kind == nullptr) continue;
    for (const startd::SlotAttribute& attribute : part.kind->configured) {
      if (attribute.knob == nullptr || !names.contains(attribute.name)) continue;
      if (part.stage < Scenario::Stage::Claimed ||
          !facts::isWrittenByClaim(facts::slotLifeOf(attribute.name, pool_.version())))
        consult(*attribute.knob);
    }
  }
  programsRead_.add(scenario.programsRead());
  solve::Answer answer = scenario.ask();
  for (std::string& clause : scenario.assumptions()) assume(std::move(clause));
  for (const std::string& assumption : answer.assumptions) {
    addOnce(assumption == solve::kNoOverflow ? proof_.assumptions : proof_.attributeAssumptions, assumption);
  }
  return answer;
}

solve::Answer Inquiry::ask(const Scenario& scenario) {
  solve::Answer result = answer(scenario);
  if (!result.unknown()) return result;
  const Span span = spanOf(result.unmodelled);
  // The parser's own message follows for a text that does not parse.
  const bool failsToParse =
      result.unmodelled && std::ranges::any_of(consulted_, [&result](const pool::Knob* knob) {
        return knob->expr() && knob->expr().identity() == result.unmodelled.identity() &&
               isMalformed(*knob) && knob->isKnown();
      });
  std::string reason = failsToParse ? "HTCondor cannot read this" : result.reason;
  // These two terms are the model's own, and in none of the site's files.
  if (!span && result.unmodelled && classad::unparse(result.unmodelled) == kDynamicSlotName)
    reason = "what the policy makes of a dynamic slot's Name could not be modelled";
  if (!span && result.unmodelled && result.unmodelled.isCall("splitUserName"))
    reason =
        "the solver could neither rule this out nor find an example; a term of the policy may be beyond it";
  doubt(span, reason);
  for (const pool::Knob* knob : consulted_) {
    for (const config::ExpansionFailure& failure : knob->expansion().failures) {
      doubt(failure.span == span ? Span() : failure.span, failure.message);
    }
    const std::optional<facts::KnobFacts> known = facts::findKnob(knob->name(), {});
    if (known && (known->type == facts::KnobType::List || known->type == facts::KnobType::String)) continue;
    if (isMalformed(*knob)) doubt(Span(), knob->name(), " does not parse: ", knob->parseError()->message);
  }
  return result;
}

bool Inquiry::isImpossible(const Scenario& scenario) { return answer(scenario).impossible(); }

void Inquiry::doubt(Note note) { addNote(proof_.doubts, std::move(note)); }

void Inquiry::doubtAll(Note note) {
  trustsExamples_ = false;
  doubt(std::move(note));
}

void Inquiry::assume(std::string clause) { addOnce(proof_.assumptions, std::move(clause)); }

void Inquiry::remark(Note note) { addNote(proof_.remarks, std::move(note)); }

void Inquiry::ruleOut(const std::string& clause, const std::vector<std::string>& hosts) {
  RuledOut* entry = firstWith(proof_.ruledOut, &RuledOut::text, clause);
  if (entry == nullptr) entry = &proof_.ruledOut.emplace_back(RuledOut{clause, {}});
  for (const std::string& host : hosts) addOnce(entry->hosts, host);
}

Proof Inquiry::conclude(std::optional<Counterexample> counterexample) {
  Proof proof = proof_;
  if (trustsExamples_) proof.counterexample = std::move(counterexample);
  proof.verdict = proof.counterexample ? Verdict::Fails : hasDoubts() ? Verdict::Unknown : Verdict::Holds;
  if (proof.counterexample) {
    // It stands whatever else is in doubt, unless the doubt is about the knobs that it uses.
    proof.remarks = std::exchange(proof.doubts, {});
    proof.ruledOut.clear();
    proof.assumptions.clear();
    proof.attributeAssumptions.clear();
  } else {
    proof.attributeAssumptions.emplace_back("what a job requests is a whole number, and not negative");
  }
  std::sort(proof.attributeAssumptions.begin(), proof.attributeAssumptions.end());
  return proof;
}

}  // namespace condor_policy::prove
