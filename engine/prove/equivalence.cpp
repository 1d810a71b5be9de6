#include "engine/prove/equivalence.h"

#include <algorithm>
#include <limits>
#include <set>

#include <array>
#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/prove/outside_readers.h"
#include "engine/prove/scenario.h"
#include "engine/schedd/gates.h"
#include "engine/source/text.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using facts::AdRole;
using facts::PolicyExpression;
using facts::ResultUse;

constexpr std::array kListsOfCopies = {"STARTD_SLOT_ATTRS", "STARTD_SLOT_EXPRS", "STARTD_LATCH_EXPRS"};

Equivalence notSettled(std::string reason) { return {.reason = std::move(reason)}; }

solve::Condition differIn(solve::Outcome outcome, const solve::Term& a, const solve::Term& b) {
  const auto onlyFirst = [outcome](const solve::Term& first, const solve::Term& second) {
    return solve::allOf({solve::is(outcome, first), solve::negated(solve::is(outcome, second))});
  };
  return solve::anyOf({onlyFirst(a, b), onlyFirst(b, a)});
}

// The daemon takes something else from one than from the other.
solve::Condition differ(ResultUse use, const solve::Term& a, const solve::Term& b) {
  using solve::Outcome;
  constexpr double kLowest = std::numeric_limits<float>::lowest();
  solve::Condition otherValues = solve::negated(solve::sameValue(a, b));
  switch (use) {
    case ResultUse::Truth: return differIn(Outcome::True, a, b);
    case ResultUse::WholeNumber: {
      const auto test = [](solve::Term term) {
        if (term.expr) term.expr = schedd::periodicTest(term.expr);
        return term;
      };
      return differIn(Outcome::True, test(a), test(b));
    }
    case ResultUse::BooleanTrue: return differIn(Outcome::BooleanTrue, a, b);
    case ResultUse::Decision:
      return solve::anyOf({differIn(Outcome::True, a, b), differIn(Outcome::Number, a, b)});
    case ResultUse::Rank:
      return solve::anyOf({differIn(Outcome::Number, a, b),
                           solve::allOf({otherValues, solve::negated(solve::tied({a}, {b}))})});
    case ResultUse::SortKey:
      return solve::allOf({otherValues, solve::negated(solve::tied({a, kLowest, true}, {b, kLowest, true}))});
    case ResultUse::Seconds32:
    case ResultUse::Value: break;
  }
  return otherValues;
}

Equivalence ask(solve::Question question, const PolicyExpression& policy, const solve::Term& before,
                const solve::Term& after) {
  if (!policy.askedOnlyIf.empty())
    question.require(solve::isTrue({classad::parseBuiltIn(policy.askedOnlyIf), before.my}));
  question.require(differ(policy.use, before, after));
  const solve::Answer answer = solve::ask(question);
  if (answer.impossible()) return {Equivalence::Kind::Same};
  if (!answer.witness) return notSettled(answer.reason);
  return {Equivalence::Kind::Differs, answer.witness->describe(),
          classad::unparse(answer.witness->evaluate(before)),
          classad::unparse(answer.witness->evaluate(after))};
}

// Why a knob cannot be compared at all, or "".
std::string obstacleIn(const pool::Knob& knob) {
  if (!knob.isKnown()) return "part of it is not known";
  return knob.isSet() && knob.parseError() != nullptr ? "one side does not parse" : "";
}

// "The same" is a claim, and needs its grounds.
Equivalence restingOn(const config::Grounds& grounds, const Equivalence& result) {
  const bool isShaky = result.kind == Equivalence::Kind::Same && !grounds.areFirm();
  return isShaky ? notSettled(grounds.premises().front().clause) : result;
}

std::string attributeOf(const facts::PolicyName& name) {
  return cat(name.expression->attributeName(), name.universe);
}

// One slot's config, on one side of the change.
struct SlotSide {
  SlotSide(const pool::Daemon& startd, startd::SlotIdentity slot)
      : configured(startd::configuredAttributes(startd, slot)),
        rules(startd::ClaimRules::of(startd, slot)),
        published(startd) {
    rules.configured =
        rules.configured.with("Requirements", classad::parseBuiltIn("MY.Start && MY.WithinResourceLimits"));
    const std::vector<startd::MachineResource> all = startd::machineResources(startd, {});
    for (std::size_t index = startd::kFirstCustomResource; index < all.size(); ++index)
      resources.push_back(all[index].name);
  }

