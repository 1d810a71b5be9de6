// Scripts for sh and bash, as trees.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/repository/common/data.h"
#include "engine/source/diagnostic.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {

struct ShellCommand;
struct WordPart;

struct ShellWord {
  std::vector<WordPart> parts;
  Span span = {};

  // Its text if it is one piece without quotes or expansions, or "".
  std::string_view bare() const;
};

enum class WordPartKind : std::uint8_t { Literal, Parameter, Substitution, Arithmetic, Opaque };

struct WordPart {
  WordPartKind kind = WordPartKind::Literal;
  bool quoted = false;
  TracedText text = {};
  Span span = {};
  // Of ${name[subscript]<operation>operands}. "length" is the operation of ${#name}.
  std::string name = {};
  std::string operation = {};
  std::vector<ShellWord> subscript = {};
  std::vector<ShellWord> operands = {};
  std::shared_ptr<const ShellCommand> command = {};
};

enum class RedirectionKind : std::uint8_t { Write, Append, Discard, Read, Text, Line };

struct Redirection {
  RedirectionKind kind = RedirectionKind::Write;
  // A here-document is filled in once its line has ended.
  std::shared_ptr<ShellWord> word;
};

struct ShellAssignment {
  TracedText name;
  std::vector<ShellWord> values;
  bool appends = false;
  bool isArray = false;
  // name[key]=value
  bool isElement = false;
};

enum class ShellCommandKind : std::uint8_t {
  Simple,
  List,
  Chain,  // Of && and ||.
  Pipeline,
  Subshell,
  If,    // Children: condition, body, condition, body, ..., and perhaps the `else`.
  Case,  // Children: lists whose words are their patterns.
  For,   // Words: the variable, and then the items.
  While,
  Function,
  Test,  // [[ ]]
};

struct ShellCommand {
  ShellCommandKind kind = ShellCommandKind::List;
  Span span = {};
  std::vector<ShellWord> words = {};
  // Also those given to export, local, declare and readonly.
  std::vector<ShellAssignment> assignments = {};
  std::vector<Redirection> redirections = {};
  std::vector<ShellCommand> children = {};
  bool negated = false;
  // In a chain: it follows ||.
  bool onFailure = false;
};

// A command whose arguments may be assignments.
inline bool declares(std::string_view name) {
  return isWordOf(name, "export local declare readonly typeset");
}

// Like the shell, it keeps the commands before a syntax error.
struct ShellScript {
  ShellCommand commands;
  std::optional<Diagnostic> error;
};
ShellScript parseScript(const TracedText& text);

enum class WordStyle : std::uint8_t {
  Quoted,    // Quotes count, and blanks are text: a value in a Dockerfile.
  Document,  // Only expansions and backslashes count: a here-document.
};
ShellWord parseWord(const TracedText& text, WordStyle style);
// Parted by blanks alone. Without `expands`, $ and ` are text.
std::vector<ShellWord> parseWords(const TracedText& text, bool expands = true);

}  // namespace condor_policy::repository::shell
