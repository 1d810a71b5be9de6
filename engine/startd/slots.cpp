#include "engine/startd/slots.h"

#include <algorithm>
#include <array>

#include "engine/classad/parser.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/devices.h"
#include "engine/startd/requirements_clauses.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::AdBuilder;
using classad::Expr;
using classad::Value;

namespace {

// From this release a static slot, too, tests that the job's requests fit.
constexpr CondorVersion kStaticSlotsTestRequests{24, 2};
constexpr CondorVersion kGpuPropertiesAreNested{9, 11};
constexpr std::int64_t kIdleFor = std::int64_t{24} * 3600;
constexpr std::size_t kMaxNamedDevices = 1024;
// Every slot has an attribute for each slot, so STARTD_SLOT_ATTRS costs the square of their number.
constexpr std::size_t kMaxSlotsSharingAttributes = 512;

constexpr std::string_view kIdleSlot = R"(MyType = "Machine"
TargetType = "Job"
State = "Unclaimed"
Activity = "Idle"
CurrentRank = 0.0
RetirementTimeRemaining = 0
LoadAvg = 0.0
CondorLoadAvg = 0.0
TotalLoadAvg = 0.0
TotalCondorLoadAvg = 0.0
CpuBusyTime = 0
CpuIsBusy = false
JobStarts = 0
JobPreemptions = 0
JobRankPreemptions = 0
JobUserPrioPreemptions = 0
AcceptedWhileDraining = false
TimeToLive = 2147483647
HasFileTransfer = true
HasJobTransferPlugins = true
HasIOProxy = true
HasJobDeferral = true
HasPerFileEncryption = true
HasReconnect = true
HasSelfCheckpointTransfers = true
HasTDP = true
)";
constexpr std::string_view kKnownOnlyThere =
    "HasDocker HasDockerURL HasContainer HasSingularity HasSIF HasSandboxImage HasJava HasVM HasSshd "
    "HasUserNamespaces HasEncryptExecuteDirectory HasFileTransferPluginMethods HasCommonFilesTransfer "
    "OpSysAndVer OpSysLongName OpSysMajorVer OpSysName OpSysShortName OpSysVer CondorPlatform Microarch "
    "CpuFamily CpuModelNumber CpuCacheSize has_avx has_avx2 has_avx512f has_avx512dq has_sse4_1 has_sse4_2 "
    "has_ssse3 KFlops Mips MyAddress StartdIpAddr";
constexpr std::string_view kRolledUp =
    "Name DSlotId CurrentRank RemoteUser RemoteOwner AccountingGroup State Activity EnteredCurrentState "
    "RetirementTimeRemaining";

Value textOf(const pool::Knob& knob) {
  return knob.isKnown() ? Value::string(knob.text()) : Value::unknown();
}

std::string slotAttributeOf(const MachineResource& resource) {
  return resource.name == "Swap" ? "VirtualMemory" : resource.name;
}

// That a job's requests, or what the consumption policy makes of them, fit the slot.
Expr resourceLimits(const pool::Daemon& startd, const SlotPlan& plan, bool consumptionPolicy) {
  std::vector<std::string> tests;
  for (std::size_t index = 0; index < plan.resources.size(); ++index) {
    const std::string& name = plan.resources[index].name;
    const std::string fits = cat("TARGET.Request", name, " <= MY.", name);
    if (index == kSwap) continue;
    if (consumptionPolicy) {
      tests.push_back(cat("ifThenElse(TARGET._cp_orig_Request", name, " =!= undefined, ", fits,
                          ", MY.Consumption", name, " <= MY.", name, ")"));
    } else if (index < kFirstCustomResource) {
      tests.push_back(cat("MY.", name, " > 0 && ", fits));
    } else {
      tests.push_back(
          cat("(TARGET.Request", name, " =?= undefined || MY.", name, " >= TARGET.Request", name, ")"));
    }
  }
  if (hasNoJobNetworking(startd)) tests.emplace_back("TARGET.WantJobNetworking =?= false");
  const auto parsed = classad::parse(cat("(", join(tests, " && "), ")"));
  return parsed ? *parsed : Expr::unknown();
}

// Makes the slots of one machine, without its name.
class SlotMaker {
 public:
  SlotMaker(const pool::Daemon& startd, const SlotPlan& plan, std::int64_t now)
      : startd_(startd), plan_(plan), now_(now), devicesGiven_(plan.resources.size()) {}

  std::vector<Ad> make() && {
    const Ad machine = machineAd();
    std::vector<Ad> slots =
        mapEach(plan_.slots, [&](const PlannedSlot& slot) { return slotAd(machine, slot); });
    if (slots.size() <= kMaxSlotsSharingAttributes) shareAttributes(slots);
    return slots;
  }