  NameSet readBy(const classad::Expr& expr) const {
    const std::vector<std::string> names = classad::referencedNames(expr);
    return negotiator::withOwnReferences(rules.configured, {names.begin(), names.end()});
  }
  NameSet readBy(const PolicyExpression& policy) const { return readBy(startd::effectiveValue(policy)); }

  bool copies(std::string_view name) const {
    return std::any_of(rules.jobAttributes.begin(), rules.jobAttributes.end(),
                       [name](const std::string& one) { return equalsIgnoreCase(one, name); });
  }

  // The policy expressions whose value may depend on the attribute, its own first.
  std::vector<const PolicyExpression*> usersOf(const facts::PolicyName& name) const {
    std::vector<const PolicyExpression*> users = {name.expression};
    for (const PolicyExpression& other : facts::allPolicyExpressions()) {
      const bool isInSlot = other.keeping != PolicyExpression::Keeping::NotInSlot;
      if (isInSlot && &other != name.expression && readBy(other).contains(attributeOf(name)))
        users.push_back(&other);
    }
    return users;
  }

  std::vector<startd::SlotAttribute> configured;
  startd::ClaimRules rules;
  startd::PublishedNames published;
  // The site's own machine resources.
  std::vector<std::string> resources;
};

// One slot in any state, under each config, and any job.
class SlotComparison {
 public:
  SlotComparison(const SlotSide& before, const SlotSide& after, const PolicyExpression& policy,
                 classad::Expr value, CondorVersion version)
      : sides_{&before, &after},
        policy_(policy),
        value_(std::move(value)),
        version_(version),
        names_(before.readBy(value_)) {
    names_.merge(after.readBy(value_));
  }

  Equivalence run() {
    config::Grounds grounds;
    config::Grounds programs;
    for (const SlotSide* side : sides_) {
      for (const startd::SlotAttribute& attribute : side->configured) {
        if (!names_.contains(attribute.name)) continue;
        if (std::string obstacle = obstacleIn(*attribute.knob); !obstacle.empty())
          return notSettled(std::move(obstacle));
        grounds.add(attribute.knob->grounds());
      }
      for (const std::string& name : names_) {
        if (std::optional<config::Premise> program = side->published.programThatMaySet(name))
          programs.add(*std::move(program));
      }
    }
    Equivalence result = compare(CronAttributes::None);
    if (result.kind != Equivalence::Kind::Same) return result;
    if (!programs.areFirm() && compare(CronAttributes::Any).kind != Equivalence::Kind::Same)
      grounds.add(programs);
    return restingOn(grounds, result);
  }

 private:
  // The subjects. What reaches the slot from outside its config is in an ad of its own, which both sides
  // share.
  enum : solve::AdId { kBefore, kAfter, kOutside, kJob };

  void addSide(solve::Question& question, solve::AdId ad, CronAttributes cron) const {
    const SlotSide& side = *sides_[ad];
    solve::Subject& slot = question.subjects[ad];
    for (const std::string& name : names_) {
      const classad::Expr own = classad::Expr::attribute(name, classad::Scope::My);
      const bool isSetByProgram = cron == CronAttributes::Any && side.published.programThatMaySet(name);
      const bool isSetByClaim =
          slot.fixed.has(name) &&
          facts::isListedIn(
              "TotalJob*Time TotalClaim*Time JobStart JobId NumPids RemoteUser RemoteOwner ClientMachine",
              name);
      // The startd measures these two itself.
      if (side.copies(name) && policy_.my == AdRole::BusySlot &&
          !facts::isListedIn("ImageSize CpusUsage", name)) {
        question.deriveIfDefined(ad, name, {own, kJob});
      } else if (side.copies(name) || isSetByProgram || isSetByClaim || side.published.isKeptByStartd(name)) {
        question.subjects[kOutside].free.push_back(name);
        const classad::Expr configured = slot.fixed.find(name);
        const std::string source = configured ? "_Outside" + name : name;
        question.deriveIfDefined(ad, source, {own, kOutside});
        if (!configured) continue;
        slot.fixed =
            slot.fixed.with(name, classad::Expr::binary(classad::Op::Elvis,
                                                        classad::Expr::attribute(source, classad::Scope::My),
                                                        classad::Expr::parentheses(configured)));
      } else if (!slot.fixed.has(name) && isOnlyConfigured(name, question.options)) {
        slot.absent.push_back(name);
      }
    }
  }

