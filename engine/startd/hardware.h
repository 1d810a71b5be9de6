// What a machine has, as far as the user has said.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/result.h"
#include "engine/source/text.h"

namespace condor_policy::startd {

// What the startd would detect, so NUM_CPUS, MEMORY, DISK and MACHINE_RESOURCE_<name> still override it.
struct Hardware {
  std::optional<int> cores = {};
  std::optional<std::int64_t> memoryMiB = {};
  std::optional<std::int64_t> diskKiB = {};
  // GPUs and custom resources.
  std::map<std::string, double, LessIgnoreCase> resources = {};
  // Of each GPU.
  std::optional<double> gpuCapability = {};
  std::optional<std::int64_t> gpuMemoryMiB = {};
};

inline constexpr int kMaxMachineCount = 100'000;
inline constexpr int kMaxCores = 65'536;

// One --machine argument.
struct MachineSpec {
  std::string name;
  Hardware hardware = {};
  int count = 1;

  // The name itself for one machine. For more, "node-01" to "node-64": the number goes before any dot.
  std::vector<std::string> machineNames() const;
};

// "NAME" or "NAME:cpus=32,memory=128G,disk=2T,gpus=4,gpu_capability=8.0,gpu_memory=40G,count=64". Any other
// key is a custom resource, unless it looks like a misspelling of one of these.
Result<MachineSpec> parseMachineSpec(std::string_view text);

// "2048", "2G", "1.5 GB", as condor_submit reads a size: in units of `unitBytes`, rounded up. A bare number
// is already in that unit.
std::optional<std::int64_t> parseSize(std::string_view text, std::int64_t unitBytes);

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = kKiB * 1024;

}  // namespace condor_policy::startd
