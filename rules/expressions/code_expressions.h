// Every expression that the site wrote, be it a knob, a part of a transform or a command of a submit file.
#pragma once

#include <deque>

#include "rules/expressions/expression_knobs.h"

namespace condor_policy::rules {

// For RuleContext::shared. A part of a transform or a submit file is given a Knob of its own.
class CodeExpressions {
 public:
  CodeExpressions(lint::RuleContext& context, const pool::Host& host);
  CodeExpressions(lint::RuleContext& context, const SourceFile& submitFile);

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  void add(std::string name, config::Expansion text, ExpressionKnob where);

  std::deque<pool::Knob> parts_;
  std::vector<ExpressionKnob> all_;
};

}  // namespace condor_policy::rules