  Equivalence compare(CronAttributes cron) const {
    solve::Question question{{.version = version_}};
    for (const SlotSide* side : sides_) {
      question.add(solve::anySlot(side->rules.configured));
      for (const std::string& resource : side->resources) question.options.resources.push_back(resource);
    }
    question.subjects[kAfter].sameAs = kBefore;
    question.add(solve::thisSlot({}));
    question.add(solve::anyJob());
    addSide(question, kBefore, cron);
    addSide(question, kAfter, cron);

    // An unclaimed slot has no job.
    std::vector<std::optional<solve::AdId>> targets = {kJob};
    if (policy_.target == AdRole::None) targets.clear();
    if (policy_.target == AdRole::None || policy_.name == "IS_OWNER" || policy_.name == "HIBERNATE")
      targets.emplace_back();
    for (const std::optional<solve::AdId> target : targets) {
      Equivalence result = ask(question, policy_, {value_, kBefore, target}, {value_, kAfter, target});
      if (result.kind != Equivalence::Kind::Same) return result;
    }
    return {Equivalence::Kind::Same};
  }

  std::array<const SlotSide*, 2> sides_;
  const PolicyExpression& policy_;
  classad::Expr value_;
  CondorVersion version_;
  NameSet names_;
};

// Enough slots to stand for all that either config makes.
std::set<startd::SlotIdentity> slotsToCompare(const pool::Daemon& before, const pool::Daemon& after,
                                              std::optional<int> type) {
  std::set<startd::SlotIdentity> slots;
  const SlotKinds earlier = slotKindsOf(before);
  const SlotKinds later = slotKindsOf(after);
  for (const SlotKinds* side : {&earlier, &later}) {
    for (const SlotKind& kind : side->kinds) {
      slots.insert({kind.planned.type, kind.ids.front()});
      for (const SlotKind& other : earlier.kinds) {
        const auto shared =
            std::find_first_of(kind.ids.begin(), kind.ids.end(), other.ids.begin(), other.ids.end());
        if (shared != kind.ids.end()) slots.insert({kind.planned.type, *shared});
      }
    }
  }
  if (type) std::erase_if(slots, [type](startd::SlotIdentity slot) { return slot.type != type; });
  if (slots.empty()) slots.insert({type.value_or(0), 1});
  return slots;
}

// These take an attribute's name or its text, so what they read cannot be told from the expression.
bool readsByText(const classad::Expr& expr) {
  bool found = false;
  if (expr)
    classad::forEachNode(expr, [&found](const classad::Expr& node) {
      found |= node.isCall("eval") || node.isCall("unparse");
    });
  return found;
}

Equivalence mayBeReadByText(const pool::Knob& reader) {
  return notSettled(cat(reader.name(), " may read it through eval() or unparse()"));
}

// Whether the attribute has the very same value, in the ads in which the reader sees it.
Equivalence compareWhole(PolicyExpression reader, const std::string& attribute, const SlotSide& before,
                         const SlotSide& after, CondorVersion version) {
  reader.use = ResultUse::Value;
  reader.askedOnlyIf = {};
  return SlotComparison(before, after, reader, classad::Expr::attribute(attribute, classad::Scope::My),
                        version)
      .run();
}

// A list of attributes whose values are copied under other names, where anything may read them.
Equivalence compareCopies(const pool::Knob& list, const std::string& attribute, const SlotSide& before,
                          const SlotSide& after, CondorVersion version) {
  for (const std::string& copied : list.list()) {
    if (!after.readBy(classad::Expr::attribute(copied)).contains(attribute)) continue;
    if (compareWhole({.my = AdRole::Slot, .target = AdRole::Job}, copied, before, after, version).kind !=
        Equivalence::Kind::Same)
      return notSettled(cat(list.name(), " copies the value of ", copied,
                            ", and what reads the copy may tell the two apart"));
  }
  return {Equivalence::Kind::Same};
}

Equivalence compareInSlots(const facts::PolicyName& name, const pool::Daemon& before,
                           const pool::Daemon& after) {
  Equivalence all{Equivalence::Kind::Same};
  for (const startd::SlotIdentity slot : slotsToCompare(before, after, name.slotType)) {
    const SlotSide earlier(before, slot);
    const SlotSide later(after, slot);
    for (const PolicyExpression* user : later.usersOf(name)) {
      Equivalence result =
          SlotComparison(earlier, later, *user, startd::effectiveValue(*user), after.version()).run();
      if (result.kind == Equivalence::Kind::Differs && user != name.expression)
        result.example += cat(", in ", user->name, ", which reads it");
      if (result.kind == Equivalence::Kind::Differs) return result;
      if (result.kind == Equivalence::Kind::Unknown) all = std::move(result);
    }
    for (const startd::SlotAttribute& other : later.configured) {
      if (readsByText(other.expr) && !equalsIgnoreCase(other.name, attributeOf(name)))
        all = mayBeReadByText(*other.knob);
    }
    for (const char* list : kListsOfCopies) {
      if (all.kind == Equivalence::Kind::Same)
        all = compareCopies(startd::knobForType(after, slot.type, list), attributeOf(name), earlier, later,
                            after.version());
    }
  }
  return all;
}

