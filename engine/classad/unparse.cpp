#include "engine/classad/unparse.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/classad/lexer.h"
#include "engine/classad/numbers.h"
#include "engine/classad/times.h"

namespace condor_policy::classad {
namespace {

bool usesOldSyntax(Style style) { return style == Style::Readable || style == Style::Old; }

std::string inQuotes(std::string_view text, char quote, Style style) {
  std::string result(1, quote);
  for (const char c : text) {
    const bool isPlain = usesOldSyntax(style) || (c >= ' ' && c <= '~' && c != '\\');
    if (c == quote) {
      result += {'\\', c};
    } else if (isPlain) {
      result += c;
    } else if (const std::size_t escape = kEscapedCharacters.find(c); escape != std::string_view::npos) {
      result += {'\\', kEscapeLetters[escape]};
    } else {
      result += printed("\\%03o", static_cast<unsigned char>(c));
    }
  }
  return result + quote;
}

std::string spellName(std::string_view name, Style style) {
  // HTCondor quotes `parent`, although it is no keyword.
  const bool isReserved = isKeyword(name) || (style != Style::Readable && equalsIgnoreCase(name, "parent"));
  const bool isWord = !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isWordCharacter);
  return isWord && !isReserved ? std::string(name) : inQuotes(name, '\'', style);
}

std::string spellReal(double real, Style style) {
  if (real == 0) return std::signbit(real) ? "-0.0" : "0.0";
  if (std::isnan(real)) return "real(\"NaN\")";
  if (std::isinf(real)) return real < 0 ? "real(\"-INF\")" : "real(\"INF\")";
  if (!usesOldSyntax(style)) return printed("%1.15E", real);
  const std::string digits = style == Style::Old ? printed("%.16G", real) : formatNumber(real);
  return digits.find_first_of(".eE") == std::string::npos ? digits + ".0" : digits;
}

// Writes from a stack of what remains to be written, because a tree may be too deep for recursion.
class Writer {
 public:
  explicit Writer(Style style) : style_(style) {}

  std::string write(const Expr& root) {
    std::string text;
    std::vector<PendingPiece> pending = {{"", &root, 0}};
    while (!pending.empty()) {
      const PendingPiece piece = std::move(pending.back());
      pending.pop_back();
      text += piece.before;
      if (piece.expr == nullptr) continue;
      indent_ = piece.indent;
      expand(*piece.expr);
      std::move(pieces_.rbegin(), pieces_.rend(), std::back_inserter(pending));
      pieces_.clear();
    }
    return text;
  }

 private:
  struct PendingPiece {
    std::string before;
    const Expr* expr;
    std::size_t indent;
  };

  void add(std::string before, const Expr* expr = nullptr) {
    pieces_.push_back({std::move(before), expr, indent_});
  }

  // An operand that must bind at least as tightly as `least`. In a parsed tree it does.
  void addOperand(const std::string& before, const Expr& operand, int least) {
    if (operand.precedence() >= least || printsAsHTCondor(operand)) return add(before, &operand);
    add(before + '(', &operand);
    add(")");
  }

  // HTCondor prints a parsed `a ? : b + c` as `a ?: b + c`, which reads back differently.
  bool printsAsHTCondor(const Expr& operand) const {
    return style_ != Style::Readable && inElvis_ && operand.range() != Range();
  }

  // `0 .a` must not become `0.a`, though it does in HTCondor's styles.
  bool wouldSwallowDot(const Expr& base) const {
    return style_ == Style::Readable && base.kind() == Kind::Literal && base.literal().isNumber();
  }

