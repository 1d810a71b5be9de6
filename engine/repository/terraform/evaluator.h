// Evaluates HCL. Terraform would refuse what is undefined, so here that is Unknown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/repository/cloud_init/marked_texts.h"
#include "engine/repository/common/values.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/terraform/syntax.h"

namespace condor_policy::repository::terraform {

class HclEvaluator {
 public:
  HclEvaluator(cloud_init::MarkedTexts& marks, jinja::JinjaBudget& budget) : marks_(marks), budget_(budget) {}
  HclEvaluator(const HclEvaluator&) = delete;
  HclEvaluator& operator=(const HclEvaluator&) = delete;
  virtual ~HclEvaluator() = default;

  Data evaluate(const HclNode& node);
  // A template file, which sees only these variables.
  void render(const TracedText& source, const Data& variables, Output& out);
  Data rendered(const TracedText& source, const Data& variables);

 protected:
  // For var.x, the names "var" and "x". Nothing if more are needed.
  virtual std::optional<Data> reference(const std::vector<std::string>& /*names*/) { return Data(); }
  virtual std::optional<TracedText> fileNamed(const std::string& /*path*/) { return std::nullopt; }
  // A value that does not see the names of the loops around its use.
  Data evaluateApart(const HclNode& node);

  cloud_init::MarkedTexts& marks_;
  jinja::JinjaBudget& budget_;

 private:
  Data evaluateKind(const HclNode& node);
  Data evaluatePath(const HclNode& node);
  Data evaluateCall(const HclNode& node);
  Data evaluateCollect(const HclNode& node);
  void write(const HclNode& node, Output& out);
  void writeIf(const HclNode& node, Output& out);
  void writeFor(const HclNode& node, Output& out);
  // Runs `action` with the loop's names set, for each item. False if the items are not known.
  template <typename Action>
  bool forEach(const HclNode& loop, const Data& source, const Action& action);

  // The innermost last.
  Data::Members names_;
  bool isInTemplateFile_ = false;
};

// The functions and operators that need only their arguments.
Data applyFunction(const std::string& name, const Data::Items& arguments, jinja::JinjaBudget& budget);
TracedText asString(const Data& value);
Truth asCondition(const Data& value);

}  // namespace condor_policy::repository::terraform