// An expression that is evaluated against a slot's ad, and is not part of it.
struct OutsideReader {
  const PolicyExpression* policy;
  const pool::Knob* knob;
};

// The built-in values take no more from a slot's policy than the startd does.
std::vector<OutsideReader> outsideReadersOf(const pool::Daemon& startd, const pool::Pool& pool) {
  using pool::DaemonKind;
  std::vector<const pool::Daemon*> daemons = {&startd};
  for (const DaemonKind kind : {DaemonKind::Negotiator, DaemonKind::Defrag, DaemonKind::Schedd}) {
    for (const pool::Daemon* daemon : pool.daemonsWith(startd.host(), kind)) daemons.push_back(daemon);
  }
  std::vector<OutsideReader> readers;
  for (const pool::Daemon* daemon : daemons) {
    for (const std::string& assigned : daemon->config().assignedNames()) {
      const std::string knob = assigned.substr(assigned.rfind('.') + 1);
      const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
      if (!name) continue;
      const PolicyExpression& policy = *name->expression;
      if (policy.keeping == PolicyExpression::Keeping::NotInSlot && policy.isReadBy(daemon->subsystem()) &&
          (policy.my == AdRole::Slot || policy.target == AdRole::Slot ||
           (policy.my == AdRole::Daemon && daemon == &startd)) &&
          daemon->knob(knob).isSet() && !daemon->knob(knob).isDefault())
        readers.push_back({&policy, &daemon->knob(knob)});
    }
  }
  return readers;
}

Equivalence compareForReader(const OutsideReader& reader, const std::string& attribute,
                             const SlotSide& before, const SlotSide& after, CondorVersion version) {
  Equivalence result = compareWhole(*reader.policy, attribute, before, after, version);
  if (result.kind == Equivalence::Kind::Same) return result;
  if (reader.policy->my != AdRole::Slot || !obstacleIn(*reader.knob).empty())
    return notSettled(cat(reader.knob->name(), " reads it, and may tell the two apart"));
  result = SlotComparison(before, after, *reader.policy, reader.knob->expr(), version).run();
  if (result.kind == Equivalence::Kind::Differs)
    result.example += cat(", in ", reader.knob->name(), ", which reads it");
  return result;
}

// Each of the first gives way to the second when it is empty.
constexpr std::pair<std::string_view, std::string_view> kGeneralForms[] = {
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", "GROUP_DYNAMIC_MACH_CONSTRAINT"},
    {"APPEND_REQ_*", "APPEND_REQUIREMENTS"},
    {"APPEND_RANK_*", "APPEND_RANK"},
    {"DEFAULT_RANK_*", "DEFAULT_RANK"}};

// condor_submit leaves out its own test of one of these if the Requirements name it.
constexpr std::string_view kTestedBySubmit =
    "Arch OpSys* Cpus Disk GPUs FileSystemDomain Has* LocalCredd EncryptExecuteDirectory VM_*";

// One of those that only one of two additions to the Requirements names, or "".
std::string submitTestNamedByOne(const classad::Expr& one, const classad::Expr& other) {
  for (const auto& [first, second] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    const std::vector<std::string> names = classad::referencedNames(*second);
    const NameSet inSecond(names.begin(), names.end());
    for (const std::string& name : classad::referencedNames(*first)) {
      if (facts::isListedIn(kTestedBySubmit, name) && !inSecond.contains(name)) return name;
    }
  }
  return "";
}

// The knob that counts when this one is empty.
const pool::Knob& knobInForce(const pool::Daemon& daemon, std::string_view knob,
                              const facts::PolicyName& name) {
  const pool::Knob& own = daemon.knob(knob);
  if (own.isSet()) return own;
  if (name.slotType)
    return daemon.knob(knob.substr(knob.find('_', std::string_view("SLOT_TYPE_").size()) + 1));
  for (const auto& [special, general] : kGeneralForms) {
    if (facts::isListedIn(special, knob)) return daemon.knob(general);
  }
  return own;
}