  void expand(const Expr& expr) {
    inElvis_ = expr.op() == Op::Elvis;
    switch (expr.kind()) {
      case Kind::Literal: return add(unparse(expr.literal(), style_));
      case Kind::Unknown: return add("<unknown>");
      case Kind::Attribute:
        if (!expr.qualifier().empty()) return add(cat(expr.qualifier(), '.', spellRarelyQuoted(expr.name())));
        return add((expr.scope() == Scope::Root ? "." : "") + spellName(expr.name(), style_));
      case Kind::Select:
        addOperand("", expr.child(0), wouldSwallowDot(expr.child(0)) ? INT_MAX : kPostfixPrecedence);
        return add('.' + spellRarelyQuoted(expr.name()));
      case Kind::Unary:
        return addOperand(cat(style_ == Style::Readable ? "" : " ", spelling(expr.op())), expr.child(0),
                          kUnaryPrecedence);
      case Kind::Binary: return expandBinary(expr);
      case Kind::Conditional:
        addOperand("", expr.child(0), kConditionalPrecedence + 1);
        add(" ? ", &expr.child(1));
        return add(" : ", &expr.child(2));
      case Kind::Parentheses: add("(", &expr.child(0)); return add(")");
      case Kind::Call: return addItems(expr, cat(spellRarelyQuoted(expr.name()), '('), comma(), ")");
      case Kind::List: return expandBrackets(expr, '{', comma(), '}', 3);
      case Kind::Record: return expandBrackets(expr, '[', "; ", ']', 4);
      case Kind::Member: return add(spellName(expr.name(), style_) + " = ", &expr.child(0));
    }
  }

  void expandBinary(const Expr& expr) {
    addOperand("", expr.child(0), expr.precedence());
    if (expr.op() == Op::Subscript) {
      add("[", &expr.child(1));
      return add("]");
    }
    std::string_view word = spelling(expr.op());
    if (!usesOldSyntax(style_) && expr.op() == Op::Is) word = "is";
    if (!usesOldSyntax(style_) && expr.op() == Op::IsNot) word = "isnt";
    addOperand(cat(' ', word, ' '), expr.child(1), expr.precedence() + (inElvis_ ? 0 : 1));
  }

  void expandBrackets(const Expr& expr, char open, const std::string& separator, char close,
                      std::size_t step) {
    if (style_ == Style::Readable) return addItems(expr, {open}, separator, {close});
    if (style_ != Style::Indented) return addItems(expr, {open, ' '}, separator, {' ', close});
    const std::string outer = '\n' + std::string(indent_ + step, ' ');
    const std::string inner = outer + std::string(step, ' ');
    indent_ += 2 * step;
    addItems(expr, outer + open + (expr.children().empty() ? "" : inner), separator + inner, outer + close);
  }

  void addItems(const Expr& expr, std::string open, const std::string& separator, std::string close) {
    add(std::move(open));
    for (std::size_t i = 0; i < expr.children().size(); ++i) add(i == 0 ? "" : separator, &expr.child(i));
    add(std::move(close));
  }

  std::string comma() const { return style_ == Style::Readable ? ", " : ","; }

  // HTCondor never quotes a name after a dot, nor a function's.
  std::string spellRarelyQuoted(std::string_view name) const {
    return style_ == Style::Readable ? spellName(name, style_) : std::string(name);
  }

  Style style_;
  std::size_t indent_ = 0;
  bool inElvis_ = false;
  std::vector<PendingPiece> pieces_;
};

}  // namespace

std::string unparse(const Expr& expr, Style style) { return expr ? Writer(style).write(expr) : ""; }

std::string unparse(const Value& value, Style style) {
  switch (value.type()) {
    case Type::Undefined:
    case Type::Error: return std::string(typeName(value.type()));
    case Type::Unknown: return "<unknown>";
    case Type::Boolean: return value.asBoolean() ? "true" : "false";
    case Type::Integer: return std::to_string(value.asInteger());
    case Type::Real: return spellReal(value.asReal(), style);
    case Type::String: return inQuotes(value.asString(), '"', style);
    case Type::List:
    case Type::Record: return unparse(value.asCompound(), style);
    case Type::AbsoluteTime: return cat("absTime(\"", formatAbsoluteTime(value.asAbsoluteTime()), "\")");
    case Type::RelativeTime: return cat("relTime(\"", formatRelativeTime(value.asReal()), "\")");
  }
  return {};
}

}  // namespace condor_policy::classad
