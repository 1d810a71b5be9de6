#include "engine/classad/parser.h"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "engine/classad/dialect.h"
#include "engine/classad/lexer.h"
#include "engine/classad/parse_causes.h"
#include "engine/classad/times.h"

namespace condor_policy::classad {
namespace {

// Bounds the recursion through operators of rising precedence, which HTCondor does not count.
constexpr int kMaxPendingOperators = 2 * kMaxNesting;

Op prefixOperator(Op op) {
  if (op == Op::Subtract) return Op::Negate;
  if (op == Op::Add) return Op::Plus;
  return op == Op::Not || op == Op::Complement ? op : Op::None;
}

Scope scopeNamed(const Expr& base) {
  if (base.kind() != Kind::Attribute || base.scope() != Scope::Bare) return Scope::Bare;
  if (base.isAttribute("MY")) return Scope::My;
  return base.isAttribute("TARGET") || base.isAttribute("other") ? Scope::Target : Scope::Bare;
}

// Every method returns an empty Expr once there is an error.
class Parser {
 public:
  Parser(std::string_view text, const ParseOptions& options)
      : text_(text), version_(options.version), lexer_(text, options), token_(lexer_.next()) {}

  Result<Expr, ParseError> parseAll(bool stopsEarly) {
    Expr expr = expression();
    endedTernary_ |= stopsEarly;
    if (expr && token_.kind != TokenKind::End) {
      const bool dropsHole = token_.kind == TokenKind::Hole || lexer_.holesRemain();
      if (!endedTernary_ || dropsHole) fail(explainAfterOperand(obstacle()));
      if (endedTernary_ && dropsHole) error_->holeMayBeCause = true;
    }
    if (error_) return *error_;
    return expr;
  }

 private:
  void advance() { previous_ = std::exchange(token_, lexer_.next()); }

  bool accept(char mark) {
    if (!token_.is(mark)) return false;
    advance();
    return true;
  }

  void open() {
    open_.push_back(token_);
    advance();
  }

  bool close(char mark) {
    if (!accept(mark)) return static_cast<bool>(fail(explainAfterOperand(obstacle())));
    open_.pop_back();
    return true;
  }

  Range from(std::size_t begin) const { return {begin, previous_.range.end}; }
  Obstacle obstacle() const { return {text_, previous_, token_, open_.empty() ? nullptr : &open_.back()}; }

  Expr fail(ParseError error) {
    error.holeMayBeCause = lexer_.sawOpenHole();
    if (!error_) error_ = std::move(error);
    return {};
  }

  Expr tooDeep() {
    return fail(
        {cat("the expression nests more than ", kMaxNesting, " deep, which is the limit"), token_.range});
  }

  Expr expression() {
    if (nesting_ == kMaxNesting) return tooDeep();
    ++nesting_;
    Expr expr = binary(kConditionalPrecedence + 1);
    const bool isTernary = expr && token_.is('?');
    if (isTernary) expr = ternary(expr);
    endedTernary_ = isTernary;
    --nesting_;
    return expr;
  }

  Expr ternary(const Expr& condition) {
    open();
    const bool isElvis =
        token_.is(':') && kElvisOperator.include(version_) && !kTightSpacedElvis.include(version_);
    if (token_.is(':') && !isElvis) {
      return fail({kElvisOperator.include(version_)
                       ? "'?:' may not have a comment in it"
                       : cat("'?:' needs HTCondor ", kElvisOperator.since.text(), " or newer"),
                   {previous_.range.begin, token_.range.end}});
    }
    const Expr ifTrue = isElvis ? condition : expression();
    const Expr ifFalse = ifTrue && close(':') ? expression() : Expr();
    if (!ifFalse) return {};
    const Range range = from(condition.range().begin);
    return isElvis ? Expr::binary(Op::Elvis, condition, ifFalse, range)
                   : Expr::conditional(condition, ifTrue, ifFalse, range);
  }

  Expr binary(int least) {
    Expr left = unary();
    while (left && precedence(token_.op) >= least && precedence(token_.op) < kUnaryPrecedence) {
      if (pendingOperators_ == kMaxPendingOperators) return tooDeep();
      const Op op = token_.op;
      advance();
      ++pendingOperators_;
      Expr right = binary(precedence(op) + 1);
      --pendingOperators_;
      if (!right) return {};
      const Range range = from(left.range().begin);
      left = Expr::binary(op, std::move(left), std::move(right), range);
    }
    return left;
  }

  Expr unary() {
    const Op op = prefixOperator(token_.op);
    if (op == Op::None) return postfix();
    if (nesting_ == kMaxNesting) return tooDeep();
    const std::size_t begin = token_.range.begin;
    advance();
    ++nesting_;
    const Expr operand = unary();
    --nesting_;
    return operand ? Expr::unary(op, operand, from(begin)) : operand;
  }

  Expr postfix() {
    const int outerNesting = nesting_;
    Expr expr = primary();
    while (expr && (token_.is('.') || token_.is('[') || token_.op == Op::Elvis)) {
      if (nesting_ == kMaxNesting) return tooDeep();
      ++nesting_;
      expr = token_.is('.') ? selection(expr) : subscriptOrElvis(expr);
    }
    nesting_ = outerNesting;
    return expr;
  }

  Expr subscriptOrElvis(const Expr& left) {
    const Op op = token_.is('[') ? Op::Subscript : Op::Elvis;
    Expr right;
    if (op == Op::Subscript) {
      right = bracketed(']');
    } else {
      advance();
      right = postfix();
    }
    return right ? Expr::binary(op, left, right, from(left.range().begin)) : right;
  }

