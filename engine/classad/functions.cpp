#include "engine/classad/functions.h"

#include <algorithm>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"
#include "engine/classad/pattern.h"

namespace condor_policy::classad {
namespace {

std::vector<Function> gatherFunctions() {
  std::vector<Function> all;
  for (const std::vector<Function>& group :
       {adFunctions(), argumentFunctions(), listFunctions(), numberFunctions(), patternFunctions(),
        stringFunctions(), stringListFunctions(), timeFunctions()}) {
    addAll(all, group);
  }
  std::ranges::sort(all, LessIgnoreCase(), &Function::name);
  return all;
}

std::string argumentsTaken(const Function& function) {
  const std::size_t least = function.leastArguments;
  const std::size_t most = function.mostArguments;
  if (most == 0) return "no arguments";
  if (least == most) return counted(least, "argument");
  return cat(least, most == least + 1 ? " or " : " to ", most, " arguments");
}

}  // namespace

std::span<const Function> allFunctions() {
  static const std::vector<Function> kFunctions = gatherFunctions();
  return kFunctions;
}

const Function* findFunction(std::string_view name) {
  const std::span<const Function> all = allFunctions();
  const auto found = std::ranges::lower_bound(all, name, LessIgnoreCase(), &Function::name);
  return found != all.end() && equalsIgnoreCase(found->name, name) ? &*found : nullptr;
}

bool isMiscased(std::string_view name, CondorVersion version) {
  if (kVersionFunctionsIgnoreCase.include(version)) return false;
  const auto spellings = {"versionLT", "versionLE", "versionEQ", "versionGE", "versionGT"};
  return std::ranges::any_of(
      spellings, [name](std::string_view right) { return name != right && equalsIgnoreCase(name, right); });
}

std::optional<std::string> callProblem(std::string_view name, std::size_t arguments, CondorVersion version) {
  const Function* function = findFunction(name);
  if (function == nullptr) return cat("HTCondor has no function ", name, "()");
  if (!function->releases.include(version)) {
    return cat(function->name, "() needs HTCondor ", function->releases.since.text(), " or newer");
  }
  if (isMiscased(name, version)) {
    return cat("before HTCondor 25.13, ", name, "() works only when spelt ", function->name);
  }
  if (arguments >= function->leastArguments && arguments <= function->mostArguments) return std::nullopt;
  return cat(function->name, "() takes ", argumentsTaken(*function), ", not ", arguments);
}

std::optional<std::string> patternProblem(std::string_view pattern, std::string_view options) {
  return Pattern(pattern, options).problem();
}

}  // namespace condor_policy::classad
