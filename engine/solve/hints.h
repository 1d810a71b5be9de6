#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/solve/world.h"
#include "engine/source/text.h"

namespace condor_policy::solve {

// What the expressions suggest for attributes of one name, in whichever ad.
struct Hint {
  // The constants that it is compared with.
  std::vector<classad::Value> constants = {};
  // The attributes that it is compared with.
  std::vector<std::string> peers = {};
  // It is used as a number.
  bool numeric = false;
};

class Hints {
 public:
  explicit Hints(const World& world);

  // The clock's name is CurrentTime.
  const Hint& about(std::string_view name) const;
  // How many nodes the expressions have, with the definitions that they use.
  std::size_t size() const { return size_; }

 private:
  struct Group;

  void addCondition(const Condition& condition);
  void addTerm(const classad::Expr& root);
  void addComparison(const classad::Expr& comparison);
  void gather(const classad::Expr& root, Group& group, int depth);
  void markNumeric(const classad::Expr& expr);
  std::vector<classad::Expr> definitionsOf(std::string_view name) const;

  const World& world_;
  std::map<std::string, Hint, LessIgnoreCase> hints_;
  std::vector<std::string> followed_;
  Hint none_;
  std::size_t size_ = 0;
};

// Strings that a regular expression is likely to match, one for each of its first alternatives.
std::vector<std::string> stringsLike(std::string_view pattern);

}  // namespace condor_policy::solve
