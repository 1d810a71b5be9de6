// Collects what a template prints. Every template language writes to one of these, so holes, open conditions
// and origins mean the same in all of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/rendered_text.h"
#include "engine/repository/common/data.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::repository {

// Limits for every language and reader. docs/limits.md states them.
inline constexpr std::size_t kMaxRenderedBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxRenderSteps = 1'000'000;
inline constexpr int kMaxNesting = 100;

enum class OutputEventKind : std::uint8_t { Text, Choice, Arm, Dormant, Close };

class Output {
 public:
  // The template's own text.
  void write(const TracedText& text);
  // What the tag at `tag` prints, for the variable that is set at `variable` (see Data::variable). Findings
  // in it point at the tag, unless it holds whole lines, which keep their own places.
  void print(const TracedText& value, const Span& tag, const Span& variable = {});
  // The tag prints something that we cannot know.
  void hole(const Span& tag);

  // An `if` that cannot be decided: write each arm that may be taken, and all of them are checked. A loop
  // over unknown items is a choice with one arm, written once with Unknown for the item.
  void openChoice(const Span& tag);
  void nextArm(const Span& tag);
  // An arm that is not taken on this host, or a loop with no items. It sets nothing, but a name that is
  // misspelt in it is still found, and `diff` still sees it change. Write it with a copy of the variables.
  void openDormant(const Span& tag);
  // Ends the innermost of either.
  void close();

  // Counts one step of evaluation. False once the steps or the text pass their limit: stop then.
  bool step();
  // Why the template cannot be rendered: its own syntax, or a limit. The first reason is kept.
  void fail(std::string message, const Span& span);
  const std::optional<Diagnostic>& failure() const { return failure_; }

  // As a config file, with the arms of each choice as branches.
  config::RenderedText asConfig() const;
  // As a string for further work, with a hole for each choice.
  TracedText asText() const;

  // What was written, in order.
  struct Event {
    OutputEventKind kind = OutputEventKind::Text;
    TracedText text = {};
    Span tag = {};
  };
  const std::vector<Event>& events() const { return events_; }

 private:
  std::vector<Event> events_;
  std::size_t bytes_ = 0;
  std::size_t steps_ = 0;
  std::optional<Diagnostic> failure_;
};

}  // namespace condor_policy::repository
