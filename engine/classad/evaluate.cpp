#include "engine/classad/evaluate.h"

#include "engine/classad/evaluator.h"
#include "engine/source/collections.h"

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
  return mapEach(list.asCompound().children(), [&](const Expr& item) {
    return item.kind() == Kind::Literal ? item.literal() : evaluate(item, my, target, context);
  });
}

}  // namespace condor_policy::classad
