#include "rules/scene/worker.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/schedd/jobs.h"
#include "engine/startd/partition.h"
#include "engine/startd/slots.h"
#include "rules/scene/workable_plan.h"

namespace condor_policy::scene {
namespace {

using classad::Ad;
using classad::Value;

// Enough for the hand-made layouts of real sites; it bounds the work on a generated one.
constexpr std::size_t kMostKinds = 16;
constexpr int kSlotsNamedSingly = 4;

// Where the scheduler runs is often a hole, as in "DedicatedScheduler@$(FULL_HOSTNAME)". Whatever fills it,
// the name is a string that parallel jobs have and others lack.
classad::Expr withSchedulerName(const startd::SlotAttribute& attribute) {
  if (!attribute.expr.hasUnknown() || attribute.knob->parseError() != nullptr) return attribute.expr;
  const std::string text = attribute.knob->expansion().text.str();
  return classad::rewrite(attribute.expr, [&text](const classad::Expr& node) {
    const bool isName = node.kind() == classad::Kind::Unknown &&
                        node.range().of(text).starts_with(cat('"', kSchedulerPrefix));
    return isName ? classad::Expr::literal(Value::string(cat(kSchedulerPrefix, "...")), node.range())
                  : classad::Expr();
  });
}

// SLOT2_HasScratch and the like.
bool setsKnobsBySlot(const pool::Daemon& startd) {
  const std::vector<std::string> names = startd.config().assignedNames();
  return std::any_of(names.begin(), names.end(), [](const std::string& name) {
    return startsWithIgnoreCase(name, "SLOT") && name.size() > 4 && isDigit(name[4]);
  });
}

bool readsSlotId(const SlotKind& kind) {
  return namesBehind(kind.configured(), {"Start", "Rank", "PREEMPT", "MaxJobRetirementTime"})
      .contains("SlotID");
}

}  // namespace

SlotKind::SlotKind(const pool::Daemon& startd, const startd::SlotPlan& plan, const startd::PlannedSlot& slot)
    : startd_(&startd),
      plan_(&plan),
      planned_(slot),
      attributes_(startd::configuredAttributes(startd, {slot.type, slot.id})) {
  classad::AdBuilder ad;
  for (const startd::SlotAttribute& attribute : attributes_)
    ad.set(attribute.name, withSchedulerName(attribute));
  configured_ = ad.build();
}

const pool::Knob& SlotKind::knob(std::string_view attribute) const {
  for (const startd::SlotAttribute& one : attributes_) {
    if (equalsIgnoreCase(one.name, attribute)) return *one.knob;
  }
  return startd_->knob(attribute);
}

const pool::Knob& SlotKind::vanillaKnob(std::string_view attribute) const {
  const pool::Knob& vanilla = knob(cat(attribute, "_VANILLA"));
  return vanilla.isSet() ? vanilla : knob(attribute);
}

bool SlotKind::hasSamePolicy(const SlotKind& other) const {
  return std::equal(
      attributes_.begin(), attributes_.end(), other.attributes_.begin(), other.attributes_.end(),
      [](const startd::SlotAttribute& a, const startd::SlotAttribute& b) { return a.knob == b.knob; });
}

std::string SlotKind::fingerprint() const {
  std::string text = cat(startd_->version().text(), ' ', planned_.id, ' ', plan_->slots.size(),
                         isPartitionable() ? " p" : "");
  for (std::size_t index = 0; index < plan_->resources.size(); ++index) {
    text += cat(' ', plan_->resources[index].name, ' ', amount(index), '/', plan_->resources[index].total);
  }
  for (const startd::SlotAttribute& attribute : attributes_)
    text += cat('\n', attribute.name, '=', attribute.knob->text());
  for (const char* name : {"STARTD_CRON_JOBLIST", "STARTD_JOB_ATTRS", "STARTD_SLOT_ATTRS", "ARCH", "OPSYS"}) {
    text += cat('\n', startd_->knob(name).text());
  }
  for (const startd::ClaimRules::Rounding& rounding : claimRules().roundings)
    text += '\n' + classad::unparse(rounding.expr);
  const negotiator::NameSet read = namesBehind(configured_, {"Start", "Rank"});
  return read.contains("Machine") || read.contains("Name") ? cat(text, '\n', startd_->host().name()) : text;
}

const Ad& SlotKind::idle() const {
  if (!idle_) {
    // The machine's other slots are made only if this one can see them.
    startd::SlotPlan plan = *plan_;
    if (!startd_->knob("STARTD_SLOT_ATTRS").isSet() && !startd_->knob("STARTD_SLOT_EXPRS").isSet())
      plan.slots = {planned_};
    const std::vector<Ad> slots = startd::makeSlots(*startd_, plan, {startd_->host().name()});
    const auto own = std::find_if(slots.begin(), slots.end(), [this](const Ad& slot) {
      return negotiator::integerIn(slot, "SlotID") == planned_.id;
    });
    const Ad slot = classad::AdBuilder(own == slots.end() ? Ad() : *own)
                        .setAll(configured_)
                        .setInteger("TotalSlots", static_cast<std::int64_t>(plan_->slots.size()))
                        .build();
    idle_ = startd::unclaim(slot, claimRules(), context());
  }
  return *idle_;
}

const startd::ClaimRules& SlotKind::claimRules() const {
  if (!claimRules_) claimRules_ = startd::ClaimRules::of(*startd_, {planned_.type, planned_.id});
  return *claimRules_;
}

std::optional<Occupied> SlotKind::occupy(const Ad& slot, const Ad& job, std::int64_t age) const {
  classad::Context start = context();
  start.now = startd::kDefaultNow - age;
  if (!isPartitionable()) {
    return Occupied{startd::advance(startd::claim(slot, job, claimRules(), start), &job, context())};
  }
  const Result<startd::Carving> carving = startd::carve(openToAll(slot), job, claimRules(), start);
  if (!carving) return std::nullopt;
  const classad::Expr realStart = slot.find("Start");
  const Ad child = startd::advance(carving->dynamicSlot.with("Start", realStart), &job, context());
  const Ad parent = startd::advance(carving->parent.with("Start", realStart), nullptr, context());
  return Occupied{child, startd::refreshChild(parent, child)};
}

const Ad& SlotKind::plainJob() const {
  // It is the same for every host of a release.
  thread_local std::map<CondorVersion, Ad> byVersion;
  const auto [entry, isNew] = byVersion.try_emplace(startd_->version());
  if (isNew)
    entry->second = schedd::startJob(wantingOnlyRoom(schedd::plainJob({.version = startd_->version()})));
  return entry->second;
}

std::optional<Ad> SlotKind::withPlainJob(std::int64_t age) const {
  const std::optional<Occupied> occupied = occupy(idle(), plainJob(), age);
  return occupied ? std::optional(occupied->slot) : std::nullopt;
}

startd::EvictionTimes SlotKind::retirement() const {
  if (!knob("MaxJobRetirementTime").isSet() || knob("MaxJobRetirementTime").text() == "0") return {};
  const std::optional<Ad> busy = withPlainJob();
  if (!busy) return {.cannotTell = true};
  // How the job is made to leave has no bearing on when.
  const Ad slot = classad::AdBuilder(*busy)
                      .setBoolean("WANT_VACATE_VANILLA", true)
                      .setBoolean("KILL_VANILLA", false)
                      .build();
  return startd::evictionTimes(slot, plainJob(), context());
}

classad::Context SlotKind::context() const {
  return {.now = startd::kDefaultNow, .version = startd_->version()};
}

solve::Options SlotKind::options() const {
  solve::Options options{.version = startd_->version(), .now = startd::kDefaultNow};
  for (std::size_t index = startd::kFirstCustomResource; index < plan_->resources.size(); ++index) {
    options.resources.push_back(plan_->resources[index].name);
  }
  options.userMaps = startd_->knob("STARTD_CLASSAD_USER_MAP_NAMES").list();
  return options;
}

solve::Scene SlotKind::anySlot() const {
  solve::Subject slot = solve::anySlot(configured_);
  // A cron job may publish anything, but not policy.
  slot.lacking = solve::Lacking::Anything;
  for (const char* name : {"WANT_SUSPEND_VANILLA", "SUSPEND_VANILLA", "PREEMPT_VANILLA", "WANT_SUSPEND_VM",
                           "SUSPEND_VM", "PREEMPT_VM"}) {
    if (!configured_.has(name)) slot.absent.emplace_back(name);
  }
  solve::Options anyTime = options();
  anyTime.now.reset();
  return {std::move(slot), solve::anyJob(), std::move(anyTime)};
}

solve::Scene SlotKind::anyBusySlot() const {
  solve::Scene busy = anySlot();
  busy.my.fixed =
      classad::AdBuilder(configured_).setString("State", "Claimed").setString("Activity", "Busy").build();
  return busy;
}

solve::Scene SlotKind::anyVanillaJob() const {
  solve::Scene vanilla = anyBusySlot();
  vanilla.target = solve::anyJob(classad::AdBuilder().setInteger("JobUniverse", kVanillaUniverse).build());
  return vanilla;
}

std::optional<solve::Witness> findExample(const solve::Question& question) {
  solve::Question typical = question;
  Ad& slot = typical.subjects[solve::kMy].fixed;
  slot = classad::AdBuilder().setInteger("Cpus", 1).setInteger("Memory", kMiBPerCore).setAll(slot).build();
  std::optional<solve::Witness> any = solve::ask(question).witness;
  if (!any) return any;
  std::optional<solve::Witness> better = solve::ask(typical).witness;
  if (!better) return any;
  // Its size is part of the example if it was in the first one.
  for (const solve::Choice& choice : any->choices) {
    if (choice.ad == solve::kMy && (choice.name == "Cpus" || choice.name == "Memory")) {
      better->choices.push_back({solve::kMy, choice.name, classad::evaluateAttribute(choice.name, slot)});
    }
  }
  return better;
}

Worker::Worker(lint::Context& /*context*/, const pool::Daemon& startd) : plan_(workablePlan(startd)) {
  const bool slotsMayDiffer = setsKnobsBySlot(startd);
  bool idMatters = false;
  std::set<int> types;
  for (const startd::PlannedSlot& slot : plan_.slots) {
    if (kinds_.size() == kMostKinds) break;
    if (slot.broken) continue;
    const bool isNewType = types.insert(slot.type).second;
    // A policy that names slots usually singles out one of the first few, or parts the first from the last.
    const bool mayBeNamed = idMatters && (slot.id <= kSlotsNamedSingly || &slot == &plan_.slots.back());
    if (!isNewType && !mayBeNamed && !slotsMayDiffer) continue;
    SlotKind kind(startd, plan_, slot);
    if (!isNewType && !mayBeNamed && kind.hasSamePolicy(kinds_.back())) continue;
    idMatters = idMatters || readsSlotId(kind);
    kinds_.push_back(std::move(kind));
  }
}

const std::vector<SlotKind>& slotKinds(lint::Context& context, const pool::Daemon& startd) {
  return context.shared<Worker>(startd).kinds();
}

const SlotKind* findPartitionable(lint::Context& context, const pool::Daemon& negotiator) {
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const SlotKind& kind : slotKinds(context, *startd)) {
      if (kind.isPartitionable() && kind.plan().known()) return &kind;
    }
  }
  return nullptr;
}

