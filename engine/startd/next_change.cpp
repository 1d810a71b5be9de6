#include "engine/startd/next_change.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::startd {
namespace {

constexpr std::array<classad::Name, 6> kSlotClocks = {"ClockDay",      "ClockMin",     "MyCurrentTime",
                                                      "LastHeardFrom", "KeyboardIdle", "ConsoleIdle"};
constexpr std::array<classad::Name, 5> kJobTimers = {"TotalJobRunTime", "TotalClaimRunTime",
                                                     "TotalJobSuspendTime", "TotalClaimSuspendTime",
                                                     "RetirementTimeRemaining"};
// They keep a rising argument rising, or choose by one that is watched.
constexpr std::array<classad::Name, 13> kSteadyFunctions = {
    "ifThenElse", "int",      "real",        "floor",   "ceiling",   "round",    "min",
    "max",        "quantize", "isUndefined", "isError", "isBoolean", "isInteger"};
constexpr int kMostNamesWithinNames = 50;

// Finds the comparisons that have a moving side. The policy's value stands as long as all of theirs do.
class MovingComparisons {
 public:
  explicit MovingComparisons(const TimedPolicy& policy) : policy_(policy) {
    for (const classad::Expr& test : policy.tests) {
      // A number that stands as a test may be cut to a whole one first.
      if (!moves(test, classad::Side::My, 0)) continue;
      found_.push_back({test, {}, classad::Side::My});
      found_.push_back({classad::Expr::call("int", {test}), {}, classad::Side::My});
    }
  }

  bool isIrregular() const { return isIrregular_; }
  bool readsCalendar() const { return readsCalendar_; }
  bool empty() const { return found_.empty(); }

  // For each: '<', '=' or '>', or '?' if a side is no number.
  std::string outcomesAt(const classad::Context& context, bool isNow) const {
    const classad::Ad my = policy_.slotAt && !isNow ? policy_.slotAt(context) : policy_.my;
    std::string outcomes;
    for (const auto& [left, right, side] : found_) {
      const auto numberOf = [&, side = side](const classad::Expr& expr) {
        if (!expr) return std::optional(0.0);
        return (side == classad::Side::My ? classad::evaluate(expr, my, policy_.target, context)
                                          : classad::evaluate(expr, *policy_.target, &my, context))
            .toNumber();
      };
      const std::optional<double> a = numberOf(left);
      const std::optional<double> b = numberOf(right);
      outcomes += !a || !b ? '?' : *a < *b ? '<' : *a > *b ? '>' : '=';
    }
    return outcomes;
  }

 private:
  struct MovingComparison {
    classad::Expr left;
    // Empty for 0.
    classad::Expr right;
    // The ad that it stands in.
    classad::Side side;
  };

  bool moves(const classad::Expr& whole, classad::Side side, int depth) {
    // A chain leans left and may be very long.
    std::vector<const classad::Expr*> chain;
    const classad::Expr* first = &whole;
    for (; first->kind() == classad::Kind::Binary; first = &first->child(0)) chain.push_back(first);
    bool isMoving = operandMoves(*first, side, depth);
    for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
      const classad::Expr& binary = **link;
      isMoving |= moves(binary.child(1), side, depth);
      if (!isMoving) continue;
      isIrregular_ |= binary.op() == classad::Op::Modulo || binary.op() == classad::Op::Subscript;
      if (binary.op() < classad::Op::Equal || binary.op() > classad::Op::GreaterEqual) continue;
      found_.push_back({binary.child(0), binary.child(1), side});
      isMoving = false;
    }
    return isMoving;
  }

  bool operandMoves(const classad::Expr& expr, classad::Side side, int depth) {
    if (expr.kind() == classad::Kind::Attribute) return attributeMoves(expr, side, depth);
    if (expr.isCall("time")) return true;
    bool isMoving = false;
    for (const classad::Expr& child : expr.children()) isMoving |= moves(child, side, depth);
    isIrregular_ |=
        expr.isCall("eval") ||
        (expr.kind() == classad::Kind::Call && isMoving && !hasItem(kSteadyFunctions, expr.key())) ||
        (expr.isCall("formatTime") && expr.children().empty());
    return isMoving;
  }

  bool attributeMoves(const classad::Expr& reference, classad::Side side, int depth) {
    const classad::Name name = reference.key();
    const classad::Side other = side == classad::Side::My ? classad::Side::Target : classad::Side::My;
    for (const classad::Side where : {side, other}) {
      if (reference.scope() == (where == side ? classad::Scope::Target : classad::Scope::My)) continue;
      const classad::Ad* ad = where == classad::Side::My ? &policy_.my : policy_.target;
      classad::Ad::Definition definition;
      if (ad == nullptr || !ad->lookUp(name, definition)) continue;
      if (where == classad::Side::My && policy_.slotAt &&
          (hasItem(kSlotClocks, name) || hasItem(kJobTimers, name))) {
        readsCalendar_ |= name == kSlotClocks[0] || name == kSlotClocks[1];
        return !(name == kSlotClocks[0]);
      }
      if (definition.expr == nullptr || definition.expr->kind() == classad::Kind::Literal) return false;
      isIrregular_ |= depth == kMostNamesWithinNames;
      const auto [entry, isNew] = followed_.try_emplace({definition.expr->identity(), where}, false);
      if (isNew && depth < kMostNamesWithinNames) entry->second = moves(*definition.expr, where, depth + 1);
      return entry->second;
    }
    return name == classad::Name("CurrentTime");
  }

  const TimedPolicy& policy_;
  std::vector<MovingComparison> found_;
  std::map<std::pair<const void*, classad::Side>, bool> followed_;
  bool isIrregular_ = false;
  bool readsCalendar_ = false;
};

}  // namespace

std::span<const classad::Name> slotClocks() { return kSlotClocks; }
std::span<const classad::Name> jobTimers() { return kJobTimers; }

std::optional<std::int64_t> nextChange(const TimedPolicy& policy, const classad::Context& context,
                                       std::int64_t horizon) {
  const std::int64_t now = context.now.value_or(0);
  if (horizon <= now) return std::nullopt;
  const MovingComparisons comparisons(policy);
  if (comparisons.isIrregular()) return now + 1;

  std::optional<std::int64_t> midnight;
  if (comparisons.readsCalendar()) {
    constexpr std::int64_t kMinutesInADay = 1440;
    const std::int64_t minute = integerIn(policy.my, "ClockMin").value_or(0) % kMinutesInADay;
    midnight = now - now % 60 + (kMinutesInADay - minute) * 60;
    if (*midnight > horizon) midnight.reset();
  }
  if (comparisons.empty()) return midnight;

  const std::string present = comparisons.outcomesAt(context, true);
  const auto differsAt = [&](std::int64_t time) {
    classad::Context later = context;
    later.now = time;
    return comparisons.outcomesAt(later, false) != present;
  };
  std::int64_t same = now;
  std::int64_t different = midnight ? *midnight - 1 : horizon;
  if (!differsAt(different)) return midnight;
  while (different - same > 1) {
    const std::int64_t middle = same + (different - same) / 2;
    (differsAt(middle) ? different : same) = middle;
  }
  return different;
}

}  // namespace condor_policy::startd
