#include "engine/solve/hints.h"

#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/classad/functions.h"
#include "engine/classad/walk.h"
#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Value;

constexpr std::size_t kMostHintsPerName = 12;
constexpr std::size_t kMostNodesPerComparison = 200;
constexpr int kMostDefinitionDepth = 6;
constexpr int kMostConstantDepth = 12;
constexpr std::string_view kClockName = "CurrentTime";

template <typename Item>
void addWithinLimit(std::vector<Item>& items, const Item& item) {
  if (items.size() < kMostHintsPerName) addOnce(items, item);
}

bool isConstantArithmetic(const Expr& expr, int depth = 0) {
  if (expr.kind() == Kind::Literal) return true;
  const bool arithmetic =
      expr.kind() == Kind::Parentheses || expr.op() == classad::Op::Negate || isArithmetic(expr.op());
  return arithmetic && depth < kMostConstantDepth &&
         std::ranges::all_of(expr.children(),
                             [depth](const Expr& child) { return isConstantArithmetic(child, depth + 1); });
}

bool comparesItsOperands(const Expr& expr) {
  return isComparison(expr.op()) || (expr.kind() == Kind::Call && !expr.isCall("ifThenElse"));
}

// The names and constants that meet in one comparison.
struct HintGroup {
  std::vector<std::string> names;
  std::vector<Value> constants;
  // Within a call, a string may be a list or a pattern.
  bool lists = false;
  bool patterns = false;
  std::size_t nodes = 0;

  void add(const Value& constant) {
    if (constant.type() != classad::Type::String) {
      if (constant.isNumber()) addWithinLimit(constants, constant);
      return;
    }
    if (patterns) {
      for (std::string& text : stringsLike(constant.asString()))
        addWithinLimit(constants, Value::string(std::move(text)));
    }
    if (lists) {
      for (const std::string_view item : splitAny(constant.asString(), ", \t;:|"))
        addWithinLimit(constants, Value::string(std::string(item)));
    }
    if (!patterns) addWithinLimit(constants, constant);
  }
};

class HintFinder {
 public:
  explicit HintFinder(const World& world) : world_(world) {}

  Hints run() && {
    for (const Condition& goal : world_.goals()) addCondition(goal);
    for (const Derivation& derivation : world_.question().derivations) {
      if (!world_.mayRead(derivation.name)) continue;
      addTerm(derivation.source.term.expr);
      if (derivation.form == DerivationForm::Number) markNumeric(derivation.source.term.expr);
    }
    // addTerm() adds to the names while we go through them.
    NameSet done;
    while (!followed_.empty()) {
      const std::string name = std::move(followed_.back());
      followed_.pop_back();
      if (!done.insert(name).second) continue;
      for (const Expr& definition : definitionsOf(name)) addTerm(definition);
    }
    return std::move(hints_);
  }

 private:
  void addCondition(const Condition& condition) {
    for (const Condition& part : condition.parts) addCondition(part);
    for (const Quantity& operand : condition.operands) addTerm(operand.term.expr);
    if (condition.operands.size() < 2) return;
    const Expr& first = condition.operands[0].term.expr;
    const Expr& second = condition.operands[1].term.expr;
    if (first && second) addComparison(Expr::binary(classad::Op::Equal, first, second));
    if (condition.form == ConditionForm::Same) return;
    markNumeric(first);
    markNumeric(second);
  }

  void addTerm(const Expr& root) {
    if (!root) return;
    classad::forEachNode(root, [this](const Expr& node) {
      ++hints_.size;
      if (node.kind() == Kind::Attribute) followed_.emplace_back(node.name());
      if (comparesItsOperands(node)) addComparison(node);
      if (isArithmetic(node.op()) || (node.op() >= classad::Op::Less && isComparison(node.op()))) {
        for (const Expr& child : node.children()) markNumeric(child);
      }
    });
  }

  void markNumeric(const Expr& expr) {
    if (!expr) return;
    const Expr& bare = classad::stripParentheses(expr);
    if (bare.kind() == Kind::Attribute) hints_.byName[std::string(bare.name())].numeric = true;
  }

  void addComparison(const Expr& comparison) {
    HintGroup group;
    if (comparison.kind() == Kind::Call) {
      group.lists = startsWithIgnoreCase(comparison.name(), "stringList");
      group.patterns = comparison.function() != nullptr && comparison.function()->patternArgument;
    }
    // The constants come first, since the names' definitions may use up the limit.
    for (const bool takesConstants : {true, false}) {
      for (const Expr& operand : comparison.children()) {
        if (isConstantArithmetic(operand) == takesConstants) gather(operand, group, 0);
      }
    }
    for (const std::string& name : group.names) {
      Hint& hint = hints_.byName[name];
      for (const Value& constant : group.constants) addWithinLimit(hint.constants, constant);
      for (const std::string& peer : group.names) addWithinLimit(hint.peers, peer);
    }
  }

  void gather(const Expr& root, HintGroup& group, int depth) {
    classad::walk(root, [&](const Expr& node) {
      // An inner comparison has a group of its own.
      if (++group.nodes > kMostNodesPerComparison || isComparison(node.op())) return false;
      if (isConstantArithmetic(node)) {
        group.add(classad::evaluate(node));
        return false;
      }
      if (node.isCall("time")) addWithinLimit(group.names, std::string(kClockName));
      if (node.kind() != Kind::Attribute) return true;
      addWithinLimit(group.names, std::string(node.name()));
      if (depth < kMostDefinitionDepth) {
        for (const Expr& definition : definitionsOf(node.name())) gather(definition, group, depth + 1);
      }
      return false;
    });
  }

  std::vector<Expr> definitionsOf(std::string_view name) const {
    std::vector<Expr> definitions;
    for (AdId ad = 0; ad < world_.question().subjects.size(); ++ad) {
      const auto derivation = world_.derivationFor(ad, name);
      Expr definition = derivation ? world_.question().derivations[*derivation].source.term.expr
                                   : world_.fixedPart(ad).find(name);
      if (definition) definitions.push_back(std::move(definition));
    }
    return definitions;
  }

  const World& world_;
  Hints hints_;
  std::vector<std::string> followed_;
};

}  // namespace

Hints findHints(const World& world) { return HintFinder(world).run(); }

}  // namespace condor_policy::solve
