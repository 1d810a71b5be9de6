#include "engine/repository/puppet/render.h"

#include "engine/repository/puppet/language.h"

namespace condor_policy::repository::puppet {
namespace {

class UnplacedEpp final : public Language {
 public:
  UnplacedEpp(const Data& given, Output& out, erb::Effort& effort) : Language(out, effort), given_(given) {}

 private:
  Data lookUp(const std::string& name) override {
    if (const Data* const local = valueAt(variables_, name)) return *local;
    const Data* const value = given_.find(name.starts_with("::") ? name.substr(2) : name);
    return value != nullptr ? *value : Data();
  }

  const Data& given_;
};

}  // namespace

void render(const TracedText& source, const Data& variables, Output& out) {
  const Result<RubySyntax> code = parseEpp(source);
  if (!code) return out.fail(code.error().message, code.error().span);
  erb::Effort effort;
  UnplacedEpp epp(variables, out, effort);
  epp.bind(code->parts[0], variables.is(Is::Map) ? variables : Data::map({}));
  epp.evaluateBody(code->parts[1]);
}

}  // namespace condor_policy::repository::puppet
