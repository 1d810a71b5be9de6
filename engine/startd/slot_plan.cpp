#include "engine/startd/slot_plan.h"

#include <algorithm>
#include <utility>

#include "engine/pool/host.h"
#include "engine/source/collections.h"
#include "engine/startd/allotment.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/plan_problems.h"
#include "engine/startd/slot_config.h"
#include "engine/startd/slot_type.h"

namespace condor_policy::startd {
namespace {

// From this release a startd runs on when its slots cannot all be made.
constexpr CondorVersion kCarriesOn{24, 2};
constexpr std::int64_t kMaxSlotTypes = 1000;

enum class OnFailure : std::uint8_t { Exit, MakeNone, MakeTheRest };

OnFailure failureMode(const pool::Daemon& startd) {
  if (startd.version() < kCarriesOn) return OnFailure::Exit;
  const std::string mode = toUpper(startd.knob("SLOT_CONFIG_FAILURE_MODE").text());
  if (mode == "CLEAR") return OnFailure::MakeNone;
  if (mode == "CONTINUE") return OnFailure::MakeTheRest;
  const bool canReport = startd.knob("ENABLE_STARTD_DAEMON_AD").boolean() != false;
  return mode == "ABORT" || !canReport ? OnFailure::Exit : OnFailure::MakeTheRest;
}

class Planner {
 public:
  Planner(const pool::Daemon& startd, const Hardware& hardware) : startd_(startd) {
    plan_.hardware = hardwareOf(startd, hardware);
    plan_.resources = machineResources(startd, plan_.hardware);
  }

  SlotPlan run() && {
    readTypes();
    assumeUncountedResources();
    divide();
    noteIgnoredCounts(startd_, plan_);
    assumeSize();
    return std::move(plan_);
  }

 private:
  const pool::Knob& read(const std::string& name) {
    const pool::Knob& knob = startd_.knob(name);
    if (!knob.isKnown()) plan_.unknownKnobs.push_back(name);
    return knob;
  }

  void readTypes() {
    const std::int64_t last = std::min(kMaxSlotTypes, startd_.knob("MAX_SLOT_TYPES").integer().value_or(10));
    for (int id = 1; id <= last; ++id) {
      const pool::Knob& count = read(cat("NUM_SLOTS_TYPE_", id));
      if (const std::int64_t number = count.integer().value_or(0); number > 0)
        addType(id, number, count.valueSpan());
    }
    if (!plan_.types.empty()) return;
    const pool::Knob& total = read("NUM_SLOTS");
    const auto cores = static_cast<std::int64_t>(plan_.resources[kCpus].total);
    const std::int64_t usual = isPartitionableType(startd_, 0) ? 1 : cores;
    const std::int64_t number = total.isSet() ? total.integer().value_or(usual) : usual;
    plan_.defaultLayout = !total.isSet();
    if (number > 0) addType(0, number, total.valueSpan());
  }

  void addType(int id, std::int64_t count, Span countSpan) {
    count = std::min<std::int64_t>(count, room_);
    room_ -= static_cast<int>(count);
    const pool::Knob& definition = read(cat("SLOT_TYPE_", id));
    SlotType type{.id = id,
                  .count = static_cast<int>(count),
                  .partitionable = isPartitionableType(startd_, id),
                  .backfill = read(cat("SLOT_TYPE_", id, "_BACKFILL")).boolean().value_or(false),
                  .shares = std::vector<Share>(plan_.resources.size()),
                  .countSpan = countSpan,
                  .partitionableSpan = read(cat("SLOT_TYPE_", id, "_PARTITIONABLE")).valueSpan()};
    if (id != 0 && definition.isKnown()) readShares(startd_, definition, plan_, type);
    plan_.types.push_back(std::move(type));
  }

  // Where a program would count a resource, the machine is taken to have what its slots ask for.
  void assumeUncountedResources() {
    for (std::size_t index = kFirstCustomResource; index < plan_.resources.size(); ++index) {
      MachineResource& resource = plan_.resources[index];
      if (!resource.assumed || resource.total > 0) continue;
      for (const SlotType& type : plan_.types) {
        const Share& share = type.shares[index];
        if (share.kind == ShareKind::Amount && !type.backfill) resource.total += share.value * type.count;
      }
    }
  }

  void divide() {
    const auto namesDisk = [](const std::string& name) { return endsWithIgnoreCase(name, "_EXECUTE"); };
    const std::vector<Shortage> shortages =
        allot(plan_, std::ranges::any_of(assignedKnobs(startd_, "SLOT"), namesDisk));
    const OnFailure mode = failureMode(startd_);
    bool hangs = false;
    if (plan_.known()) {
      for (const Shortage& shortage : shortages) {
        plan_.problems.push_back(describeShortage(startd_, plan_, shortage));
        hangs |= shortage.resource == kCpus &&
                 plan_.types[shortage.type].shares[kCpus].kind == ShareKind::Automatic;
      }
    }
    bool failed = false;
    for (PlanProblem& problem : plan_.problems) {
      if (problem.kind == PlanProblemKind::MisreadType) continue;
      failed = true;
      problem.consequence = consequenceOf(problem.kind, mode, hangs);
    }
    if (failed && (hangs || mode != OnFailure::MakeTheRest)) plan_.slots.clear();
  }

  std::string consequenceOf(PlanProblemKind kind, OnFailure mode, bool hangs) const {
    if (mode == OnFailure::Exit) return "the startd exits, so the machine runs no jobs";
    if (mode == OnFailure::MakeNone || plan_.slots.empty()) return "the startd runs on with no slots at all";
    if (kind == PlanProblemKind::BadType) return "the startd runs on with no slot of this type";
    return hangs ? "with no core left for an automatic share the startd hangs, so the machine runs no jobs"
                 : "the startd runs on, and the slots that do not fit are missing or broken";
  }

  void assumeSize() {
    std::vector<std::string> amounts;
    for (std::size_t index = 0; index < plan_.resources.size(); ++index) {
      const MachineResource& resource = plan_.resources[index];
      const bool matters =
          index <= kMemory || (index >= kFirstCustomResource && (resource.span || resource.total > 0));
      if (resource.assumed && matters) amounts.push_back(describeAmount(plan_, index, resource.total));
    }
    if (!amounts.empty())
      plan_.assumptions.push_back(cat("the machine has ", listInWords(amounts), " (give --machine)"));
    noteOverride(kCpus, plan_.hardware.cores);
    noteOverride(kMemory, plan_.hardware.memoryMiB);
  }

  void noteOverride(std::size_t index, std::optional<double> stated) {
    const MachineResource& resource = plan_.resources[index];
    if (!stated || resource.knob.empty() || resource.total == *stated) return;
    plan_.assumptions.push_back(cat(resource.knob, " stands: the startd offers ",
                                    describeAmount(plan_, index, resource.total), ", whatever the hardware"));
  }

  const pool::Daemon& startd_;
  SlotPlan plan_;
  // One more than the limit shows that it was passed.
  int room_ = kMaxSlotsPerMachine + 1;
};

}  // namespace

const MachineResource* SlotPlan::findResource(std::string_view name) const {
  return firstThat(resources,
                   [name](const MachineResource& one) { return equalsIgnoreCase(one.name, name); });
}

SlotPlan planSlots(const pool::Daemon& startd, const Hardware& hardware) {
  return Planner(startd, hardware).run();
}

}  // namespace condor_policy::startd
