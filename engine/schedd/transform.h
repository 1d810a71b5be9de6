// The text of a job transform or a route, read as the schedd and the job router read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"

namespace condor_policy::schedd {

// For one transform or route.
inline constexpr std::size_t kMaxTransformLines = 5'000;

inline constexpr CondorVersion kOldTransformsRemoved{25, 8, 2};

enum class Verb : std::uint8_t {
  Set,
  Default,
  EvalSet,
  EvalMacro,
  Copy,
  Rename,
  Delete,
  Assign,  // `name = value`, which sets a macro.
  If,
  Elif,
  Else,
  Endif,
  Error,       // `error : message`
  Stop,        // `error 1 : message`: a positive code ends the transform, and is no failure.
  Ignored,     // A line that HTCondor takes and does nothing with.
  Invalid,     // It fails the transform when it is reached.
  Misnested,   // It does so even in an arm that is not taken.
  Unreadable,  // A hole, or an `include`: it may do anything.
};

struct TransformStatement {
  Verb verb = Verb::Ignored;
  config::TracedText line = {};
  // The attribute, the macro or the regular expression. Only the name of an Assign is expanded.
  config::TracedText name = {};
  // The rest of the line, unexpanded.
  config::TracedText value = {};
  bool isPattern = false;
  // For an Assign with `+=` or its kin: what goes between the old value and the new.
  std::optional<std::string> appendsWith = {};
  // A '=' or ',' touches the name, as in `SET A= 1`. HTCondor then uses a name that no attribute has.
  bool nameIsSpoilt = false;
  // For Invalid, Misnested and Unreadable.
  Diagnostic problem = {};
  // What to write at problem.span, when the intent is plain.
  std::optional<std::string> replacement = {};

  Span span() const { return line.span(); }
  bool movesOrDeletes() const { return verb == Verb::Copy || verb == Verb::Rename || verb == Verb::Delete; }
};

// A REQUIREMENTS line. Its macros are not expanded.
struct TransformCondition {
  config::TracedText text;
  classad::Expr expr;
  // It stands inside an `if`, which makes no difference to HTCondor.
  bool isInsideIf = false;
};

struct Transform {
  // As it is listed.
  std::string name;
  const pool::Knob* knob = nullptr;
  // Written as [ set_A = 1; ... ].
  bool isOldForm = false;
  // Why HTCondor leaves it out.
  std::optional<Diagnostic> loadError = {};
  // Only the last counts.
  std::vector<TransformCondition> conditions = {};
  config::TracedText universe = {};
  // Every If has its Endif.
  std::vector<TransformStatement> statements = {};
  // The first line after a TRANSFORM statement, where HTCondor stops reading.
  Span unreadTail = {};
  config::Grounds grounds = {};

  const TransformCondition* condition() const { return conditions.empty() ? nullptr : &conditions.back(); }
};

// `knob` holds the body, in either form. `defaults` are for a route in the old form.
Transform readTransform(const pool::Daemon& daemon, const std::string& knob, std::string name,
                        const config::TracedText& defaults = {});
// Adds the statements of a body in the present form.
void readStatements(const config::TracedText& body, CondorVersion version, Transform& transform);

// "SET", for the verbs that are keywords.
std::string_view keywordOf(Verb verb);
std::vector<std::string> transformKeywords();

// What the schedd takes as the name of an attribute.
bool isAttributeName(std::string_view name);

// The items of a list such as JOB_TRANSFORM_NAMES, without "NAMES" itself.
std::vector<std::string> listedNames(const pool::Knob& list);

}  // namespace condor_policy::schedd
