#include "engine/prove/sample_slot.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/universes.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/workable_plan.h"
#include "engine/schedd/jobs.h"
#include "engine/source/collections.h"
#include "engine/startd/partition.h"
#include "engine/startd/slots.h"

namespace condor_policy::prove {
namespace {

using classad::Ad;
using classad::Value;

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

// The parts of the policy whose value the SlotID alone settles: `SlotID == 6`.
std::vector<classad::Expr> termsAboutSlotId(const SlotKind& kind) {
  std::vector<classad::Expr> terms;
  const auto isOwnId = [](const classad::Expr& name) {
    return name.isAttribute("SlotID") && name.scope() != classad::Scope::Target;
  };
  for (const startd::SlotAttribute& attribute : kind.configured) {
    if (std::ranges::none_of(classad::references(attribute.expr), isOwnId)) continue;
    classad::walk(attribute.expr, [&](const classad::Expr& node) {
      const std::vector<classad::Expr> names = classad::references(node);
      const auto count = static_cast<std::size_t>(std::ranges::count_if(names, isOwnId));
      if (count > 0 && count == names.size()) terms.push_back(node);
      return count > 0 && count < names.size();
    });
  }
  return terms;
}

}  // namespace

SampleSlot::SampleSlot(std::shared_ptr<const SlotKind> kind, int id)
    : kind_(std::move(kind)), planned_(kind_->planned) {
  planned_.id = id;
  classad::AdBuilder ad;
  for (const startd::SlotAttribute& attribute : kind_->configured)
    ad.set(attribute.name, withSchedulerName(attribute));
  configured_ = ad.build();
}

SlotKind SampleSlot::asKind() const {
  SlotKind narrowed = *kind_;
  narrowed.ids = {planned_.id};
  narrowed.idsAreOpen = false;
  classad::AdBuilder attributes(kind_->attributes);
  for (const char* name : {"Machine", "Arch", "OpSys", "UidDomain", "FileSystemDomain", "CondorVersion"}) {
    if (const classad::Expr value = idle().find(name); value && !value.hasUnknown())
      attributes.set(name, value);
  }
  narrowed.attributes = attributes.setAll(configured_).build();
  for (SlotResource& resource : narrowed.resources) {
    const startd::MachineResource* whole = plan().findResource(resource.name);
    resource.machineTotal = whole->total;
    resource.amount = amount(whole - plan().resources.data());
  }
  return narrowed;
}

const pool::Knob& SampleSlot::knob(std::string_view attribute) const {
  const pool::Knob* form = kind_->knobOf(attribute);
  return form != nullptr ? *form : startd().knob(attribute);
}

const pool::Knob& SampleSlot::vanillaKnob(std::string_view attribute) const {
  const pool::Knob& vanilla = knob(cat(attribute, "_VANILLA"));
  return vanilla.isSet() ? vanilla : knob(attribute);
}

std::string SampleSlot::fingerprint() const {
  std::string text = cat(kind_->fingerprint(), ' ', planned_.id, ' ', plan().slots.size());
  for (std::size_t index = 0; index < plan().resources.size(); ++index)
    text += cat(' ', amount(index), '/', plan().resources[index].total);
  for (const char* name : {"ARCH", "OPSYS"}) text += cat('\n', startd().knob(name).text());
  const NameSet read = namesBehind({"Start", "Rank"});
  return read.contains("Machine") || read.contains("Name") ? cat(text, '\n', startd().host().name()) : text;
}

const Ad& SampleSlot::idle() const {
  if (!idle_) {
    // The machine's other slots are made only if this one can see them.
    startd::SlotPlan machine = plan();
    if (!startd().knob("STARTD_SLOT_ATTRS").isSet() && !startd().knob("STARTD_SLOT_EXPRS").isSet())
      machine.slots = {planned_};
    const std::vector<Ad> slots = startd::makeSlots(startd(), machine, {startd().host().name()});
    const Ad* own = firstThat(
        slots, [this](const Ad& slot) { return negotiator::integerIn(slot, "SlotID") == planned_.id; });
    const Ad slot = classad::AdBuilder(own == nullptr ? Ad() : *own)
                        .setAll(configured_)
                        .setInteger("TotalSlots", static_cast<std::int64_t>(plan().slots.size()))
                        .build();
    idle_ = startd::unclaim(slot, claimRules(), context());
  }
  return *idle_;
}

std::optional<Occupied> SampleSlot::occupy(const Ad& slot, const Ad& job, std::int64_t age,
                                           std::int64_t now) const {
  const classad::Context start{now - age, startd().version()};
  const classad::Context end{now, startd().version()};
  if (!isPartitionable()) {
    return Occupied{startd::advance(startd::claim(slot, job, claimRules(), start), &job, end)};
  }
  const Result<startd::Carving> carving = startd::carve(openToAll(slot), job, claimRules(), start);
  if (!carving) return std::nullopt;
  const classad::Expr realStart = slot.find("Start");
  const Ad child = startd::advance(carving->dynamicSlot.with("Start", realStart), &job, end);
  const Ad parent = startd::advance(carving->parent.with("Start", realStart), nullptr, end);
  return Occupied{child, startd::refreshChild(parent, child)};
}

const Ad& SampleSlot::plainJob() const {
  // It is the same for every host of a release.
  thread_local std::map<CondorVersion, Ad> byVersion;
  const auto [entry, isNew] = byVersion.try_emplace(startd().version());
  if (isNew)
    entry->second = schedd::startJob(wantingOnlyRoom(schedd::plainJob({.version = startd().version()})));
  return entry->second;
}

std::optional<Ad> SampleSlot::withPlainJob(std::int64_t age) const {
  const std::optional<Occupied> occupied = occupy(idle(), plainJob(), age);
  return occupied ? std::optional(occupied->slot) : std::nullopt;
}

startd::EvictionTimes SampleSlot::retirement() const {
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

classad::Context SampleSlot::context() const {
  return {.now = startd::kDefaultNow, .version = startd().version()};
}

solve::Options SampleSlot::options() const {
  solve::Options options{.version = startd().version(), .now = startd::kDefaultNow};
  for (std::size_t index = startd::kFirstCustomResource; index < plan().resources.size(); ++index) {
    options.resources.push_back(plan().resources[index].name);
  }
  options.userMaps = startd().knob("STARTD_CLASSAD_USER_MAP_NAMES").list();
  return options;
}

solve::PairedAds SampleSlot::anySlot() const {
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

solve::PairedAds SampleSlot::anyBusySlot() const {
  solve::PairedAds busy = anySlot();
  busy.my.fixed =
      classad::AdBuilder(configured_).setString("State", "Claimed").setString("Activity", "Busy").build();
  return busy;
}

solve::PairedAds SampleSlot::anyVanillaJob() const {
  solve::PairedAds vanilla = anyBusySlot();
  vanilla.target =
      solve::anyJob(classad::AdBuilder().setInteger("JobUniverse", facts::kVanillaUniverse).build());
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
  for (const solve::ChosenAttribute& choice : any->choices) {
    if (choice.ad == solve::kMy && (choice.name == "Cpus" || choice.name == "Memory")) {
      better->choices.push_back({solve::kMy, choice.name, classad::evaluateAttribute(choice.name, slot)});
    }
  }
  return better;
}

std::vector<SampleSlot> sampleSlotsOf(const pool::Daemon& startd) {
  std::vector<SampleSlot> samples;
  for (SlotKind& found : slotKindsOf(startd).kinds) {
    const auto kind = std::make_shared<const SlotKind>(std::move(found));
    const std::vector<classad::Expr> terms = termsAboutSlotId(*kind);
    std::set<std::string> seen;
    for (const int id : kind->ids) {
      const Ad slot = classad::AdBuilder().setInteger("SlotID", id).build();
      std::string values;
      for (const classad::Expr& term : terms) values += classad::unparse(classad::evaluate(term, slot)) + ' ';
      if (seen.insert(values).second) samples.emplace_back(kind, id);
    }
  }
  return samples;
}

solve::Witness narrowedTo(solve::Witness witness, const NameSet& names) {
  std::erase_if(witness.choices,
                [&names](const solve::ChosenAttribute& choice) { return !names.contains(choice.name); });
  return witness;
}

const NameSet& machineState() {
  static const NameSet kNames = {"KeyboardIdle", "ConsoleIdle", "LoadAvg",
                                 "TotalLoadAvg", "ClockMin",    "ClockDay"};
  return kNames;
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

}  // namespace condor_policy::prove
