#include "engine/prove/inquiry.h"
#include "engine/prove/copied_expressions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/facts/knobs.h"
#include "engine/negotiator/autoclusters.h"
#include "engine/prove/size_bounds.h"
#include "engine/simulate/unmodelled.h"

namespace condor_policy::prove {
namespace {

using pool::DaemonKind;

// The negotiator, the schedd or the startd itself looks these up in a slot's ad.
constexpr std::string_view kSteersDaemons =
    "WantClaiming WantAdRevaluate WantMatching PartitionableSlot DynamicSlot PslotRollupInformation "
    "MachineResources "
    "ConsumptionCpus Name MyType MyAddress StartdIpAddr RemoteScheddName PreemptingUser "
    "PreemptingAccountingGroup RestrictToAuthenticatedIdentity "
    "DaemonShutdown* NumDynamicSlots ChildCpus OCU";

template <typename Item>
bool addOnce(std::vector<Item>& items, Item item) {
  if (std::find(items.begin(), items.end(), item) != items.end()) return false;
  items.push_back(std::move(item));
  return true;
}

// An ad reaches the negotiator as text, with 16 digits for a real, and it sorts by floats.
void doubtOddReals(Inquiry& inquiry, const pool::Knob& knob) {
  if (!knob.expr() || knob.isDefault()) return;
  classad::forEachNode(knob.expr(), [&](const classad::Expr& node) {
    if (node.literal().type() != classad::Type::Real) return;
    const double real = node.literal().asReal();
    if (asAdvertised(real) != real || std::abs(real) > std::numeric_limits<float>::max())
      inquiry.doubt({knob.spanOf(node),
                     "the negotiator does not keep a number of this length or size, which is not modelled"});
  });
}

void addNote(std::vector<Note>& notes, Note note) {
  const auto isSame = [&note](const Note& other) { return other.message == note.message; };
  if (std::none_of(notes.begin(), notes.end(), isSame)) notes.push_back(std::move(note));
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
    if (selector->reads("RequestGPUs")) addOnce(surroundings_.options.resources, std::string("GPUs"));
  }
  const std::vector<const pool::Daemon*> defrags = ownDaemons(DaemonKind::Defrag);
  surroundings_.mayDrain = std::any_of(defrags.begin(), defrags.end(),
                                       [](const pool::Daemon* defrag) { return drainsAtAll(*defrag); });
  surroundings_.machineMayChange = property.kind == PropertyKind::NeverStarts;
  const std::vector<classad::Expr> policy = policyOverSlots();
  for (std::string& name : classad::referencedNames(classad::Expr::list(policy)))
    namesInPolicy_.insert(std::move(name));
  findWithheld();
  NameSet inSlots;
  for (const SlotKind& kind : kinds_) {
    for (const startd::SlotAttribute& attribute : kind.configured) inSlots.insert(attribute.name);
  }
  queues_ = Queues(pool, ownDaemons(DaemonKind::Schedd), property, std::move(inSlots));
  queues_.describe(surroundings_);
  NameSet copies;
  for (const SlotKind& kind : kinds_) copies.merge(copiesReadBy(policy, kind.claimRules.jobAttributes));
  if (std::optional<Note> note = doubtAboutCopies(copies, queues_.given())) doubt(*std::move(note));
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) {
      for (std::string& map : daemon->knob(daemon->subsystem() + "_CLASSAD_USER_MAP_NAMES").list()) {
        addOnce(surroundings_.options.userMaps, std::move(map));
      }
      for (std::string& map : daemon->knob("CLASSAD_USER_MAP_NAMES").list())
        addOnce(surroundings_.options.userMaps, std::move(map));
    }
  }
}

void Inquiry::addKinds(const pool::Daemon& startd, std::vector<std::string>& fingerprints) {
  startds_.push_back(&startd);
  checkConfig(startd);
  for (const char* list : {"STARTD_ATTRS", "STARTD_JOB_ATTRS", "STARTD_SLOT_ATTRS", "STARTD_LATCH_EXPRS"})
    consultSetting(startd.knob(list));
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
      if (resource.name != "Cpus" && resource.name != "Memory" && resource.name != "Disk") {
        addOnce(surroundings_.options.resources, resource.name);
      }
    }
    boundSizes(pool_, kind);
    checkKind(kind);
    kinds_.push_back(std::move(kind));
  }
}

