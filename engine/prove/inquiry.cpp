#include "engine/prove/inquiry.h"

#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"

namespace condor_policy::prove {
namespace {

using pool::DaemonKind;

template <typename Item>
bool addOnce(std::vector<Item>& items, Item item) {
  if (std::find(items.begin(), items.end(), item) != items.end()) return false;
  items.push_back(std::move(item));
  return true;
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
    : pool_(pool), cron_(cron), options_{.version = pool.version()}, proof_{property} {
  std::vector<const pool::Daemon*> startds = pool.daemons(DaemonKind::Startd);
  if (startds.empty()) {
    startds.push_back(&pool.daemonOrDefaults(DaemonKind::Startd));
    doubt(missingHost(DaemonKind::Startd));
  }
  std::vector<std::string> fingerprints;
  for (const pool::Daemon* startd : startds) {
    if (property.on.empty() || startd->host().name() == property.on) addKinds(*startd, fingerprints);
  }
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) {
      for (std::string& map : daemon->knob(daemon->subsystem() + "_CLASSAD_USER_MAP_NAMES").list()) {
        addOnce(options_.userMaps, std::move(map));
      }
      for (std::string& map : daemon->knob("CLASSAD_USER_MAP_NAMES").list())
        addOnce(options_.userMaps, std::move(map));
    }
  }
}

void Inquiry::addKinds(const pool::Daemon& startd, std::vector<std::string>& fingerprints) {
  checkConfig(startd);
  SlotKinds own = slotKindsOf(startd);
  for (Note& note : own.doubts) doubt(std::move(note));
  std::string company;
  for (const DaemonKind other : {DaemonKind::Negotiator, DaemonKind::Schedd, DaemonKind::Defrag}) {
    for (const pool::Daemon* daemon : pool_.daemonsWith(startd.host(), other))
      company += daemon->host().name() + ' ';
  }
  // Defrag drains a static slot only beside a partitionable one.
  for (const SlotKind& kind : own.kinds) company += kind.partitionable ? 'p' : 's';

  for (SlotKind& kind : own.kinds) {
    std::string fingerprint = company + kind.fingerprint();
    for (const int id : kind.ids) fingerprint += cat(' ', id);
    const auto known = std::find(fingerprints.begin(), fingerprints.end(), fingerprint);
    if (known != fingerprints.end()) {
      addOnce(kinds_[known - fingerprints.begin()].hosts, startd.host().name());
      continue;
    }
    fingerprints.push_back(std::move(fingerprint));
    for (const SlotResource& resource : kind.resources) {
      if (resource.name != "Cpus" && resource.name != "Memory" && resource.name != "Disk") {
        addOnce(options_.resources, resource.name);
      }
    }
    kinds_.push_back(std::move(kind));
  }
}

void Inquiry::checkConfig(const pool::Daemon& daemon) {
  const std::vector<config::SyntaxError>& errors = daemon.config().errors();
  if (errors.empty()) return;
  doubt({errors.front().span, cat("HTCondor would refuse this file: ", errors.front().message)});
}

std::vector<const pool::Daemon*> Inquiry::daemonsFor(const SlotKind& kind, DaemonKind daemon) {
  const pool::Host& host = kind.startd->host();
  std::vector<const pool::Daemon*> daemons =
      host.isStandIn() ? pool_.daemons(daemon) : pool_.daemonsWith(host, daemon);
  for (const pool::Daemon* each : daemons) checkConfig(*each);
  if (!daemons.empty()) return daemons;
  // Whether a job starts is the slot's to say, but a default must not rule out an eviction.
  const PropertyKind asked = property().kind;
  if (asked == PropertyKind::NeverEvicted || asked == PropertyKind::IdleFirst) doubt(missingHost(daemon));
  const pool::Daemon& other = pool_.daemonOrDefaults(daemon);
  assume(cat("the ", toLower(pool::subsystemName(daemon)),
             other.host().isStandIn() ? " has the built-in defaults" : " is that of " + other.host().name()));
  return {&other};
}

std::vector<const Negotiator*> Inquiry::negotiatorsFor(const SlotKind& kind) {
  std::vector<const Negotiator*> result;
  for (const pool::Daemon* daemon : daemonsFor(kind, DaemonKind::Negotiator)) {
    const auto known = std::find_if(negotiators_.begin(), negotiators_.end(),
                                    [daemon](const Negotiator& each) { return each.daemon == daemon; });
    result.push_back(known != negotiators_.end() ? &*known : &negotiators_.emplace_back(*daemon));
    for (const Diagnostic& fault : result.back()->policy.faults) {
      doubt({fault.span, "the negotiator would exit: " + fault.message});
    }
    consult(daemon->knob("NEGOTIATOR_SLOT_CONSTRAINT"));
    consult(daemon->knob("NEGOTIATOR_JOB_CONSTRAINT"));
  }
  return result;
}

const pool::Knob& Inquiry::consult(const pool::Knob& knob) {
  if (!addOnce(consulted_, &knob)) return knob;
  if (const config::Premise* file = knob.mayBeChangedBy()) {
    doubt({file->span, cat(knob.name(), " may be different: ", file->clause)});
  } else if (knob.expansion().restsOnHardware()) {
    doubt({knob.valueSpan(), cat(knob.name(),
                                 " depends on the machine that reads it; state the host's hardware in "
                                 ".condor-policy.yaml")});
  } else if (knob.grounds().has(config::Premise::Kind::RandomChoice)) {
    doubt({knob.valueSpan(), cat(knob.name(), " has a random part")});
  }
  return knob;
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
      if (attribute.knob != nullptr && names.contains(attribute.name)) consult(*attribute.knob);
    }
  }
  solve::Answer answer = scenario.ask();
  for (const std::string& assumption : answer.assumptions) {
    addOnce(assumption == solve::kNoOverflow ? proof_.assumptions : proof_.attributeAssumptions, assumption);
  }
  return answer;
}

solve::Answer Inquiry::ask(const Scenario& scenario) {
  solve::Answer result = answer(scenario);
  if (!result.unknown()) return result;
  const Span span = spanOf(result.unmodelled);
  doubt({span, result.reason});
  for (const pool::Knob* knob : consulted_) {
    for (const config::ExpansionFailure& failure : knob->expansion().failures) {
      doubt({failure.span == span ? Span() : failure.span, failure.message});
    }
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
  std::sort(proof.attributeAssumptions.begin(), proof.attributeAssumptions.end());
  return proof;
}

}  // namespace condor_policy::prove
