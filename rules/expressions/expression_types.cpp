#include "rules/expressions/expression_types.h"

#include "engine/classad/functions.h"

namespace condor_policy::rules {
namespace {

using classad::Kind;

// Deep enough for any branches that people write. It also ends a loop of attributes, and bounds the work.
constexpr int kDeepestType = 10;

// Of a classad::Type or a facts::AttributeType.
template <typename Type>
Sort sortOf(Type type) {
  if (type == Type::String) return Sort::String;
  return type == Type::Boolean || type == Type::Integer || type == Type::Real ? Sort::Number : Sort::Unknown;
}

}  // namespace

ExpressionTypes::ExpressionTypes(lint::RuleContext& context, const ExpressionKnob& where)
    : where_(where),
      site_(context.shared<SiteAttributes>()),
      lists_(context.shared<AttributeLists>(where.daemon->host())) {}

const pool::Knob* ExpressionTypes::definitionOf(const classad::Expr& node) const {
  if (node.kind() != Kind::Attribute || node.scope() == classad::Scope::Target || !where_.my) return nullptr;
  return lists_.soleValueOf(node.name(), *where_.my);
}

Sort ExpressionTypes::ofAttribute(const classad::Expr& node, int depth) const {
  if (const pool::Knob* definition = definitionOf(node)) return of(definition->expr(), depth + 1);
  const std::optional<facts::Attribute>& standard = site_.standard(node.name(), where_.daemon->version());
  if (!standard || site_.isGiven(node.name(), facts::Carrier::Slot)) return Sort::Unknown;
  // In an ad that does not normally have it, the name is somebody's own.
  const std::optional<facts::Carrier> ad = node.scope() == classad::Scope::Target ? where_.target : where_.my;
  const bool isElsewhere = node.scope() != classad::Scope::Bare && ad && !standard->isOn(*ad);
  return isElsewhere ? Sort::Unknown : sortOf(standard->type);
}

Sort ExpressionTypes::ofEither(const classad::Expr& one, const classad::Expr& other, int depth) const {
  const Sort first = of(one, depth + 1);
  return first != Sort::Unknown && first == of(other, depth + 1) ? first : Sort::Unknown;
}

Sort ExpressionTypes::of(const classad::Expr& node, int depth) const {
  if (depth > kDeepestType) return Sort::Unknown;
  switch (node.kind()) {
    case Kind::Literal: return sortOf(node.literal().type());
    case Kind::Attribute: return ofAttribute(node, depth);
    case Kind::Parentheses: return of(node.child(0), depth + 1);
    case Kind::Conditional: return ofEither(node.child(1), node.child(2), depth);
    case Kind::Unary: return Sort::Number;
    case Kind::Binary:
      if (node.op() == classad::Op::Elvis) return ofEither(node.child(0), node.child(1), depth);
      if (node.op() == classad::Op::Subscript) return Sort::Unknown;
      // Arithmetic on a string is a fault of its own, and has no type to clash with another.
      if (classad::isArithmetic(node.op()) &&
          (of(node.child(0), depth + 1) == Sort::String || of(node.child(1), depth + 1) == Sort::String)) {
        return Sort::Unknown;
      }
      return Sort::Number;
    case Kind::Call:
      if (node.isCall("ifThenElse") && node.children().size() == 3)
        return ofEither(node.child(1), node.child(2), depth);
      return node.function() != nullptr && node.function()->result ? sortOf(*node.function()->result)
                                                                   : Sort::Unknown;
    default: return Sort::Unknown;
  }
}

}  // namespace condor_policy::rules
