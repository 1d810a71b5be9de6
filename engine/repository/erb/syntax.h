// The syntax tree of Ruby and of Puppet's language. The two differ in spelling far more than in meaning, so
// one interpreter runs both.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/repository/common/data.h"
#include "engine/source/result.h"

namespace condor_policy::repository::erb {

enum class RubyForm : std::uint8_t {
  Value,       // `value`
  Literal,     // The template's own text, in `value`.
  Print,       // What to print.
  Sequence,    // Statements.
  String,      // Pieces to join.
  Regexp,      // A String; `name` has its options.
  List,        // Items.
  Hash,        // Keys and values by turns.
  Splat,       // A list that stands for its items.
  Variable,    // `name`
  Assign,      // Target and value; `name` is the operator of `+=` and the like.
  Logic,       // Two operands; `name` is && or ||. If `value` is true, as in Puppet, it gives a boolean.
  Not,         // One operand.
  Operator,    // Two operands; `name`.
  If,          // Arms.
  Case,        // The subject, and arms whose condition is a List of labels.
  Arm,         // A condition and a body, or only a body for `else`.
  While,       // A condition and a body.
  Call,        // `name`; arguments, and perhaps a Block.
  Method,      // `name`; the receiver, and then as a Call. `value` is true after `&.`.
  Block,       // A List of parameters, and a body.
  Parameter,   // `name`; a type and perhaps a default. In Ruby the type is unused.
  Defined,     // One operand.
  Jump,        // `name` is next, break or return; perhaps a value.
  Unread,      // Code that could not be parsed: the Variables that it names, and perhaps a Block.
  Definition,  // `name` is def, class, define, function or node; a List of names, a Block, perhaps a parent.
  Resource,    // `name` is the type; a title and a Hash for each body. Defaults have only a Hash.
};

struct RubySyntax {
  RubyForm form = RubyForm::Value;
  std::string name = {};
  std::vector<RubySyntax> parts = {};
  Data value = {};
  // For a Print or an Arm in a template, its tag.
  Span span = {};
  int height = 0;
  // It holds a template's text or tags.
  bool prints = false;

  const RubySyntax* block() const {
    return !parts.empty() && parts.back().form == RubyForm::Block ? &parts.back() : nullptr;
  }
};

// Whose rules say which white space around a tag is dropped.
enum class Trim : std::uint8_t {
  Dash,    // ERB as Puppet runs it: only at `<%-` and `-%>`.
  Erubis,  // Chef: also the line of a tag that stands alone and prints nothing.
  Epp,
};

// Code to parse. In a template's, marks stand for its text and tags.
struct Script {
  static constexpr char kLiteral = '\1';
  static constexpr char kPrint = '\2';
  static constexpr char kTagEnd = '\3';

  TracedText code;
  // Both by their offset in `code`.
  std::map<std::size_t, TracedText> literals = {};
  std::map<std::size_t, Span> tags = {};
};

Result<Script> scriptOfTemplate(const TracedText& source, Trim trim);
Result<RubySyntax> parseRuby(const Script& script);

}  // namespace condor_policy::repository::erb
