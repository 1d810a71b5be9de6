#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/classad/trace.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {

// A knob's ads, with a plain job as one of them. All that might be in the other ad, or that the site might
// give its jobs, is unknown, so an UNDEFINED can come only from what the job lacks.
class PlainJobTrial {
 public:
  struct Lack {
    std::string attribute;
    // "KeyboardIdle = 901"; empty if any slot will do.
    std::string slotState;
  };

  PlainJobTrial(lint::RuleContext& context, const ExpressionKnob& where);

  classad::Value valueOf(const classad::Expr& expr) const { return valueOf(expr, job_); }
  // The attribute for lack of which the term is UNDEFINED, if it is.
  std::optional<std::string> lackedBy(const classad::Expr& term) const;
  // The same for the whole knob, in any state of the slot.
  std::optional<Lack> lackInSomeState() const;
  // Whether a job with a harmless value in place of none would pass: the term excludes, and does not invite.
  bool onlyExcludes(const classad::Expr& term, const std::string& name) const;
  bool isCustom(std::string_view name) const { return !site_.standard(name, context_.version); }

 private:
  bool isAboutJobAlone() const { return where_.my == facts::Carrier::Job; }
  classad::Value valueOf(const classad::Expr& expr, const classad::Ad& job) const;
  const pool::Knob* definitionOf(std::string_view name) const;
  bool mayBeInOwnAd(const classad::Expr& reference) const;
  bool mayBeGivenToJob(std::string_view name) const;
  void provideFor(const classad::Expr& root);

  const ExpressionKnob& where_;
  const SiteAttributes& site_;
  const AttributeLists& lists_;
  classad::Context context_;
  // The slot's or the schedd's.
  classad::Ad own_;
  classad::Ad job_;
};

}  // namespace condor_policy::rules