bool isLongRetirement(const startd::EvictionTimes& times) {
  return !times.cannotTell && times.retirementLeft >= kHour && times.signalAfter > 0;
}

bool isShortRetirement(const startd::EvictionTimes& times) {
  return !times.cannotTell && !isLongRetirement(times);
}

const negotiator::NameSet& machineState() {
  static const negotiator::NameSet kNames = {"KeyboardIdle", "ConsoleIdle", "LoadAvg",
                                             "TotalLoadAvg", "ClockMin",    "ClockDay"};
  return kNames;
}

std::optional<bool> constantTruth(const pool::Knob& knob) {
  return knob.isSet() && !classad::references(knob.expr()).empty() ? std::nullopt : knob.boolean();
}

bool usesMacro(const pool::Knob& knob, std::string_view macro) {
  const std::vector<config::Reference>& used = knob.expansion().references;
  return std::any_of(used.begin(), used.end(),
                     [macro](const config::Reference& one) { return equalsIgnoreCase(one.name, macro); });
}

negotiator::NameSet namesBehind(const Ad& ad, const std::vector<std::string>& attributes) {
  negotiator::NameSet names = negotiator::withOwnReferences(ad, {attributes.begin(), attributes.end()});
  for (const std::string& name : negotiator::NameSet(names)) {
    if (const classad::Expr value = ad.find(name)) {
      for (std::string& read : classad::referencedNames(value)) names.insert(std::move(read));
    }
  }
  return names;
}

Ad onMachine(const Ad& slot, std::string_view machine) {
  const std::string name = negotiator::nameOf(slot);
  return classad::AdBuilder(slot)
      .setString("Name", cat(name.substr(0, name.find('@')), '@', machine))
      .setString("Machine", machine)
      .setString("MyAddress", cat('<', machine, '>'))
      .setString("StartdIpAddr", cat('<', machine, '>'))
      .build();
}

Ad openToAll(const Ad& slot) { return slot.with("Start", Value::boolean(true)); }

Ad wantingOnlyRoom(const Ad& job) {
  static const classad::Expr kRoom =
      classad::parseBuiltIn("TARGET.Cpus >= MY.RequestCpus && TARGET.Memory >= MY.RequestMemory");
  return job.with("Requirements", kRoom);
}

}  // namespace condor_policy::scene
