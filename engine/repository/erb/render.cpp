#include "engine/repository/erb/render.h"

#include "engine/repository/erb/ruby.h"

namespace condor_policy::repository::erb {
namespace {

class UnplacedTemplate final : public Ruby {
 public:
  UnplacedTemplate(const Data& given, Output& out, Effort& effort) : Ruby(out, effort), given_(given) {}

 private:
  Data outerVariable(const std::string& name) override {
    const Data* const value = given_.find(name.starts_with("::") ? name.substr(2) : name);
    return value != nullptr ? *value : Data();
  }

  const Data& given_;
};

}  // namespace

Result<RubySyntax> parseTemplate(const TracedText& source, Trim trim) {
  const Result<Script> script = scriptOfTemplate(source, trim);
  if (!script) return script.error();
  return parseRuby(*script);
}

void render(const TracedText& source, const Data& variables, Output& out) {
  const Result<RubySyntax> code = parseTemplate(source, Trim::Dash);
  if (!code) return out.fail(code.error().message, code.error().span);
  Effort effort;
  UnplacedTemplate(variables, out, effort).evaluateBody(*code);
}

}  // namespace condor_policy::repository::erb