void Inquiry::checkKind(const SlotKind& kind) {
  for (const char* name : {"Start", "Rank"}) {
    const pool::Knob* knob = kind.knobOf(name);
    checkPublished(kind, knob->expr(), knob->name(), knob->valueSpan());
  }
  for (const startd::SlotAttribute& attribute : kind.configured) {
    if (attribute.knob == nullptr || attribute.knob->isDefault()) continue;
    if (attribute.published) doubtOddReals(*this, *attribute.knob);
    if (negotiator::refersToItself(kind.attributes, attribute.name) &&
        (attribute.listedIn == nullptr ||
         kind.namesBehind({"Start", "Rank", "PREEMPT", "WANT_SUSPEND", "SUSPEND", "MaxJobRetirementTime"})
             .contains(attribute.name)))
      doubt({attribute.knob->valueSpan(),
             cat(attribute.name, " refers to itself, and what the daemons then do is not modelled")});
    if (attribute.listedIn != nullptr && facts::isListedIn(kSteersDaemons, attribute.name))
      doubt({attribute.knob->valueSpan(),
             cat("the daemons act on a slot's ", attribute.name, ", and setting it is not modelled")});
  }
  for (const std::string& name : kind.claimRules.jobAttributes) {
    if (facts::findPolicyExpression(name) || equalsIgnoreCase(name, "Requirements"))
      doubt({kind.startd->knob("STARTD_JOB_ATTRS").valueSpan(),
             cat("a running job's ", name, " replaces the slot's own, which is not modelled")});
  }
  // The sizes that a machine's hardware decides are left open.
  for (const SlotResource& resource : kind.resources) {
    for (const char* prefix : {"", "Total", "TotalSlot"}) {
      const std::string name = prefix + resource.name;
      if (const pool::Knob* size = kind.knobOf(name);
          size != nullptr && (*prefix == 0 || kind.namesBehind({"Start", "Rank", "PREEMPT"}).contains(name)))
        doubt({size->valueSpan(),
               cat("this replaces the ", name, " that the slots advertise, which is not modelled")});
    }
    if (resource.knob.empty()) continue;
    const config::Grounds& grounds = kind.startd->knob(resource.knob).grounds();
    if (const config::Premise* choice = grounds.find(config::Premise::Kind::RandomChoice))
      doubt({choice->span, choice->clause});
  }
}

