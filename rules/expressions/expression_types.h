// The type that a part of an expression has whenever it has a value, as far as the files settle it.
#pragma once

#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {

// A boolean is a number to every operator but =?=.
enum class Sort : std::uint8_t { Unknown, Number, String };

class ExpressionTypes {
 public:
  ExpressionTypes(lint::RuleContext& context, const ExpressionKnob& where);

  Sort of(const classad::Expr& node, int depth = 0) const;
  // The knob that gives an Attribute node its value, if exactly one does.
  const pool::Knob* definitionOf(const classad::Expr& node) const;

 private:
  Sort ofAttribute(const classad::Expr& node, int depth) const;
  Sort ofEither(const classad::Expr& one, const classad::Expr& other, int depth) const;

  const ExpressionKnob& where_;
  const SiteAttributes& site_;
  const AttributeLists& lists_;
};

}  // namespace condor_policy::rules