classad::Expr treeOf(const pool::Knob& knob, const PolicyExpression& policy) {
  if (!knob.isSet()) return classad::parseBuiltIn(policy.whenEmpty);
  if (policy.name != "DEFRAG_WHOLE_MACHINE_EXPR") return knob.expr();
  const auto parsed = classad::parse(knob.text() + " && PartitionableSlot && Offline =!= true");
  return parsed ? *parsed : knob.expr();
}

// An ad of a kind that the solver does not know has whatever the expressions may read in it.
solve::Subject subjectFor(AdRole role, const pool::Daemon& daemon, const classad::Expr& both) {
  if (role == AdRole::Job) return solve::anyJob();
  if (role == AdRole::Slot) return solve::anySlot(classad::Ad::fromText("Rank = 0.0"));
  solve::Subject other = solve::thisSlot({});
  other.name = role == AdRole::Schedd      ? "schedd"
               : role == AdRole::Submitter ? "submitter"
               : role == AdRole::Group     ? "group"
                                           : "daemon";
  for (const classad::Expr& name : classad::references(both)) {
    const std::optional<facts::Attribute> known = facts::findAttribute(name.name(), daemon.version());
    const bool isInScheddsAd =
        known ? !known->isOn(facts::Carrier::Job) || known->isOn(facts::Carrier::Schedd)
              : daemon.knob("SCHEDD_ATTRS").lists(name.name()) || daemon.knob("SCHEDD_CRON_JOBLIST").isSet();
    if (role != AdRole::Schedd || isInScheddsAd) other.free.emplace_back(name.name());
  }
  return other;
}

Equivalence compareAlone(std::string_view knob, const facts::PolicyName& name, const pool::Daemon& before,
                         const pool::Daemon& after) {
  const PolicyExpression& policy = *name.expression;
  const pool::Knob& earlier = knobInForce(before, knob, name);
  const pool::Knob& later = knobInForce(after, knob, name);
  config::Grounds grounds;
  for (const pool::Knob* side : {&earlier, &later}) {
    if (std::string obstacle = obstacleIn(*side); !obstacle.empty()) return notSettled(std::move(obstacle));
    grounds.add(side->grounds());
  }
  const classad::Expr was = treeOf(earlier, policy);
  const classad::Expr is = treeOf(later, policy);
  const classad::Expr both = classad::Expr::list({was, is});
  solve::Question question{{.version = after.version()}};
  const bool hasOnlyTarget = policy.my == AdRole::None && policy.target != AdRole::None;
  question.add(hasOnlyTarget ? solve::thisJob({}) : subjectFor(policy.my, after, both));
  std::optional<solve::AdId> target;
  if (policy.target != AdRole::None) target = question.add(subjectFor(policy.target, after, both));

  Equivalence result{Equivalence::Kind::Same};
  if (!classad::sameExpression(was, is)) {
    result = ask(question, policy, {was, 0, target}, {is, 0, target});
    // An ordinary slot makes the better example, but a proof must cover whatever any startd may advertise.
    const std::optional<solve::AdId> slot = policy.my == AdRole::Slot       ? 0
                                            : policy.target == AdRole::Slot ? target
                                                                            : std::nullopt;
    if (result.kind == Equivalence::Kind::Same && slot) {
      question.subjects[*slot].fixed = {};
      question.subjects[*slot].lacking = solve::Lacking::Anything;
      result = ask(question, policy, {was, 0, target}, {is, 0, target});
    }
  }
  if (result.kind == Equivalence::Kind::Same && policy.name == "APPEND_REQ*") {
    if (const std::string tested = submitTestNamedByOne(was, is); !tested.empty())
      return notSettled(
          cat("only one side names ", tested, ", which may make condor_submit drop its own test of it"));
  }
  if (result.kind == Equivalence::Kind::Same && policy.name == "PREEMPTION_REQUIREMENTS" &&
      earlier.isSet() != later.isSet() && after.knob("ALLOW_PSLOT_PREEMPTION").boolean() != false) {
    const auto merges = [](const pool::Knob& side) { return side.isSet() ? "true" : "false"; };
    return {Equivalence::Kind::Differs,
            "a job that needs several dynamic slots, which an empty value never frees", merges(earlier),
            merges(later)};
  }
  return restingOn(grounds, result);
}

bool isKeptInSlot(const facts::PolicyName& name, const pool::Daemon& daemon) {
  return name.expression->keeping != PolicyExpression::Keeping::NotInSlot &&
         daemon.kind() == pool::DaemonKind::Startd;
}

}  // namespace

