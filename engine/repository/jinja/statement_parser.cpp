// Nests a template's tags. A tag that makes no sense has an Unknown value; only bad nesting is an error.
#include <utility>

#include "engine/repository/jinja/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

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
    const bool isBlock = next_ < pieces_.size() && pieces_[next_].kind == JinjaPieceKind::Block;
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
    if (piece.kind == JinjaPieceKind::Text) return {.text = std::move(piece.text)};
    JinjaStatement statement{JinjaTag::Print, piece.span};
    JinjaTagParser parser(piece.tokens);
    if (piece.kind == JinjaPieceKind::Print) {
      statement.value = parser.tuple();
    } else {
      parser.name();
      readHead(first, parser, statement);
    }
    if (!parser.succeeded()) statement.value = {};

    if (statement.kind == JinjaTag::If || statement.kind == JinjaTag::For) {
      readArms(statement);
    } else if (statement.kind == JinjaTag::Capture || isWordOf(first, "with macro call block")) {
      for (JinjaStatement& inner : readBody()) statement.body.push_back(std::move(inner));
    } else {
      return statement;
    }
    close(first, statement.span);
    return statement;
  }

  void readArms(JinjaStatement& statement) {
    statement.body.push_back({.kind = JinjaTag::Arm, .span = statement.span, .body = readBody()});
    if (statement.kind == JinjaTag::If) statement.body.back().value = std::exchange(statement.value, {});
    for (bool isLast = false; !isLast && !error_;) {
      isLast = word() == "else";
      if (!isLast && (word() != "elif" || statement.kind != JinjaTag::If)) return;
      const JinjaPiece& piece = pieces_[next_++];
      JinjaTagParser parser(piece.tokens);
      parser.name();
      JinjaStatement arm{JinjaTag::Arm, piece.span};
      arm.value = isLast ? JinjaExpression{.value = Data::boolean(true)} : parser.tuple(false);
      parser.accept(":");
      if (!parser.succeeded()) arm.value = {};
      arm.body = readBody();
      statement.body.push_back(std::move(arm));
    }
  }

  static void readHead(const std::string& first, JinjaTagParser& parser, JinjaStatement& statement) {
    if (first == "if") {
      statement.kind = JinjaTag::If;
      statement.value = parser.tuple(false);
    } else if (first == "for") {
      statement.kind = JinjaTag::For;
      statement.target = parser.target();
      parser.expect("in");
      statement.value = parser.tuple(false);
      if (parser.accept("if")) statement.filter = parser.expression();
      parser.accept("recursive");
    } else if (first == "set" || first == "filter") {
      readAssignment(first == "set", parser, statement);
    } else if (isWordOf(first, "do print extends")) {
      if (first != "print") statement.kind = first == "do" ? JinjaTag::Do : JinjaTag::Extends;
      statement.value = parser.tuple();
    } else if (first == "with") {
      statement.kind = JinjaTag::With;
      while (!parser.isAtEnd()) {
        JinjaStatement& each = statement.body.emplace_back(JinjaStatement{JinjaTag::Set, statement.span});
        each.target = parser.target();
        parser.expect("=");
        each.value = parser.expression();
        parser.accept(",");
      }
    } else if (first == "macro") {
      statement.kind = JinjaTag::Macro;
      statement.name = parser.name();
      statement.target = parser.arguments({});
    } else if (first == "call") {
      statement.kind = JinjaTag::CallBlock;
      if (parser.sees("(")) statement.target = parser.arguments({});
      statement.value = parser.expression();
    } else if (isWordOf(first, "include import from")) {
      readImport(first, parser, statement);
    } else if (first == "block") {
      statement.kind = JinjaTag::Block;
      statement.name = parser.name();
    } else if (first == "break" || first == "continue") {
      statement.kind = JinjaTag::Jump;
      statement.name = first;
    }
    parser.accept(":");
  }

  static void readAssignment(bool hasTarget, JinjaTagParser& parser, JinjaStatement& statement) {
    if (hasTarget) statement.target = parser.target();
    const JinjaExpression captured{JinjaForm::Name, kCaptured};
    const bool hasFilters = !hasTarget || parser.accept("|");
    statement.kind = hasFilters || parser.succeeded() ? JinjaTag::Capture : JinjaTag::Set;
    if (statement.kind == JinjaTag::Set) parser.expect("=");
    statement.value = statement.kind == JinjaTag::Set ? parser.tuple()
                      : hasFilters                    ? parser.filters(captured)
                                                      : captured;
  }

  static void readImport(const std::string& first, JinjaTagParser& parser, JinjaStatement& statement) {
    statement.kind = first == "include" ? JinjaTag::Include : JinjaTag::Import;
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