// The model has one ad for a slot, where the collector has less than the startd.
void Inquiry::checkPublished(const SlotKind& kind, const classad::Expr& expr, std::string_view reader,
                             Span span) {
  if (!expr) return;
  const NameSet read = negotiator::withOwnReferences(kind.attributes.with("_Reader", expr), {"_Reader"});
  for (const startd::SlotAttribute& attribute : kind.configured) {
    if (!attribute.published && read.contains(attribute.name))
      doubt({span, cat(reader, " reads ", attribute.name,
                       ", which the negotiator does not see; that is not modelled")});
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
  return std::any_of(namesInPolicy_.begin(), namesInPolicy_.end(),
                     [patterns](const std::string& name) { return facts::isListedIn(patterns, name); });
}

void Inquiry::findWithheld() {
  std::vector<classad::Ad> slots;
  NameSet read;
  for (const SlotKind& kind : kinds_) {
    classad::AdBuilder published(kind.attributes);
    for (const startd::SlotAttribute& attribute : kind.configured) {
      if (!attribute.published) published.remove(attribute.name);
    }
    slots.push_back(published.build());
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
  const bool lacksSchedd = std::any_of(startds_.begin(), startds_.end(), [this](const pool::Daemon* startd) {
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
  NameSet names;
  const auto add = [&names](const classad::Expr& expr) {
    if (!expr) return;
    for (std::string& name : classad::referencedNames(expr)) names.insert(std::move(name));
  };
  add(property().job.expr);
  add(property().by.expr);
  if (property().kind == PropertyKind::NeverEvicted) {
    for (const auto& [time, knob] : queues_.givenTimes()) names.insert(time);
  }
  for (const pool::Knob* knob : consulted_) {
    if (!knob->isDefault()) add(knob->expr());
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
      doubt({knob->valueSpan(), cat(knob->name(), ' ', bearing.what, ", which is not modelled")});
    }
  }
}

void Inquiry::checkConfig(const pool::Daemon& daemon) {
  // A file that was not read may set any knob, such as this one.
  const config::Grounds unset = daemon.knob("DAEMON_SHUTDOWN").grounds();
  for (const config::Premise& premise : unset.premises()) {
    if (premise.kind == config::Premise::Kind::UnreadFile ||
        premise.kind == config::Premise::Kind::NewerRelease)
      doubt({premise.span, premise.clause});
  }
  // The master starts the daemon with these, and they outrank its files.
  const pool::Knob& environment = daemon.host().daemons().front()->knob(daemon.subsystem() + "_ENVIRONMENT");
  if (containsIgnoreCase(environment.text(), "_CONDOR_") ||
      containsIgnoreCase(environment.text(), "CONDOR_CONFIG"))
    doubt({environment.valueSpan(),
           cat(environment.name(), " changes the daemon's configuration, which is not modelled")});
  const std::vector<config::SyntaxError>& errors = daemon.config().errors();
  if (errors.empty()) return;
  doubt({errors.front().span, cat("HTCondor would refuse this file: ", errors.front().message)});
}

std::vector<const pool::Daemon*> Inquiry::daemonsFor(const SlotKind& kind, DaemonKind daemon) {
  std::vector<const pool::Daemon*> daemons = daemonsWith(*kind.startd, daemon);
  for (const pool::Daemon* each : daemons) checkConfig(*each);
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
  const auto known = std::find_if(negotiators_.begin(), negotiators_.end(),
                                  [&daemon](const Negotiator& each) { return &each.daemon() == &daemon; });
  return known != negotiators_.end() ? *known : negotiators_.emplace_back(daemon);
}

std::vector<const Negotiator*> Inquiry::negotiatorsFor(const SlotKind& kind) {
  std::vector<const Negotiator*> result;
  for (const pool::Daemon* daemon : daemonsFor(kind, DaemonKind::Negotiator)) {
    result.push_back(&negotiatorOf(*daemon));
    for (const Diagnostic& fault : result.back()->policy().faults) {
      doubt({fault.span, "the negotiator would exit: " + fault.message});
    }
    for (const char* name :
         {"PREEMPTION_REQUIREMENTS", "NEGOTIATOR_PRE_JOB_RANK", "NEGOTIATOR_SLOT_CONSTRAINT"})
      checkPublished(kind, daemon->knob(name).expr(), name, daemon->knob(name).valueSpan());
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
    if (premise.kind == config::Premise::Kind::Hole || premise.kind == config::Premise::Kind::Failure)
      continue;
    if (premise.kind == config::Premise::Kind::Hardware) {
      doubt({knob.valueSpan(),
             cat(knob.name(),
                 " depends on the machine that reads it; state the host's hardware in .condor-policy.yaml")});
    } else if (premise.kind == config::Premise::Kind::RandomChoice) {
      doubt({knob.valueSpan(), cat(knob.name(), " has a random part")});
    } else {
      doubt({premise.span, premise.clause});
    }
  }
  return knob;
}

const pool::Knob& Inquiry::consultSetting(const pool::Knob& knob) {
  if (!consult(knob).isKnown()) doubt({knob.valueSpan(), cat(knob.name(), " is not known")});
  return knob;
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
    bool found = false;
    if (root)
      classad::forEachNode(root,
                           [&](const classad::Expr& each) { found |= each.identity() == node.identity(); });
    return found;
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
  const bool failsToParse = std::ranges::any_of(consulted_, [&result](const pool::Knob* knob) {
    return result.unmodelled && knob->expr() && knob->expr().identity() == result.unmodelled.identity() &&
           knob->parseError() != nullptr && !knob->parseError()->holeMayBeCause && knob->isKnown();
  });
  const bool isOfName = !span && result.unmodelled && classad::unparse(result.unmodelled) == kDynamicSlotName;
  doubt({span, failsToParse ? "HTCondor cannot read this"
               : isOfName   ? "what the policy makes of a dynamic slot's Name could not be modelled"
                            : result.reason});
  for (const pool::Knob* knob : consulted_) {
    for (const config::ExpansionFailure& failure : knob->expansion().failures) {
      doubt({failure.span == span ? Span() : failure.span, failure.message});
    }
    const std::optional<facts::KnobFacts> known = facts::findKnob(knob->name(), {});
    if (known && (known->type == facts::KnobType::List || known->type == facts::KnobType::String)) continue;
    if (const classad::ParseError* error = knob->parseError(); error != nullptr && !error->holeMayBeCause) {
      doubt({{}, cat(knob->name(), " does not parse: ", error->message)});
    }
  }
  return result;
}

bool Inquiry::isImpossible(const Scenario& scenario) { return answer(scenario).impossible(); }

void Inquiry::doubt(Note note) { addNote(proof_.doubts, std::move(note)); }

void Inquiry::assume(std::string clause) { addOnce(proof_.assumptions, std::move(clause)); }

void Inquiry::remark(Note note) { addNote(proof_.remarks, std::move(note)); }

void Inquiry::ruleOut(const std::string& clause, const std::vector<std::string>& hosts) {
  std::vector<RuledOut>& all = proof_.ruledOut;
  auto entry =
      std::find_if(all.begin(), all.end(), [&clause](const RuledOut& each) { return each.text == clause; });
  if (entry == all.end()) entry = all.insert(all.end(), {clause, {}});
  for (const std::string& host : hosts) addOnce(entry->hosts, host);
}

Proof Inquiry::conclude(std::optional<Counterexample> counterexample) {
  Proof proof = proof_;
  proof.counterexample = std::move(counterexample);
  proof.verdict = proof.counterexample ? Verdict::Fails : hasDoubts() ? Verdict::Unknown : Verdict::Holds;
  if (proof.counterexample) {
    // It stands whatever else is in doubt, unless the doubt is about the knobs that it uses.
    proof.remarks = std::exchange(proof.doubts, {});
    proof.ruledOut.clear();
    proof.assumptions.clear();
    proof.attributeAssumptions.clear();
  }
  if (!proof.counterexample)
    proof.attributeAssumptions.emplace_back("what a job requests is a whole number, and not negative");
  std::sort(proof.attributeAssumptions.begin(), proof.attributeAssumptions.end());
  return proof;
}

}  // namespace condor_policy::prove
