// A value with its macros expanded, and the record of how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/config/grounds.h"
#include "engine/config/statement.h"
#include "engine/config/traced_text.h"
#include "engine/source/source_file.h"

namespace condor_policy::config {

enum class ReferenceKind : std::uint8_t {
  Macro,
  Self,      // `$(X)` in an assignment to X: `setting` is the earlier value.
  Function,  // `name` is "INT", "Fn" and so on.
  Argument,  // A knob that a function was given by name.
};

// One `$(X)` or `$FUNCTION(...)` that was replaced.
struct Reference {
  ReferenceKind kind = ReferenceKind::Macro;
  std::string name;
  // The `$(X)` as written, and the assignment that holds it. Nowhere and null inside a built-in default.
  Span span;
  const Statement* statement = nullptr;
  // The reference whose value holds this one. It always has a lower index.
  int parent = kNoReference;
  // What it produced in the result; empty, at the right place, if it produced nothing.
  Range range;
  // What the name resolved to.
  Setting setting;
  // It is written `$(X:default)`.
  bool hasDefault = false;
  // It was expanded to make a function's input, so `range` is that of the function's result.
  bool insideFunction = false;
  // Its name has a hole, and so it produced one.
  bool nameUnknown = false;

  // Neither set nor built in, and with no default. If `setting.unread` is set, it produced a hole.
  bool undefined() const {
    return (kind == ReferenceKind::Macro || kind == ReferenceKind::Self) && !hasDefault && !nameUnknown &&
           !setting.defined();
  }
};

enum class FailureKind : std::uint8_t { Cycle, Function, Limit };

// Something that would hang or stop HTCondor. It leaves a hole in the result.
struct ExpansionFailure {
  FailureKind kind = FailureKind::Function;
  // "A refers to itself: A -> B -> A", "$INT(X): 'abc' is not an integer".
  std::string message;
  // The nearest text that the administrator wrote.
  Span span;
  // For a cycle: the references that make the loop, in order. The last leads back to the holder of the first.
  std::vector<int> loop;
};

// Its pointers are into the Config that made it.
struct Expansion {
  // The definition that was expanded.
  Setting setting;
  // White space is kept as HTCondor keeps it. Empty if the knob is undefined.
  TracedText text;
  // Outer references come before those inside them.
  std::vector<Reference> references;
  std::vector<ExpansionFailure> failures;
  // What it rests on, through every macro. With a random choice `text` has the first outcome, and with
  // assumed hardware the value for that machine.
  Grounds grounds;

  bool restsOnHardware() const { return grounds.has(PremiseKind::Hardware); }
  // There is no hole.
  bool known() const { return !text.hasHole(); }

  // The narrowest text that the administrator wrote and that accounts for all of `range`: the bytes
  // themselves if they come from one assignment, else the text around the `$(X)` uses that produced them. An
  // empty range is a position. Nowhere if all of it is built in.
  Span spanOf(Range range) const;
  // The references through which this byte came, innermost first.
  std::vector<const Reference*> chainAt(std::size_t offset) const;
  // The assignment that holds this byte; null if it is built in. Its `use` is the `use` line it came through.
  const Statement* statementAt(std::size_t offset) const;
  // The references to undefined macros, self-references among them.
  std::vector<const Reference*> undefinedMacros() const;
};

}  // namespace condor_policy::config
