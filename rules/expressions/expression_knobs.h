// Which of a host's knobs are ClassAd expressions, and what their daemons make of each.
#pragma once

#include "engine/facts/attributes.h"
#include "lint/rule.h"

namespace condor_policy::rules {

enum class Purpose : std::uint8_t {
  Start,
  IsOwner,
  WantVacate,
  SubmitRequirement,
  PeriodicHold,
  PeriodicRemove,
  PeriodicRelease,
  Condition,  // Any other that makes a daemon act when it is true.
  SlotRank,
  NegotiatorRank,
  Number,
  Reason,            // A string for people.
  Advertised,        // The value of a name in STARTD_ATTRS or the like.
  TransformTest,     // A transform's or a route's REQUIREMENTS.
  TransformValue,    // What EVALSET or EVALMACRO evaluates.
  TransformSetting,  // What SET or DEFAULT puts in the job.
  SubmitCommand,
  Other,
};

struct ExpressionKnob {
  const pool::Daemon* daemon = nullptr;
  // It is set, but may not parse.
  const pool::Knob* knob = nullptr;
  Purpose purpose = Purpose::Other;
  // The ads that MY and TARGET are. Without `my`, nothing is known of either.
  std::optional<facts::Carrier> my = {};
  std::optional<facts::Carrier> target = {};
  // The daemon exits if it does not parse.
  bool mustParse = false;
  // For a SubmitCommand: the attributes that its file gives the job.
  const NameSet* ownAttributes = nullptr;

  bool isInTransform() const {
    return purpose >= Purpose::TransformTest && purpose <= Purpose::TransformSetting;
  }

  // The startd exits if it is neither true nor false.
  bool mustBeBoolean() const { return purpose == Purpose::IsOwner || purpose == Purpose::WantVacate; }
  // "START refuses the job": what follows from UNDEFINED or ERROR.
  std::string effectOfNoValue() const;
  // The node's text, with its macros expanded.
  std::string textOf(const classad::Expr& node) const;
  // A fix that rewrites a part of the expanded text; only advice if that part is not in a file as it stands.
  lint::Fix rewrite(classad::Range range, std::string replacement, std::string description = {}) const;

  // Adds a finding at its own span. A macro that several knobs use gives one.
  void report(lint::RuleContext& context, lint::Finding finding) const;
  // At a node, unless all of its text is HTCondor's own.
  void report(lint::RuleContext& context, const classad::Expr& node, lint::Finding finding) const;
};

// For RuleContext::shared. It leaves out what HTCondor's defaults and templates give by themselves.
class ExpressionKnobs {
 public:
  ExpressionKnobs(lint::RuleContext& context, const pool::Host& host);

  auto begin() const { return knobs_.begin(); }
  auto end() const { return knobs_.end(); }

 private:
  std::vector<ExpressionKnob> knobs_;
};

// Whether a knob that is meant to be a string, and does not parse, is words that lack their quotes.
bool isUnquotedText(const ExpressionKnob& where);

// Where a Binary node's operator stands in the knob's expanded text.
classad::Range operatorRange(const ExpressionKnob& where, const classad::Expr& binary);

}  // namespace condor_policy::rules
