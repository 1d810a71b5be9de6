// Our side of tools/compare-jinja. Each line of input is a JSON object with `template`, `variables`,
// `includes` and the names that are `hidden` from us. Each result ends in a NUL.
#include <iostream>

#include "engine/repository/common/yaml.h"
#include "engine/repository/jinja/render.h"

namespace condor_policy::repository::jinja {
namespace {

class ComparedCase : public JinjaContext {
 public:
  ComparedCase(JinjaBudget& budget, const Data& fields) : JinjaContext(budget), fields_(fields) {}

  Data variable(const std::string& name) override {
    return fields_["hidden"].find(name) != nullptr ? Data() : fields_["variables"][name];
  }
  std::optional<TracedText> templateNamed(const std::string& name) override {
    return fields_["includes"][name].asText();
  }

 private:
  const Data& fields_;
};

int renderCases() {
  for (std::string line; std::getline(std::cin, line);) {
    const Result<std::vector<Data>> parsed = parseYaml(Data::text(line).asText());
    if (!parsed || parsed->empty()) return 2;
    JinjaBudget budget;
    ComparedCase context(budget, parsed->front());
    Output out;
    render(parsed->front()["template"].asText(), context, {}, out);
    std::cout << (out.failure() ? "failure: " + out.failure()->message : out.asText().str()) << '\0';
  }
  return 0;
}

}  // namespace
}  // namespace condor_policy::repository::jinja

int main() { return condor_policy::repository::jinja::renderCases(); }
