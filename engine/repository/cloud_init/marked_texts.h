// Carries a template's open conditions through YAML and other text that would lose them. Every arm is
// written out, and its bytes are marked as that arm's.
#pragma once

#include <vector>

#include "engine/repository/shell/machine.h"

namespace condor_policy::repository::cloud_init {

class MarkedTexts {
 public:
  // A choice that is not of whole lines becomes a hole.
  TracedText flatten(const Output& rendered);
  // Writes a part of such a text with its choices, but for those that `outer` is in too.
  void restore(const TracedText& text, Output& out, const TracedText& outer = {}) const;
  static bool isMarked(const TracedText& text);
  static TracedText withoutMarks(const TracedText& text);

  // A hole that stands for the value in base 64, JSON or another encoding.
  TracedText encode(Data value);
  // The values that such holes in the text stand for.
  Data::Items decode(const TracedText& text) const;

 private:
  shell::BranchPath routeOf(const config::Segment& segment) const;

  std::vector<shell::BranchPath> routes_;
  Data::Items encoded_;
};

}  // namespace condor_policy::repository::cloud_init
