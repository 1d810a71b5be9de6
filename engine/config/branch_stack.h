// The open `if`s of one file or template.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "engine/config/statement.h"

namespace condor_policy::config {

inline Taken takenIn(const Branch* branch) { return branch != nullptr ? branch->taken : Taken::Yes; }

class BranchStack {
 public:
  // New branches are kept in `store`. `outer` is the branch around the whole file.
  BranchStack(std::deque<Branch>& store, const Branch* outer) : store_(store), outer_(outer) {}

  const Branch* current() const { return levels_.empty() ? outer_ : levels_.back().arm; }
  std::size_t depth() const { return levels_.size(); }
  // The rest need an open `if`.
  bool sawElse() const { return levels_.back().sawElse; }
  bool isSiteTemplateBlock() const { return levels_.back().arm->opener == nullptr; }
  // Whether a later arm can still be taken, so that its condition has to be tested.
  bool isUndecided() const { return !levels_.back().decided && takenIn(current()->parent) != Taken::No; }

  // Of `arm`, give the span, the opener, testsVersion, and in `taken` the result of its own condition.
  void open(const Branch& arm);
  void nextArm(Branch arm);
  void close() { levels_.pop_back(); }

 private:
  struct IfLevel {
    const Branch* parent = nullptr;
    const Branch* arm = nullptr;
    bool decided = false;
    bool sawUnknown = false;
    bool sawElse = false;
  };

  std::deque<Branch>& store_;
  const Branch* outer_;
  std::vector<IfLevel> levels_;
};

}  // namespace condor_policy::config
