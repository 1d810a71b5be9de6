// Text in which every byte knows where it came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/source/source_file.h"

namespace condor_policy::config {

struct Statement;

// The bytes [begin, end) of a TracedText.
using classad::Range;

// Who supplied a value, or a piece of one.
enum class Provider : std::uint8_t {
  Nowhere,   // Nothing defines it.
  File,      // The administrator, in a file.
  Template,  // One of HTCondor's `use` templates.
  Override,  // `--set`, or a `_CONDOR_` environment variable.
  Detected,  // HTCondor finds it out on the host: HOSTNAME, DETECTED_CPUS.
  BuiltIn,   // A built-in default.
};

// Why a piece of text cannot be known.
enum class Hole : std::uint8_t {
  None,
  SiteTemplate,  // A Jinja, ERB or EPP tag, or a placeholder.
  Conditional,   // Assigned under a condition that is itself unknown.
  UnreadFile,    // Not defined in what was read, but a file that was not read may define it.
  Environment,   // $ENV() with no environment given.
  HostDetail,    // Only the host knows it, as with IP_ADDRESS.
  Failure,       // A cycle, a failing function or a limit. Expansion::failures says which.
};

// The bytes that stand for a hole. They are a legal name both to the config reader and in a ClassAd.
inline constexpr std::string_view kHoleText = "_unknown_";

// An index into Expansion::references that refers to none.
inline constexpr int kNoReference = -1;

// The least span that holds both, or the first if they are in different files.
Span cover(const Span& one, const Span& other);

// A run of bytes with one provider.
struct Segment {
  Range range;
  // What the administrator wrote. For a template's own text it is the template's name on the `use` line.
  // Nowhere (false) for built-in and detected text.
  Span span;
  // The bytes are those of `span`, one for one, so a part of the segment is a part of the span.
  bool verbatim = false;
  Provider provider = Provider::Nowhere;
  Hole hole = Hole::None;
  // In an Expansion: the assignment that holds this text (null for built-in text) ...
  const Statement* statement = nullptr;
  // ... and the innermost `$(X)` that brought it in.
  int reference = kNoReference;
  // For what a site's template prints: the name of the variable, where the repository sets it.
  Span variable = {};

  // The span of `part`, which lies within `range`.
  Span spanOf(Range part) const;
};

class TracedText {
 public:
  TracedText() = default;
  // `chars`, all from one place. The range of `from` is ignored.
  TracedText(std::string_view chars, const Segment& from) { append(chars, from); }
  // Text exactly as it stands at `span`.
  static TracedText written(std::string_view chars, Span span, Provider provider = Provider::File);

  // The bytes, with kHoleText for each hole.
  const std::string& str() const { return chars_; }
  // The bytes for people to read, with `<unknown>` for each hole.
  std::string display() const;
  std::size_t size() const { return chars_.size(); }
  bool empty() const { return chars_.empty(); }

  // In order, covering every byte.
  const std::vector<Segment>& segments() const { return segments_; }
  // The segment that holds this byte; the last one for an offset past the end; null if there is no text.
  const Segment* segmentAt(std::size_t offset) const;
  // From the first byte's place to the last's. For expanded text use Expansion::spanOf, which knows about
  // macros.
  Span spanOf(Range range) const;
  Span span() const { return spanOf({0, size()}); }

  bool hasHole() const;
  Hole firstHole() const;
  // As classad::ParseOptions takes them.
  std::vector<Range> holes() const;

  TracedText slice(Range range) const;
  // Without the white space at both ends.
  TracedText trimmed() const;
  // The trimmed, non-empty items between any of `separators`, as HTCondor splits a list.
  std::vector<TracedText> split(std::string_view separators = ", \t\r\n") const;

  void append(std::string_view chars, Segment from);
  // An empty segment marks a place while macros are expanded. None is left in a finished text.
  void appendEvenIfEmpty(std::string_view chars, Segment from);
  void append(const TracedText& other);
  void append(const TracedText& other, Range range);

 private:
  std::string chars_;
  std::vector<Segment> segments_;
};

}  // namespace condor_policy::config