 private:
  Ad machineAd() const {
    static const Ad idle = Ad::fromText(kIdleSlot);
    AdBuilder ad(idle);
    for (const std::string_view name : splitAny(kKnownOnlyThere)) ad.set(name, Expr::unknown());
    ad.set("Arch", textOf(startd_.knob("ARCH"))).set("OpSys", textOf(startd_.knob("OPSYS")));
    ad.set("OpSysLegacy", textOf(startd_.knob("OPSYSLEGACY")));
    ad.setString("CondorVersion", cat("$CondorVersion: ", startd_.version().text(), " $"));
    setClock(ad, {}, now_);
    for (const char* name : {"KeyboardIdle", "ConsoleIdle"}) ad.setInteger(name, kIdleFor);
    for (const char* name : {"EnteredCurrentState", "EnteredCurrentActivity", "DaemonStartTime"}) {
      ad.setInteger(name, now_ - kIdleFor);
    }
    for (const MachineResource& resource : plan_.resources) {
      ad.set("Total" + slotAttributeOf(resource), amountValue(resource.total));
      if (resource.name != "Swap") ad.set("Detected" + resource.name, amountValue(resource.total));
    }
    ad.setReal("TotalCpus", plan_.resources[kCpus].total);
    ad.setString("MachineResources", join(mapEach(plan_.resources, &MachineResource::name), " "));
    if (plan_.hardware.cores) ad.setInteger("DetectedCpus", *plan_.hardware.cores);
    if (plan_.hardware.memoryMiB) ad.setInteger("DetectedMemory", *plan_.hardware.memoryMiB);
    return ad.setInteger("TotalSlots", static_cast<std::int64_t>(plan_.slots.size())).build();
  }

  Ad gpuProperties() const {
    const Hardware& hardware = plan_.hardware;
    AdBuilder gpu;
    for (const char* name :
         {"Capability", "GlobalMemoryMb", "DeviceName", "DriverVersion", "MaxSupportedVersion"}) {
      gpu.set(name, Expr::unknown());
    }
    if (hardware.gpuCapability) gpu.setReal("Capability", *hardware.gpuCapability);
    if (hardware.gpuMemoryMiB) gpu.setInteger("GlobalMemoryMb", *hardware.gpuMemoryMiB);
    return gpu.build();
  }

  bool asksForFlatProperties() const {
    return std::ranges::any_of(
        std::array{"STARTD_DETECT_GPUS", "MACHINE_RESOURCE_INVENTORY_GPUs"},
        [this](const char* knob) { return containsIgnoreCase(startd_.knob(knob).text(), "-not-nest"); });
  }

  void addDevices(AdBuilder& ad, std::size_t index, double amount) {
    const MachineResource& resource = plan_.resources[index];
    const bool isGpus = equalsIgnoreCase(resource.name, "GPUs");
    if ((resource.ids.empty() && !isGpus) || resource.total == 0 || resource.total > kMaxNamedDevices) return;
    std::vector<std::string> ids;
    while (static_cast<double>(ids.size()) < amount) {
      // Backfill slots are given the devices a second time.
      const std::size_t number =
          devicesGiven_[index]++ % static_cast<std::size_t>(std::max(1.0, resource.total));
      ids.push_back(resource.ids.empty() ? cat("GPU-", number) : resource.ids[number]);
    }
    const Ad properties = isGpus ? gpuProperties() : Ad();
    publishDevices(ad, resource.name, ids, properties);
    // Before its records were nested, condor_gpu_discovery printed these.
    if (startd_.version() >= kGpuPropertiesAreNested && !asksForFlatProperties()) return;
    for (const std::string_view name : properties.names()) ad.set(cat("CUDA", name), properties.find(name));
  }

  void makePartitionable(AdBuilder& ad, int type) const {
    ad.setBoolean("PartitionableSlot", true).setInteger("NumDynamicSlots", 0);
    ad.setBoolean("PslotRollupInformation", true);
    const auto addList = [&ad](std::string_view name) { ad.set(cat("Child", name), Expr::list({})); };
    for (const std::string_view name : splitAny(kRolledUp)) addList(name);
    for (const std::string& name : knobForType(startd_, type, "STARTD_PARTITIONABLE_SLOT_ATTRS").list())
      addList(name);
    for (const MachineResource& resource : plan_.resources) {
      if (resource.name != "Swap") addList(resource.name);
    }
  }

