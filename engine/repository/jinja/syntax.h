// A Jinja template as tags and as a tree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/repository/jinja/render.h"
#include "engine/source/result.h"

namespace condor_policy::repository::jinja {

enum class JinjaTokenKind : std::uint8_t { End, Name, Literal, Sign };
struct JinjaToken {
  JinjaTokenKind kind = JinjaTokenKind::End;
  std::string text = {};
  Data value = {};
};

enum class JinjaPieceKind : std::uint8_t { Text, Print, Block };
// Literal text, or a tag. White-space control is already applied, and comments are gone.
struct JinjaPiece {
  JinjaPieceKind kind = JinjaPieceKind::Text;
  TracedText text = {};
  Span span = {};
  std::vector<JinjaToken> tokens = {};
};

Result<std::vector<JinjaPiece>> splitTemplate(const TracedText& source, JinjaSettings& settings);
std::vector<JinjaToken> tokensOf(const TracedText& expression);

enum class JinjaForm : std::uint8_t {
  Literal,  // Also, with an Unknown value, whatever does not parse.
  Name,
  List,
  Tuple,
  Dict,         // Keys and values in turn.
  Member,       // The owner and the key. `name` is set for a.b, and not for a['b'].
  Slice,        // The owner, start, stop and step.
  Call,         // The callee, then the arguments.
  Filter,       // The subject, then the arguments.
  Test,         // Likewise.
  Unary,        // `name` is the operator.
  Binary,       // Likewise.
  Compare,      // A chain, with its operators in `keywords`.
  Conditional,  // The condition, the value and perhaps the other value.
};

struct JinjaExpression {
  JinjaForm kind = JinjaForm::Literal;
  std::string name = {};
  Data value = {};
  std::vector<JinjaExpression> operands = {};
  // The names of the last arguments.
  std::vector<std::string> keywords = {};
  int height = 0;
};

// Reads the parts of one tag.
class JinjaTagParser {
 public:
  explicit JinjaTagParser(const std::vector<JinjaToken>& tokens) : tokens_(tokens) {}

  // A name or a sign.
  bool sees(std::string_view word, std::size_t ahead = 0) const;
  bool accept(std::string_view word);
  void expect(std::string_view word) { failed_ = !accept(word) || failed_; }
  std::string name();
  JinjaExpression expression();
  // One expression, or several with commas.
  JinjaExpression tuple(bool withConditional = true);
  // What `set` or `for` assigns to.
  JinjaExpression target();
  // `a | b(c)`, applied to `subject`.
  JinjaExpression filters(JinjaExpression subject);
  // Adds `(a, b=c)` to the call.
  JinjaExpression arguments(JinjaExpression call);
  bool isAtEnd() const { return failed_ || next_ >= tokens_.size(); }
  // All was read, and all made sense.
  bool succeeded() const { return !failed_ && next_ >= tokens_.size(); }

 private:
  const JinjaToken& peek(std::size_t ahead = 0) const;
  JinjaExpression node(JinjaForm kind, std::string name, JinjaExpression first);
  void add(JinjaExpression& parent, JinjaExpression operand);
  JinjaExpression binary(std::size_t level);
  JinjaExpression comparison();
  JinjaExpression unary(bool withFilters);
  JinjaExpression primary();
  JinjaExpression collection(JinjaForm kind, std::string_view close);
  JinjaExpression postfix(JinjaExpression owner);
  JinjaExpression subscript(JinjaExpression owner);
  JinjaExpression test(JinjaExpression subject);
  std::string dottedName();

  const std::vector<JinjaToken>& tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  bool failed_ = false;
};

enum class JinjaTag : std::uint8_t {
  Text,
  Print,      // value
  If,         // Its body is arms.
  Arm,        // value is the condition.
  For,        // target, value, filter; its body is one arm or, with `else`, two.
  Set,        // target, value
  Capture,    // `set` with a body, or with no target `filter`. value is the filters.
  Do,         // value
  With,       // Its body starts with a Set for each name.
  Macro,      // name; target is a call whose arguments are the parameters.
  CallBlock,  // value is the call, and target holds the parameters of caller().
  Include,    // value
  Import,     // value; name is the module, or the keywords of target are names and aliases in turn.
  Extends,    // value
  Block,      // name
  Jump,       // name is break or continue.
};

struct JinjaStatement {
  JinjaTag kind = JinjaTag::Text;
  Span span = {};
  TracedText text = {};
  std::string name = {};
  JinjaExpression target = {};
  JinjaExpression value = {};
  std::optional<JinjaExpression> filter = {};
  std::vector<JinjaStatement> body = {};
};

using JinjaBody = std::vector<JinjaStatement>;

// The name by which a Capture's filters get its text.
inline constexpr const char* kCaptured = " captured";

// A `#jinja2:` header changes the settings, which then hold for included templates too.
Result<JinjaBody> parseTemplate(const TracedText& source, JinjaSettings& settings);
JinjaExpression parseExpression(const TracedText& source);
// Jinja drops it from every template.
TracedText withoutLastNewline(const TracedText& source);

}  // namespace condor_policy::repository::jinja
