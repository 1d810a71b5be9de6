#include "engine/schedd/transform_inputs.h"

#include "engine/config/local_macros.h"
#include "engine/schedd/submit_commands.h"

namespace condor_policy::schedd {
namespace {

// $(MY.X) stands for the attribute X.
class AttributesByName final : public config::LocalMacros {
 public:
  std::optional<Macro> find(std::string_view name) const override {
    if (!startsWithIgnoreCase(name, kCustomAttributePrefix)) return std::nullopt;
    return Macro{{name.substr(kCustomAttributePrefix.size()), {}}};
  }
  std::optional<classad::Value> evaluate(const classad::Expr& /*expr*/) const override {
    return classad::Value::unknown();
  }
};

}  // namespace

TransformInputs inputsOf(const Transform& transform, const pool::Daemon& daemon) {
  TransformInputs inputs{transform.condition() != nullptr
                             ? transform.condition()->expr
                             : classad::Expr::literal(classad::Value::boolean(true))};
  const AttributesByName attributes;
  for (const TransformStatement& statement : transform.statements) {
    const config::Expansion value = daemon.config().expandText(statement.value, &attributes);
    for (const config::Reference& reference : value.references) {
      if (startsWithIgnoreCase(reference.name, kCustomAttributePrefix))
        inputs.values.push_back(
            classad::Expr::attribute(reference.name.substr(kCustomAttributePrefix.size())));
    }
    std::string text = value.text.str();
    const bool isTest = statement.verb == Verb::If || statement.verb == Verb::Elif;
    const std::size_t tested = isTest ? toLower(text).find("defined my.") : std::string::npos;
    if (tested != std::string::npos) text = text.substr(text.find('.', tested) + 1) + " isnt undefined";
    const bool needsName = statement.verb == Verb::Default || statement.movesOrDeletes();
    if (needsName) text = statement.name.str() + " isnt undefined";
    const auto parsed = classad::parse(text, {.version = daemon.version(), .syntax = classad::Syntax::New});
    if (!parsed || value.text.hasHole() || parsed->kind() == classad::Kind::Literal) continue;
    if (isTest || needsName || statement.verb == Verb::EvalMacro) inputs.tests.push_back(*parsed);
    if (statement.verb == Verb::EvalSet || statement.verb == Verb::EvalMacro)
      inputs.values.push_back(*parsed);
  }
  return inputs;
}

}  // namespace condor_policy::schedd
