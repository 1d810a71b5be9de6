#include "engine/startd/machine_resources.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"

namespace condor_policy::startd {
namespace {

constexpr std::string_view kResourcePrefix = "MACHINE_RESOURCE_";
constexpr std::string_view kInventoryPrefix = "INVENTORY_";

// The knob outranks the hardware, which outranks `otherwise`.
MachineResource sizedBy(const pool::Knob& knob, std::optional<double> stated, MachineResource otherwise) {
  const std::optional<double> number = knob.isDefault() ? std::nullopt : knob.number();
  if (number > 0.0) {
    return {otherwise.name, std::floor(*number), knob.expansion().restsOnHardware(), knob.name(),
            knob.valueSpan()};
  }
  if (stated) return {otherwise.name, *stated, false};
  return otherwise;
}

MachineResource detected(std::string name, const pool::Knob& knob, double otherwise) {
  const std::optional<double> number = knob.number();
  if (number > 0.0) return {std::move(name), std::floor(*number), knob.expansion().restsOnHardware()};
  return {std::move(name), otherwise};
}

// From 25.12 a value of several lines is an ad, such as an inventory script prints. Its Detected<name>
// counts.
MachineResource describedResource(MachineResource resource, const pool::Knob& knob,
                                  const pool::Knob& offline) {
  const Result<classad::Expr, classad::ParseError> ad =
      classad::parse(cat('[', join(splitAny(knob.text(), "\n"), ";"), ']'));
  const classad::Value detected =
      ad ? classad::evaluate(classad::Expr::select(*ad, "Detected" + resource.name)) : classad::Value();
  const std::string text = detected.toString().value_or("");
  const std::optional<double> quantity = text.empty() ? detected.toNumber() : parseReal(text);
  for (const std::string_view id : splitAny(quantity ? "" : std::string_view(text))) {
    if (!offline.lists(id)) resource.ids.emplace_back(id);
  }
  resource.total = quantity.value_or(static_cast<double>(resource.ids.size()));
  return resource;
}

// The value is a quantity, or else a list of devices.
MachineResource declaredResource(const pool::Daemon& startd, const std::string& name,
                                 const pool::Knob& knob) {
  MachineResource resource{name, 0, !knob.isKnown() || knob.expansion().restsOnHardware(), knob.name(),
                           knob.valueSpan()};
  if (!knob.isKnown()) return resource;
  const pool::Knob& offline = startd.knob("OFFLINE_" + knob.name());
  if (startd.version() >= CondorVersion{25, 12} && hasText(knob.text(), "\n"))
    return describedResource(std::move(resource), knob, offline);
  if (const std::optional<double> quantity = knob.number()) {
    resource.total = std::max(0.0, *quantity - offline.number().value_or(0));
    return resource;
  }
  resource.ids = knob.list();
  std::erase_if(resource.ids, [&offline](const std::string& id) { return offline.lists(id); });
  resource.total = static_cast<double>(resource.ids.size());
  return resource;
}

std::vector<MachineResource> customResources(const pool::Daemon& startd, const Hardware& hardware) {
  std::map<std::string, MachineResource, LessIgnoreCase> found;
  const pool::Knob& detection = startd.knob("STARTD_DETECT_GPUS");
  if (detection.isSet() && !detection.boolean()) found["GPUs"] = {"GPUs"};
  for (const auto& [name, total] : hardware.resources) found[name] = {name, total, false};

  for (const std::string& knobName : assignedKnobs(startd, kResourcePrefix)) {
    const pool::Knob& knob = startd.knob(knobName);
    const std::string name = knobName.substr(kResourcePrefix.size());
    if (!knob.isSet() || name.empty() || equalsIgnoreCase(name, "NAMES")) continue;
    if (startsWithIgnoreCase(name, kInventoryPrefix)) {
      const std::string counted = name.substr(kInventoryPrefix.size());
      found.try_emplace(counted, MachineResource{counted, 0, true, knobName, knob.valueSpan()});
    } else if (knob.isKnown() || !hardware.resources.contains(name)) {
      found[name] = declaredResource(startd, name, knob);
    }
  }

  const pool::Knob& allowed = startd.knob("MACHINE_RESOURCE_NAMES");
  std::vector<MachineResource> resources;
  for (auto& [name, resource] : found) {
    if (!allowed.isSet() || !allowed.isKnown() || allowed.lists(name))
      resources.push_back(std::move(resource));
  }
  return resources;
}

}  // namespace

Hardware hardwareOf(const pool::Daemon& startd, Hardware given) {
  const Result<MachineSpec> spec = parseMachineSpec("host:" + startd.host().layout().machineSpec);
  if (!spec) return given;
  const Hardware& stated = spec->hardware;
  if (!given.cores) given.cores = stated.cores;
  if (!given.memoryMiB) given.memoryMiB = stated.memoryMiB;
  if (!given.diskKiB) given.diskKiB = stated.diskKiB;
  if (!given.gpuCapability) given.gpuCapability = stated.gpuCapability;
  if (!given.gpuMemoryMiB) given.gpuMemoryMiB = stated.gpuMemoryMiB;
  given.resources.insert(stated.resources.begin(), stated.resources.end());
  return given;
}

std::vector<MachineResource> machineResources(const pool::Daemon& startd, const Hardware& hardware) {
  const pool::Knob& cpus = startd.knob("NUM_CPUS");
  const MachineResource installed =
      sizedBy(startd.knob("MEMORY"), hardware.memoryMiB,
              detected("Memory", startd.knob("DETECTED_MEMORY"), config::Machine::kAssumedMemoryMiB));
  std::vector<MachineResource> resources = {
      sizedBy(cpus, hardware.cores, detected("Cpus", cpus, config::Machine::kAssumedCores)),
      installed,
      sizedBy(startd.knob("DISK"), hardware.diskKiB, {"Disk", kAssumedDiskKiB}),
      {"Swap", installed.total * kKiB},
  };
  resources[kMemory].total =
      std::max(0.0, installed.total - startd.knob("RESERVED_MEMORY").number().value_or(0));
  // It is in MiB, and comes off what is free, but not off a size that the config gives.
  if (MachineResource& disk = resources[kDisk]; !disk.assumed && disk.knob.empty())
    disk.total = std::max(0.0, disk.total - startd.knob("RESERVED_DISK").number().value_or(0) * kKiB);
  addAll(resources, customResources(startd, hardware));
  return resources;
}

std::vector<std::string> assignedKnobs(const pool::Daemon& startd, std::string_view prefix) {
  NameSet seen;
  std::vector<std::string> names;
  for (const std::string& assigned : startd.config().assignedNames()) {
    const std::string name(withoutPrefix(assigned));
    if (startsWithIgnoreCase(name, prefix) && seen.insert(name).second) names.push_back(name);
  }
  return names;
}

}  // namespace condor_policy::startd