  void addRequirements(AdBuilder& ad, const PlannedSlot& slot) {
    static const Expr startAlone = classad::parseBuiltIn("Start");
    static const Expr withLimits = classad::parseBuiltIn("Start && (WithinResourceLimits)");
    if (slot.broken) {
      ad.setString("Requirements", "Broken").setString("State", "Owner");
    } else if (!slot.partitionable && startd_.version() < kStaticSlotsTestRequests) {
      ad.set("Requirements", startAlone);
    } else {
      const bool consumes = hasConsumptionPolicy(startd_, slot.type);
      if (!limits_.contains(consumes)) limits_[consumes] = resourceLimits(startd_, plan_, consumes);
      ad.set("Requirements", withRequirementsClauses(withLimits, startd_, slot.type));
      ad.set("WithinResourceLimits", limits_[consumes]);
    }
  }

  Ad slotAd(const Ad& machine, const PlannedSlot& slot) {
    AdBuilder ad(machine);
    ad.setInteger("SlotID", slot.id).setInteger("SlotTypeID", slot.type);
    ad.setString("SlotType", slot.partitionable ? "Partitionable" : "Static");
    if (plan_.findType(slot.type)->backfill) ad.setBoolean("BackfillSlot", true);
    for (std::size_t index = 0; index < slot.amounts.size(); ++index) {
      const Value amount = amountValue(slot.amounts[index]);
      ad.set(slotAttributeOf(plan_.resources[index]), amount);
      if (index != kSwap) ad.set("TotalSlot" + plan_.resources[index].name, amount);
      if (index >= kFirstCustomResource) addDevices(ad, index, slot.amounts[index]);
    }
    if (slot.partitionable) makePartitionable(ad, slot.type);
    addRequirements(ad, slot);

    Expr isOwner;
    for (const SlotAttribute& attribute : configuredAttributes(startd_, {slot.type, slot.id})) {
      if (attribute.published) ad.set(attribute.name, attribute.expr);
      if (attribute.name == "IsOwner") isOwner = attribute.expr;
    }
    const Ad made = ad.build();
    const bool owned =
        isOwner && classad::evaluate(isOwner, made, nullptr, {now_, startd_.version()}).isTrue();
    return owned ? made.with("State", Value::string("Owner")) : made;
  }

  // STARTD_SLOT_ATTRS: each slot has slot2_State and the like, for every slot of its machine.
  void shareAttributes(std::vector<Ad>& slots) const {
    AdBuilder shared;
    for (const char* list : {"STARTD_SLOT_ATTRS", "STARTD_SLOT_EXPRS"}) {
      for (const std::string& name : startd_.knob(list).list()) {
        for (std::size_t index = 0; index < slots.size(); ++index) {
          if (!slots[index].has(name)) continue;
          shared.set(cat(slotNameOf(startd_, {plan_.slots[index].type, plan_.slots[index].id}), "_", name),
                     classad::evaluateAttribute(name, slots[index], nullptr, {now_, startd_.version()}));
        }
      }
    }
    const Ad all = shared.build();
    if (all.empty()) return;
    for (Ad& slot : slots) slot = AdBuilder(slot).setAll(all).build();
  }

  const pool::Daemon& startd_;
  const SlotPlan& plan_;
  std::int64_t now_;
  std::vector<std::size_t> devicesGiven_;
  // By whether there is a consumption policy.
  std::map<bool, Expr> limits_;
};

// Unless the config says otherwise, a machine is a domain of its own.
Value domainOf(const pool::Knob& knob, const std::string& machine) {
  const bool isHostName = knob.expansion().text.firstHole() == config::Hole::HostDetail;
  return knob.isDefault() || !knob.isSet() || isHostName ? Value::string(machine) : textOf(knob);
}

}  // namespace

std::vector<Ad> makeSlots(const pool::Daemon& startd, const SlotPlan& plan,
                          const std::vector<std::string>& machines, std::int64_t now) {
  const std::vector<Ad> unnamed = SlotMaker(startd, plan, now).make();
  const std::vector<std::string> slotNames = mapEach(plan.slots, [&startd](const PlannedSlot& slot) {
    return slotNameOf(startd, {slot.type, slot.id});
  });

  std::vector<Ad> slots;
  slots.reserve(unnamed.size() * machines.size());
  for (const std::string& machine : machines) {
    const Value uidDomain = domainOf(startd.knob("UID_DOMAIN"), machine);
    const Value fileSystemDomain = domainOf(startd.knob("FILESYSTEM_DOMAIN"), machine);
    for (std::size_t index = 0; index < unnamed.size(); ++index) {
      AdBuilder ad(unnamed[index]);
      ad.setString("Name", cat(slotNames[index], "@", machine)).setString("Machine", machine);
      slots.push_back(ad.set("UidDomain", uidDomain).set("FileSystemDomain", fileSystemDomain).build());
    }
  }
  return slots;
}

}  // namespace condor_policy::startd