Equivalence comparePolicy(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name) return notSettled("it is no policy expression");
  if (!isKeptInSlot(*name, after)) return compareAlone(knob, *name, before, after);
  // A value that no slot uses today may be used tomorrow, or by a file that was not given.
  for (const pool::Daemon* side : {&before, &after}) {
    if (std::string obstacle = obstacleIn(side->knob(knob)); !obstacle.empty())
      return notSettled(std::move(obstacle));
  }
  return compareInSlots(*name, before, after);
}

Equivalence compareForOutsideReaders(std::string_view knob, const pool::Daemon& before,
                                     const pool::Daemon& after, const pool::Pool& pool) {
  Equivalence all{Equivalence::Kind::Same};
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || name->expression->keeping != PolicyExpression::Keeping::Published) return all;
  const std::vector<OutsideReader> readers = outsideReadersOf(after, pool);
  const std::string attribute = attributeOf(*name);
  for (const startd::SlotIdentity slot : slotsToCompare(before, after, name->slotType)) {
    const SlotSide earlier(before, slot);
    const SlotSide later(after, slot);
    for (const pool::Daemon* schedd : pool.daemonsWith(after.host(), pool::DaemonKind::Schedd)) {
      if (all.kind == Equivalence::Kind::Same)
        all = compareCopies(schedd->knob("SYSTEM_JOB_MACHINE_ATTRS"), attribute, earlier, later,
                            after.version());
    }
    for (const OutsideReader& reader : readers) {
      if (readsByText(reader.knob->expr())) all = mayBeReadByText(*reader.knob);
      if (!later.readBy(reader.knob->expr()).contains(attribute)) continue;
      Equivalence result = compareForReader(reader, attribute, earlier, later, after.version());
      if (result.kind == Equivalence::Kind::Differs) return result;
      if (result.kind == Equivalence::Kind::Unknown) all = std::move(result);
    }
  }
  return all;
}

std::vector<std::string> siteAttributesBehind(std::string_view knob, const pool::Daemon& daemon) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  const pool::Knob& written = daemon.knob(knob);
  if (!name || daemon.kind() != pool::DaemonKind::Startd || !written.isSet() ||
      classad::references(written.expr()).empty())
    return {};
  const SlotSide side(daemon, {name->slotType.value_or(0), 1});
  const NameSet read =
      negotiator::withOwnReferences(side.rules.configured.with("_Knob", written.expr()), {"_Knob"});
  std::vector<std::string> names;
  for (const startd::SlotAttribute& attribute : side.configured) {
    if (attribute.listedIn != nullptr && read.contains(attribute.name))
      names.push_back(attribute.knob->name());
  }
  return names;
}

std::string policyFingerprint(std::string_view knob, const pool::Daemon& daemon) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name) return "";
  std::string text;
  const auto add = [&text](const pool::Knob& one) {
    text += cat(one.name(), '=', one.text(), one.isDefault(), one.grounds().areFirm() ? '\n' : '?');
  };
  add(knobInForce(daemon, knob, *name));
  if (!isKeptInSlot(*name, daemon)) return text + daemon.knob("ALLOW_PSLOT_PREEMPTION").text();
  const SlotSide side(daemon, {name->slotType.value_or(0), 1});
  text += join(side.resources, " ");
  for (const char* list : kListsOfCopies) add(daemon.knob(list));
  NameSet read;
  for (const PolicyExpression* user : side.usersOf(*name)) read.merge(side.readBy(*user));
  for (const std::string& attribute : read) {
    text += cat(side.copies(attribute), side.published.isKeptByStartd(attribute),
                side.published.programThatMaySet(attribute).has_value());
  }
  for (const startd::SlotAttribute& attribute : side.configured) {
    if (read.contains(attribute.name) || readsByText(attribute.expr)) add(*attribute.knob);
  }
  const std::vector<std::string> forms = startd::assignedKnobs(daemon, "SLOT");
  const bool variesBySlot = std::any_of(forms.begin(), forms.end(), [&read](const std::string& form) {
    return std::any_of(read.begin(), read.end(), [&form](const std::string& attribute) {
      return endsWithIgnoreCase(form, '_' + attribute);
    });
  });
  if (!variesBySlot) return text;
  for (const std::string& form : forms) add(daemon.knob(form));
  for (const std::string& count : startd::assignedKnobs(daemon, "NUM_SLOTS")) add(daemon.knob(count));
  return text;
}

}  // namespace condor_policy::prove
