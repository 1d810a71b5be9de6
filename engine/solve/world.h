#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/solve/domain.h"
#include "engine/solve/question.h"

namespace condor_policy::solve {

using VariableId = std::size_t;
// The clock is a variable of no ad.
inline constexpr VariableId kClock = 0;

// A free attribute of one ad.
struct Variable {
  AdId ad;
  Domain domain;
  // That ad, and those that are the same job or machine and share it.
  std::vector<AdId> holders = {};
  // Those that a law ties it to.
  std::vector<VariableId> related = {};
};

// A relation between attributes that every real ad obeys.
struct Law {
  Condition condition;
  std::string words;
};

// Settings for some of the variables.
using Assignment = std::map<VariableId, AttributeValue>;

// The ads that a question ranges over. A variable comes into being when it is first asked for, together with
// the laws that bind it.
class World {
 public:
  explicit World(const Question& question);

  const Question& question() const { return question_; }
  // The question's conditions, with conjunctions taken apart.
  const std::vector<Condition>& goals() const { return goals_; }
  const std::deque<Law>& laws() const { return laws_; }
  const std::deque<Variable>& variables() const { return variables_; }
  // The attributes that are neither free nor derived.
  const classad::Ad& fixedPart(AdId ad) const { return fixedParts_[ad]; }

  std::optional<VariableId> variableFor(AdId ad, std::string_view name);
  // The ad whose attribute this one shares, or else itself.
  AdId ownerOf(AdId ad, std::string_view name) const;
  // Whether a condition may come to read an attribute of that name.
  bool mayRead(std::string_view name) const { return namesRead_.contains(name); }
  // The last one of that name, as an index into the question's.
  std::optional<std::size_t> derivationFor(AdId ad, std::string_view name) const;

  std::int64_t timeIn(const Assignment& assignment) const;
  AttributeValue ordinary(VariableId variable, const Assignment& assignment) const;

  // The evaluator's limit that a trial has met, in words, or "". Each such trial is slow, so one ends the
  // search.
  const std::string& limitMet() const { return limitMet_; }
  void meetLimit(std::string limit) { limitMet_ = std::move(limit); }

  // What is taken for granted of those variables that are standard attributes, each sentence once.
  std::vector<std::string> assumptions(const std::vector<VariableId>& variables, bool withLaws) const;

 private:
  template <typename Item>
  using ByName = std::unordered_map<std::string, Item, HashIgnoreCase, EqualIgnoreCase>;

  void addGoal(const Condition& condition, int depth);
  void addLaws(VariableId variable);
  void findNamesRead();
  bool isFree(AdId ad, std::string_view name) const;
  // Whether the attribute may differ between two moments of one run. A job's custom attributes do not.
  bool mayChange(AdKind kind, std::string_view name) const;

  const Question& question_;
  std::vector<classad::Ad> fixedParts_;
  std::vector<Condition> goals_;
  std::deque<Law> laws_;
  std::deque<Variable> variables_;
  std::vector<ByName<std::optional<VariableId>>> byName_;
  std::vector<ByName<std::size_t>> derivationsByName_;
  mutable std::map<AdKind, ByName<bool>> mayChange_;
  NameSet namesRead_;
  std::string limitMet_;
};

}  // namespace condor_policy::solve
