// The job and the macros while transforms run.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/classad/evaluate.h"
#include "engine/config/local_macros.h"
#include "engine/source/text.h"

namespace condor_policy::schedd {

// Text that differs from job to job has this hole. It stands for one value, where a template's may be any
// text.
inline constexpr config::Hole kJobHole = config::Hole::HostDetail;

// Copied at an `if` that cannot be decided, and merged again at its `endif`.
class TransformState final : public config::LocalMacros {
 public:
  // Without an ad it stands for any job, and an attribute is Unknown until a statement settles it.
  // `context.reads` must be given, and collects all that the transforms read.
  TransformState(const std::optional<classad::Ad>& job, const classad::Context& context);

  const classad::Ad& ad() const { return ad_; }
  // Empty if the job lacks it. An Unknown node if even that is not known.
  classad::Expr attribute(std::string_view name) const;
  // An empty Expr removes it.
  void setAttribute(const std::string& name, classad::Expr expr);
  void setMacro(const std::string& name, config::TracedText text);
  bool hasMacro(std::string_view name) const { return macros_.contains(name); }
  // After a statement that may have changed any of them.
  void forgetAttributes();
  void forgetMacros();

  std::optional<Macro> find(std::string_view name) const override;
  std::optional<classad::Value> evaluate(const classad::Expr& expr) const override;

  // Keeps what both agree on; the rest becomes unknown.
  void merge(const TransformState& other);

 private:
  void noteRead(std::string_view name) const;

  classad::Ad ad_;
  bool isAnyJob_;
  bool mayHaveOtherMacros_ = false;
  // The attributes that statements have set or removed.
  NameSet settled_;
  std::map<std::string, std::shared_ptr<const config::TracedText>, LessIgnoreCase> macros_;
  classad::Context context_;
};

// A value as a macro holds it: a string without its quotes.
config::TracedText macroTextOf(const classad::Expr& value, Span span = {});

}  // namespace condor_policy::schedd
