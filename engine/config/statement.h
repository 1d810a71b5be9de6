// What the files say, statement by statement: the history that rules read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/config/grounds.h"
#include "engine/config/traced_text.h"
#include "engine/source/source_file.h"

namespace condor_policy::config {

enum class Taken : std::uint8_t { Yes, No, Unknown };

// One arm of an `if`, or of a site template's control block (a loop is a block of one arm).
struct Branch {
  // The `if`, `elif` or `else` line, or the template's tag.
  Span span;
  // That line; null for a site template's tag.
  const Statement* opener = nullptr;
  const Branch* parent = nullptr;
  // The first arm of the same `if`. Arms that share it exclude each other.
  const Branch* firstArm = nullptr;
  // Counts the enclosing branches too: No inside any branch that is not taken.
  Taken taken = Taken::Yes;
  // Its own condition, or an earlier arm's, is unknown.
  bool conditionUnknown = false;
  // This arm, or an earlier arm of the same `if`, tests `version`.
  bool testsVersion = false;
};

// Whether `inner` is `outer` or lies inside it. Null stands for the top level.
bool liesWithin(const Branch* inner, const Branch* outer);
// Whether the two lie in different arms of one `if`, so that no host reads both.
bool excludeEachOther(const Branch* one, const Branch* other);

enum class UnreadReason : std::uint8_t {
  Missing,
  Unreadable,    // No permission, too large, binary or UTF-16.
  Command,       // The output of a program, which is never run.
  OutsideRoots,  // It is not among the paths given.
  UnknownName,   // The path, or the name of a `use` template, has a hole.
  SiteTemplate,  // A site template's tag stands for whole lines, or for part of a knob's name.
  Elsewhere,  // It comes from a package or an image, or from a part of the repository that we cannot place.
};

// Something that may hold settings and was not read.
struct UnreadFile {
  UnreadReason reason = UnreadReason::Missing;
  // The path or command as expanded, or the statement with the hole.
  std::string name;
  // The reason in plain words: "it is a command, which is never run".
  std::string why;
  // Where it was asked for, and by which statement (null if by a built-in default).
  Span span;
  const Statement* statement = nullptr;
  // False when it is known to be absent from the host and so sets nothing.
  bool mayDefine = true;
  // If not empty, it may set only names that fit these patterns: "QUOTA_*_X" for `QUOTA_{{ group }}_X = 1`.
  std::vector<std::string> names = {};
  // How many statements came before it.
  std::size_t position = 0;

  Premise premise() const;
};

// Which definition a name resolves to.
struct Setting {
  Provider provider = Provider::Nowhere;
  // The name that matched, with its prefix: "STARTD.RANK".
  std::string name;
  // The reader's local name or subsystem was put before the name that was asked for.
  bool prefixed = false;
  // The winning assignment. Null for Nowhere and BuiltIn.
  const Statement* statement = nullptr;
  // `statement` is under an unknown condition, so the value is unknown.
  bool conditional = false;
  // A file, not read, that comes later than `statement` and so might have set or overridden the name.
  const UnreadFile* unread = nullptr;

  bool defined() const { return provider != Provider::Nowhere; }
};

// `$(X)` in an assignment to X. It is replaced at once, by the value that X had until then.
struct SelfReference {
  std::string name;
  Span span;
  Setting earlier;
  bool hasDefault = false;
};

// One line of a file, as part of a statement.
struct PhysicalLine {
  enum class Role : std::uint8_t {
    Text,
    SkippedComment,  // A comment that ends in a backslash: dropped, and the statement goes on.
    EndingComment,  // A comment with no backslash: it ends the statement and leaves its last character in it.
    EndingBlank,    // A blank line after a backslash: it ends the statement.
  };
  Role role = Role::Text;
  // The line without the white space at its ends. The backslash, if any, is its last byte.
  Span span;
  bool continued = false;
};

// One template on a `use` line.
struct TemplateUse {
  // As written: "Desktop".
  std::string name;
  // The name with its arguments.
  Span span;
  // What stands between the parentheses.
  TracedText arguments;
};

enum class StatementKind : std::uint8_t {
  Assignment,
  Use,
  Include,
  If,
  Elif,
  Else,
  Endif,
  Error,    // `error : message`
  Warning,  // `warning : message`
  Heading,  // `[name]`, which HTCondor passes over.
  Invalid,  // No operator: a syntax error, unless it has a hole or its branch is not taken.
};

struct Statement {
  StatementKind kind = StatementKind::Invalid;
  // File, Template, Override or Detected.
  Provider provider = Provider::File;
  // Its index in Config::statements(). Detected values are not listed there.
  std::size_t position = 0;

