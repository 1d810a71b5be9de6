#include "engine/classad/evaluate.h"

#include "engine/classad/evaluator.h"

namespace condor_policy::classad {

Value evaluate(const Expr& expr, const Ad& my, const Ad* target, const Context& context) {
  if (!expr) return Value::undefined();
  Evaluator evaluator(my, target, context);
  return evaluator.finish(evaluator.evaluate(expr, evaluator.top()));
}

Value evaluateAttribute(Name name, const Ad& my, const Ad* target, const Context& context) {
  return Evaluator(my, target, context).evaluateNamed(name);
}

std::optional<std::vector<Value>> evaluateItems(const Value& list, const Ad& my, const Ad* target,
                                                const Context& context) {
  if (list.type() != Type::List) return std::nullopt;
  std::vector<Value> values;
  values.reserve(list.asCompound().children().size());
  for (const Expr& item : list.asCompound().children()) {
    values.push_back(item.kind() == Kind::Literal ? item.literal() : evaluate(item, my, target, context));
  }
  return values;
}

}  // namespace condor_policy::classad
