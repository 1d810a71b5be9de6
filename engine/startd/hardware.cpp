#include "engine/startd/hardware.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace condor_policy::startd {
namespace {

// Far beyond any machine, and still exact in a double.
constexpr double kLargestSize = 1e15;
constexpr std::int64_t kMaxResourceCount = 1'000'000'000;

const std::vector<std::string> kMachineKeys = {"cpus",  "memory",         "disk",      "gpus",
                                               "count", "gpu_capability", "gpu_memory"};

// Words that mean a standard key, and so must not become custom resources.
std::optional<std::string> standardKeyMeantBy(std::string_view key) {
  const std::string word = toLower(key);
  if (word == "core" || word == "cores" || word == "ncpus" || word == "num_cpus") return "cpus";
  if (word == "mem" || word == "ram") return "memory";
  if (word == "gpu") return "gpus";
  if (word == "n" || word == "nodes" || word == "machines") return "count";
  return closestName(key, kMachineKeys);
}

Result<std::int64_t> machineCount(std::string_view key, std::string_view value, std::int64_t least,
                                  std::int64_t most) {
  const std::optional<std::int64_t> number = parseInteger(value);
  if (number && *number >= least && *number <= most) return *number;
  return Diagnostic{cat(key, " must be a whole number from ", least, " to ", most, ", not '", value, "'")};
}

// A bare number is refused: memory=128 is far more likely to mean GiB than what HTCondor would take it for.
Result<std::int64_t> machineSize(std::string_view key, std::string_view value, std::int64_t unitBytes) {
  std::string text(value);
  if (endsWithIgnoreCase(text, "iB")) text.resize(text.size() - 2);
  const std::optional<std::int64_t> size = parseSize(text, unitBytes);
  if (!size || *size <= 0) return Diagnostic{cat(key, " must be a size such as 128G, not '", value, "'")};
  if (!isLetter(value.back())) {
    return Diagnostic{cat(key, "=", value, " needs a unit: ", value, "M or ", value, "G")};
  }
  return *size;
}

template <typename Target>
std::optional<Diagnostic> storeIn(Target& target, const Result<std::int64_t>& number) {
  if (!number) return number.error();
  target = *number;
  return std::nullopt;
}

std::optional<Diagnostic> readMachineItem(std::string_view key, std::string_view value, MachineSpec& spec) {
  Hardware& hardware = spec.hardware;
  const std::string word = toLower(key);
  if (word == "cpus") return storeIn(hardware.cores, machineCount(key, value, 1, kMaxCores));
  if (word == "count") return storeIn(spec.count, machineCount(key, value, 1, kMaxMachineCount));
  if (word == "memory") return storeIn(hardware.memoryMiB, machineSize(key, value, kMiB));
  if (word == "disk") return storeIn(hardware.diskKiB, machineSize(key, value, kKiB));
  if (word == "gpu_memory") return storeIn(hardware.gpuMemoryMiB, machineSize(key, value, kMiB));
  if (word == "gpus") return storeIn(hardware.resources["GPUs"], machineCount(key, value, 0, 1024));
  if (word == "gpu_capability") {
    hardware.gpuCapability = parseReal(value);
    if (hardware.gpuCapability > 0.0) return std::nullopt;
    return Diagnostic{cat(key, " must be a number such as 8.0, not '", value, "'")};
  }
  if (word == "swap") return Diagnostic{"swap cannot be given: it is taken to equal the memory"};
  if (const std::optional<std::string> meant = standardKeyMeantBy(key)) {
    return Diagnostic{cat("unknown key '", key, "'; did you mean '", *meant, "'?")};
  }
  if (isDigit(key.front()) || !std::ranges::all_of(key, isWordCharacter)) {
    return Diagnostic{cat("'", key, "' cannot be the name of a resource")};
  }
  return storeIn(hardware.resources[std::string(key)], machineCount(key, value, 0, kMaxResourceCount));
}

}  // namespace

std::optional<std::int64_t> parseSize(std::string_view text, std::int64_t unitBytes) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_not_of("+-0123456789."), text.size());
  std::string_view digits = text.substr(0, end);
  // condor_submit reads three decimals and drops the rest.
  if (const std::size_t dot = digits.find('.'); dot != std::string_view::npos)
    digits = digits.substr(0, dot + 4);
  const std::optional<double> number = parseReal(digits);
  if (!number) return std::nullopt;

  auto bytes = static_cast<double>(unitBytes);
  if (const std::string suffix = toUpper(trim(text.substr(end))); !suffix.empty()) {
    const std::size_t power = std::string_view("KMGT").find(suffix.front());
    if (power == std::string_view::npos || (suffix.size() > 1 && suffix.substr(1) != "B"))
      return std::nullopt;
    bytes = std::pow(1024.0, static_cast<double>(power + 1));
  }
  const double size = std::ceil(std::floor(*number * bytes) / static_cast<double>(unitBytes));
  if (std::abs(size) > kLargestSize) return std::nullopt;
  return static_cast<std::int64_t>(size);
}

std::vector<std::string> MachineSpec::machineNames() const {
  if (count == 1) return {name};
  const std::size_t dot = std::min(name.find('.'), name.size());
  const std::size_t width = std::to_string(count).size();
  std::vector<std::string> names;
  for (int index = 1; index <= count; ++index) {
    const std::string number = std::to_string(index);
    names.push_back(
        cat(name.substr(0, dot), "-", std::string(width - number.size(), '0'), number, name.substr(dot)));
  }
  return names;
}

Result<MachineSpec> parseMachineSpec(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return Diagnostic{cat("--machine '", text, "': ", why)};
  };
  MachineSpec spec{.name = std::string(trim(textBefore(text, ":")))};
  if (spec.name.empty() || spec.name.find_first_of("=,") != std::string::npos) {
    return refuse("it must start with a name, as in node1:cpus=32,memory=128G");
  }
  if (spec.name.find_first_of("@ \t\r\n\"") != std::string::npos) {
    return refuse(cat("'", spec.name, "' cannot be the name of a machine"));
  }

  std::set<std::string> seen;
  for (const std::string_view item : splitAny(textAfter(text, ":"), ",")) {
    const std::string_view key = trim(textBefore(item, "="));
    if (!hasText(item, "=") || key.empty()) {
      return refuse(cat("'", trim(item), "' is not of the form KEY=VALUE, as cpus=32 is"));
    }
    if (!seen.insert(toLower(key)).second) return refuse(cat(key, " is given twice"));
    if (const std::optional<Diagnostic> error = readMachineItem(key, trim(textAfter(item, "=")), spec)) {
      return refuse(error->message);
    }
  }
  if ((spec.hardware.gpuCapability || spec.hardware.gpuMemoryMiB) && !seen.contains("gpus")) {
    return refuse("it describes GPUs but does not say how many; add gpus=N");
  }
  return spec;
}

}  // namespace condor_policy::startd