  // At the dot. With no base, it is `.name`.
  Expr selection(const Expr& base) {
    const std::size_t begin = base ? base.range().begin : token_.range.begin;
    advance();
    if (token_.kind != TokenKind::Identifier) return fail(explainExpected(obstacle(), "an attribute's name"));
    advance();
    if (!base) return Expr::attribute(previous_.text, Scope::Root, from(begin));
    const Scope scope = scopeNamed(base);
    return scope == Scope::Bare ? Expr::select(base, previous_.text, from(begin))
                                : Expr::attribute(previous_.text, scope, from(begin), base.name());
  }

  Expr bracketed(char closer) {
    open();
    Expr inner = expression();
    return inner && close(closer) ? inner : Expr();
  }

  Expr primary() {
    const std::size_t begin = token_.range.begin;
    if (token_.kind == TokenKind::Literal) {
      advance();
      return Expr::literal(previous_.value, previous_.range);
    }
    if (token_.kind == TokenKind::Identifier || token_.kind == TokenKind::Hole) return nameOrCall();
    if (token_.is('.')) return selection({});
    if (token_.is('[')) return record();
    if (token_.is('(')) {
      const Expr inner = bracketed(')');
      return inner ? Expr::parentheses(inner, from(begin)) : inner;
    }
    if (!token_.is('{')) return fail(explainMissingOperand(obstacle()));
    std::optional<std::vector<Expr>> items = commaSeparated('}');
    return items ? Expr::list(*std::move(items), from(begin)) : Expr();
  }

  Expr nameOrCall() {
    advance();
    const bool isHole = previous_.kind == TokenKind::Hole;
    const std::size_t begin = previous_.range.begin;
    const std::string name = previous_.text;
    if (!token_.is('('))
      return isHole ? Expr::unknown(from(begin)) : Expr::attribute(name, Scope::Bare, from(begin));
    std::optional<std::vector<Expr>> arguments = commaSeparated(')');
    if (!arguments) return {};
    return isHole ? Expr::unknown(from(begin))
                  : foldTime(Expr::call(name, *std::move(arguments), from(begin)));
  }

  // absTime("...") and relTime("...") are literals.
  Expr foldTime(const Expr& call) {
    const bool isAbsolute = call.isCall("absTime");
    if ((!isAbsolute && !call.isCall("relTime")) || call.children().size() != 1 ||
        call.child(0).literal().type() != Type::String) {
      return call;
    }
    const std::string_view text = call.child(0).literal().asString();
    if (isAbsolute) {
      if (const auto time = parseAbsoluteTime(text))
        return Expr::literal(Value::absoluteTime(*time), call.range());
      return fail({"this is not a date such as \"2024-03-01T12:30:00Z\"", call.child(0).range()});
    }
    if (const auto time = parseRelativeTime(text)) {
      const bool isReal = kRelativeTimeLiteralIsReal.include(version_);
      return Expr::literal(isReal ? Value::real(*time) : Value::relativeTime(*time), call.range());
    }
    return fail({R"(this is not an interval such as "1+02:30:00" or "2h 30m")", call.child(0).range()});
  }

  // A call, unlike a list, may have semicolons for commas.
  std::optional<std::vector<Expr>> commaSeparated(char closer) {
    open();
    std::vector<Expr> items;
    bool more = !token_.is(closer);
    while (more) {
      items.push_back(expression());
      if (!items.back()) return std::nullopt;
      more = accept(',') || (closer == ')' && accept(';'));
    }
    if (!close(closer)) return std::nullopt;
    return items;
  }

  Expr record() {
    const std::size_t begin = token_.range.begin;
    open();
    std::vector<Expr> members;
    // HTCondor refuses `[;]`, though it takes `[;a = 1;;]`.
    bool more = !token_.is(']');
    while (more) {
      while (accept(';')) continue;
      members.push_back(member());
      if (!members.back()) return {};
      more = false;
      while (accept(';')) more = !token_.is(']');
    }
    return close(']') ? Expr::record(std::move(members), from(begin)) : Expr();
  }

  Expr member() {
    if (token_.kind != TokenKind::Identifier) return fail(explainExpected(obstacle(), "an attribute's name"));
    const std::string name = token_.text;
    const std::size_t begin = token_.range.begin;
    advance();
    if (!accept('=')) return fail(explainExpected(obstacle(), "'='"));
    const Expr value = expression();
    return value ? Expr::member(name, value, from(begin)) : value;
  }

  std::string_view text_;
  CondorVersion version_;
  Lexer lexer_;
  Token previous_;
  Token token_;
  std::vector<Token> open_;
  int nesting_ = 0;
  int pendingOperators_ = 0;
  bool endedTernary_ = false;
  std::optional<ParseError> error_;
};

}  // namespace

Diagnostic ParseError::toDiagnostic(const Span& text) const {
  return {message, {text.file, text.begin + range.begin, text.begin + range.end}};
}

Result<Expr, ParseError> parse(std::string_view text, const ParseOptions& options) {
  return Parser(text, options).parseAll(options.stopsEarly);
}

std::optional<Range> ignoredText(std::string_view text, const Expr& parsed) {
  const std::size_t end = parsed.range().end;
  const ParseOptions options;
  const Token next = Lexer(text.substr(end), options).next();
  if (next.kind == TokenKind::End) return std::nullopt;
  return Range{end + next.range.begin, trimRight(text).size()};
}

Expr parseBuiltIn(std::string_view text) {
  Result<Expr, ParseError> parsed = parse(text);
  if (parsed) return *std::move(parsed);
  std::fputs(cat("internal error in the expression ", text, ": ", parsed.error().message, '\n').c_str(),
             stderr);
  std::abort();
}

}  // namespace condor_policy::classad