  // From the first byte of the first line to the last of the last. In a statement made by a template, every
  // span is on the administrator's `use` line.
  Span span;
  // Assignment: the knob's name with its prefix and with macros expanded. Use: the category.
  std::string name;
  // The first word: the knob's name or the keyword.
  Span nameSpan;
  // What stands between the first word and the operator. An assignment ignores it: the `+` of `A += 1`, the
  // `ROLE` of `use ROLE = Execute`, the `A` of `export A=1`. For `use` it is the category, for `include` the
  // options.
  TracedText words;
  // "=", ":" or "@="; empty for the others.
  std::string op;
  Span opSpan;
  // What follows the operator or the `if`, unexpanded, with continuations joined. The body of an `@=` block.
  TracedText value;
  // The value's span; for an empty value, the place just after the operator.
  Span valueSpan;
  // Its lines, for a statement in a file. For an `@=` block: those of the first line and of the body.
  std::vector<PhysicalLine> lines;

  // The innermost enclosing branch, across includes and templates; null at the top level. For `if`, `elif`,
  // `else` and `endif`, the branch around the whole `if`.
  const Branch* branch = nullptr;
  // Yes: it took effect. Unknown: it is conditional. No: its branch is not taken, or it was refused.
  Taken taken = Taken::Yes;
  // Its name has a hole, so it assigns to nothing that we can name.
  bool nameUnknown = false;
  // A detected value that was not stated and is only our assumption, such as 32 cores.
  bool assumed = false;
  std::vector<SelfReference> selfReferences;
  // For Use: the templates that it names.
  std::vector<TemplateUse> templates;

  // For Provider::Template: the template that made it ("POLICY:Desktop"), and the `use` statement that asked
  // for that, which may itself come from a template. Under AUTO_USE_, `use` is that knob's assignment, or
  // null if built in.
  std::string templateName;
  const Statement* use = nullptr;

  // The statement that the administrator wrote: this one, or the outermost `use`.
  const Statement& written() const;
  // Whether it is an assignment that took effect, or may have.
  bool assigns() const { return kind == StatementKind::Assignment && taken != Taken::No && !nameUnknown; }
};

enum class MentionKind : std::uint8_t { Macro, FunctionArgument, IfDefined, TemplateArgument };

// A use of a macro's name anywhere in the statements, live or not.
struct Mention {
  MentionKind kind = MentionKind::Macro;
  std::string name;
  Span span;
  const Statement* statement = nullptr;
};

// A whole-line comment, from its `#` to its last visible character.
struct Comment {
  std::string text;
  Span span;
};

enum class SyntaxErrorKind : std::uint8_t {
  MissingOperator,
  IllegalName,
  ObsoleteColon,  // `A : 1` after `#opt:strict`.
  BadCondition,
  UnmatchedBranch,  // `elif`, `else` or `endif` out of place.
  UnclosedIf,
  UnclosedBlock,
  UnknownTemplate,  // The category or the template.
  BadTemplateUse,   // The template cannot be applied with these arguments.
  BadInclude,
  MissingFile,  // Exact mode only; lenient mode lists an UnreadFile.
  ErrorStatement,
  Encoding,   // A byte-order mark, UTF-16 or binary data.
  Expansion,  // A macro in a name, a path or a condition could not be expanded.
  Limit,
};

// A reason for HTCondor to refuse the configuration.
struct SyntaxError {
  SyntaxErrorKind kind = SyntaxErrorKind::MissingOperator;
  // The cause in plain words.
  std::string message;
  // The guilty text.
  Span span;
  // The administrator's statement, if the error belongs to one.
  const Statement* statement = nullptr;
  // The file and line that HTCondor's own message names: the last line of a continued statement, and so on.
  std::string reportedFile;
  int reportedLine = 0;
};

}  // namespace condor_policy::config
