// Jinja, as Ansible sets it up: None prints as nothing, and to use an undefined variable is an error, which
// here gives a hole.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"

namespace condor_policy::repository::jinja {

struct JinjaSettings {
  bool trimBlocks = true;
  bool lstripBlocks = false;
  // In a YAML value, Ansible takes a backslash within {{ }} as itself.
  bool literalBackslashes = false;
  std::string blockStart = "{%";
  std::string blockEnd = "%}";
  std::string variableStart = "{{";
  std::string variableEnd = "}}";
  std::string commentStart = "{#";
  std::string commentEnd = "#}";

  // By Jinja's name for it, such as trim_blocks. Other names are passed over.
  void set(std::string_view name, const Data& value);
};

// Shared by evaluations that call each other, as a template and the variables that it uses do.
struct JinjaBudget {
  std::size_t limit = kMaxRenderSteps;
  std::size_t steps = 0;
  int depth = 0;

  bool spend(std::size_t count = 1) { return (steps += count) <= limit; }
  bool isSpent() const { return steps > limit; }
};

// What a template can ask of the tool that runs it. Unless overridden, every answer is Unknown.
class JinjaContext {
 public:
  explicit JinjaContext(JinjaBudget& budget) : budget_(budget) {}
  JinjaContext(const JinjaContext&) = delete;
  JinjaContext& operator=(const JinjaContext&) = delete;
  virtual ~JinjaContext() = default;

  virtual Data variable(const std::string& /*name*/) { return {}; }
  // Whether only a caller that we cannot see might set it, so that `name | default(1)` stands for 1.
  virtual bool isLeftToCaller(const std::string& /*name*/) { return false; }
  // A member of a text with a hole, which a tool may hand out in place of a map that is costly to make.
  virtual Data lateMember(const Data& /*owner*/, const std::string& /*key*/) { return {}; }
  // For `include`, `import` and `extends`.
  virtual std::optional<TracedText> templateNamed(const std::string& /*name*/) { return std::nullopt; }
  // The list that Ansible's query() gives.
  virtual Data query(const std::string& /*plugin*/, const Data::Items& /*terms*/) { return {}; }
  // Told of `name == 'value'` and `name in ['value']`, which show what a switch may be set to.
  virtual void noteComparison(const std::string& /*name*/, const Data& /*value*/) {}

  JinjaBudget& budget() const { return budget_; }

 private:
  JinjaBudget& budget_;
};

// `variables` is a Map. Any other name is Unknown.
void render(const TracedText& source, const Data& variables, Output& out);
void render(const TracedText& source, JinjaContext& context, JinjaSettings settings, Output& out);

bool hasTags(std::string_view text);
// What Ansible makes of a YAML value: each text in it is a template, and a lone {{ }} keeps its type.
Data expand(const Data& value, JinjaContext& context);
// A bare expression, as `when` takes. Nothing if it cannot be decided.
std::optional<bool> isMet(const TracedText& condition, JinjaContext& context);

}  // namespace condor_policy::repository::jinja
