// Nests a template's tags. A tag that makes no sense has an Unknown value; only bad nesting is an error.
#include <utility>

#include "engine/repository/jinja/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

using JinjaTagKind = JinjaStatement::Kind;

class TagNester {
 public:
  explicit TagNester(std::vector<JinjaPiece> pieces) : pieces_(std::move(pieces)) {}

  Result<JinjaBody> run() {
    JinjaBody body = readBody();
    if (next_ < pieces_.size()) fail(cat("this '", word(), "' belongs to no open tag"), pieces_[next_].span);
    if (error_) return *error_;
    return body;
  }

 private:
  std::string word() const {
    const bool isBlock = next_ < pieces_.size() && pieces_[next_].kind == JinjaPiece::Kind::Block;
    return isBlock && !pieces_[next_].tokens.empty() ? pieces_[next_].tokens.front().text : std::string();
  }

  void fail(std::string message, const Span& span) {
    if (!error_) error_ = Diagnostic{std::move(message), span};
  }

  JinjaBody readBody() {
    JinjaBody body;
    if (++depth_ > kMaxNesting)
      fail(cat("the tags are nested past the limit of ", kMaxNesting, " levels"), pieces_[next_ - 1].span);
    while (!error_ && next_ < pieces_.size()) {
      const std::string first = word();
      if (first.starts_with("end") || first == "else" || first == "elif") break;
      body.push_back(readStatement(first));
    }
    --depth_;
    return body;
  }

  void close(const std::string& opener, const Span& span) {
    if (word() == "end" + opener) {
      ++next_;
    } else {
      fail(cat("this '", opener, "' has no 'end", opener, "'"), span);
    }
  }

  JinjaStatement readStatement(const std::string& first) {
    JinjaPiece& piece = pieces_[next_++];
    if (piece.kind == JinjaPiece::Kind::Text) return {.text = std::move(piece.text)};
    JinjaStatement statement{JinjaTagKind::Print, piece.span};
    JinjaTagParser parser(piece.tokens);
    if (piece.kind == JinjaPiece::Kind::Print) {
      statement.value = parser.tuple();
    } else {
      parser.name();
      readHead(first, parser, statement);
    }
    if (!parser.succeeded()) statement.value = {};

    if (statement.kind == JinjaTagKind::If || statement.kind == JinjaTagKind::For) {
      readArms(statement);
    } else if (statement.kind == JinjaTagKind::Capture || statement.kind == JinjaTagKind::With ||
               statement.kind == JinjaTagKind::Macro || statement.kind == JinjaTagKind::CallBlock ||
               statement.kind == JinjaTagKind::Block) {
      for (JinjaStatement& inner : readBody()) statement.body.push_back(std::move(inner));
    } else {
      return statement;
    }
    close(first, statement.span);
    return statement;
  }

  void readArms(JinjaStatement& statement) {
    statement.body.push_back({.kind = JinjaTagKind::Arm, .span = statement.span, .body = readBody()});
    if (statement.kind == JinjaTagKind::If) statement.body.back().value = std::exchange(statement.value, {});
    for (bool isLast = false; !isLast && !error_;) {
      isLast = word() == "else";
      if (!isLast && (word() != "elif" || statement.kind != JinjaTagKind::If)) return;
      const JinjaPiece& piece = pieces_[next_++];
      JinjaTagParser parser(piece.tokens);
      parser.name();
      JinjaStatement arm{JinjaTagKind::Arm, piece.span};
      arm.value = isLast ? JinjaExpression{.value = Data::boolean(true)} : parser.tuple(false);
      parser.accept(":");
      if (!parser.succeeded()) arm.value = {};
      arm.body = readBody();
      statement.body.push_back(std::move(arm));
    }
  }

  static void readHead(const std::string& first, JinjaTagParser& parser, JinjaStatement& statement) {
    if (first == "if") {
      statement.kind = JinjaTagKind::If;
      statement.value = parser.tuple(false);
    } else if (first == "for") {
      statement.kind = JinjaTagKind::For;
      statement.target = parser.target();
      parser.expect("in");
      statement.value = parser.tuple(false);
      if (parser.accept("if")) statement.filter = parser.expression();
      parser.accept("recursive");
    } else if (first == "set" || first == "filter") {
      readAssignment(first == "set", parser, statement);
    } else if (first == "do" || first == "print" || first == "extends") {
      statement.kind = first == "do"      ? JinjaTagKind::Do
                       : first == "print" ? JinjaTagKind::Print
                                          : JinjaTagKind::Extends;
      statement.value = parser.tuple();
    } else if (first == "with") {
      statement.kind = JinjaTagKind::With;
      while (!parser.isAtEnd()) {
        JinjaStatement& each = statement.body.emplace_back(JinjaStatement{JinjaTagKind::Set, statement.span});
        each.target = parser.target();
        parser.expect("=");
        each.value = parser.expression();
        parser.accept(",");
      }
    } else if (first == "macro") {
      statement.kind = JinjaTagKind::Macro;
      statement.name = parser.name();
      statement.target = parser.arguments({});
    } else if (first == "call") {
      statement.kind = JinjaTagKind::CallBlock;
      if (parser.sees("(")) statement.target = parser.arguments({});
      statement.value = parser.expression();
    } else if (first == "include" || first == "import" || first == "from") {
      readImport(first, parser, statement);
    } else if (first == "block") {
      statement.kind = JinjaTagKind::Block;
      statement.name = parser.name();
    } else if (first == "break" || first == "continue") {
      statement.kind = JinjaTagKind::Jump;
      statement.name = first;
    }
    parser.accept(":");
  }

  static void readAssignment(bool hasTarget, JinjaTagParser& parser, JinjaStatement& statement) {
    if (hasTarget) statement.target = parser.target();
    const JinjaExpression captured{JinjaExpression::Kind::Name, kCaptured};
    const bool hasFilters = !hasTarget || parser.accept("|");
    statement.kind = hasFilters || parser.succeeded() ? JinjaTagKind::Capture : JinjaTagKind::Set;
    if (statement.kind == JinjaTagKind::Set) parser.expect("=");
    statement.value = statement.kind == JinjaTagKind::Set ? parser.tuple()
                      : hasFilters                        ? parser.filters(captured)
                                                          : captured;
  }

  static void readImport(const std::string& first, JinjaTagParser& parser, JinjaStatement& statement) {
    statement.kind = first == "include" ? JinjaTagKind::Include : JinjaTagKind::Import;
    statement.value = parser.expression();
    if (first == "import" && parser.accept("as")) statement.name = parser.name();
    for (bool more = first == "from" && parser.accept("import"); more; more = parser.accept(",")) {
      statement.target.keywords.push_back(parser.name());
      statement.target.keywords.push_back(parser.accept("as") ? parser.name()
                                                              : statement.target.keywords.back());
    }
    if (parser.accept("ignore")) parser.expect("missing");
    if (parser.accept("with") || parser.accept("without")) parser.expect("context");
  }

  std::vector<JinjaPiece> pieces_;
  std::size_t next_ = 0;
  int depth_ = 0;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<JinjaBody> parseTemplate(const TracedText& source, JinjaSettings& settings) {
  Result<std::vector<JinjaPiece>> pieces = splitTemplate(source, settings);
  if (!pieces) return pieces.error();
  return TagNester(*std::move(pieces)).run();
}

}  // namespace condor_policy::repository::jinja
