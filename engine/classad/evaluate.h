#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/expr.h"
#include "engine/source/condor_version.h"

//   Value rank = evaluateAttribute("Rank", slot, &job, context);
//   bool fits = evaluate(requirements, slot, &job, context).isTrue();
//   std::optional<std::int64_t> cpus = evaluateAttribute("Cpus", slot).toInteger();
//
// Value's toBool, toInteger, toNumber and toString are the daemons' coercions. A null target means that there
// is no TARGET ad. Any number of threads may evaluate the same ads and expressions at once.
namespace condor_policy::classad {

// A step is a node evaluated. Long strings, new lists and pattern matching count as many steps.
inline constexpr std::size_t kDefaultStepBudget = 2'000'000;
// Nodes within nodes, through all attributes. A chain such as a || b || c does not add up.
inline constexpr int kMaxEvaluationDepth = 3000;
// For one match of a regular expression: items of the pattern tried, and characters passed.
inline constexpr std::size_t kMaxPatternWork = 10'000'000;
// HTCondor's own limit on attributes within attributes, past which the whole evaluation is ERROR.
inline constexpr int kMaxReferenceDepth = 400;

// The two ads that were given to the evaluation. Within an attribute of the target, the text's MY is Target.
enum class Side : std::uint8_t { My, Target };

struct AttributeRead {
  Side side;
  std::string name;
  bool present;
};

// All that a result depended on: other ads that agree on these give the same result. It adds up over
// evaluations.
struct Reads {
  // Each once, in the order first read. A bare name found in the target was first missed in MY.
  std::vector<AttributeRead> attributes;
  bool clock = false;
  bool random = false;
  // An ad was used as a whole, as by size(MY), so `attributes` is not all.
  bool wholeAd = false;
  // The step budget, or a limit on depth, string size or pattern matching, made a result Unknown.
  bool limitReached = false;
  // Which, in words.
  std::string limit;
  // An evaluation failed as a whole, as on a cycle. Its value is ERROR, but some callers tell the two apart.
  bool failed = false;
};

// The contents of a daemon's user maps.
class UserMapper {
 public:
  virtual ~UserMapper() = default;
  // The text that a map, or "map.method", gives a key: UNDEFINED if none, Unknown if the map was not read.
  virtual Value map(std::string_view name, std::string_view key) const = 0;
};

struct Context {
  // For time() and CurrentTime, which are Unknown without it.
  std::optional<std::int64_t> now = {};
  CondorVersion version = {};
  // For random(), which is Unknown without it. Equal seeds give equal draws in every evaluation.
  std::optional<std::uint64_t> seed = {};
  // For each evaluation; past it the result is Unknown.
  std::size_t stepBudget = kDefaultStepBudget;
  // The maps that the daemon has (CLASSAD_USER_MAP_NAMES). userMap() of one of these is Unknown; any other
  // map finds nothing.
  std::span<const std::string> userMaps = {};
  // Optional. One for each thread.
  Reads* reads = nullptr;
  // If given, it answers userMap() in place of `userMaps`.
  const UserMapper* userMapper = nullptr;
};

Value evaluate(const Expr& expr, const Ad& my = {}, const Ad* target = nullptr, const Context& context = {});

// As EvalAttr does: MY's attribute, or else the target's, or else UNDEFINED.
Value evaluateAttribute(Name name, const Ad& my, const Ad* target = nullptr, const Context& context = {});

// The value of each item of a list, such as ChildCpus, or nothing if the value is not a list.
std::optional<std::vector<Value>> evaluateItems(const Value& list, const Ad& my = {},
                                                const Ad* target = nullptr, const Context& context = {});

}  // namespace condor_policy::classad
