#include "engine/schedd/transform.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/config/config_limits.h"
#include "engine/config/dialect.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/statement_parser.h"
#include "engine/schedd/old_transform.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

using config::TracedText;
using LineKind = config::StatementKind;

struct TransformKeyword {
  std::string_view word;
  Verb verb;
  // What must follow the first argument; empty if nothing need.
  std::string_view second = {};
};

constexpr std::array<TransformKeyword, 11> kTransformKeywords = {{
    {"SET", Verb::Set, "a value"},
    {"DEFAULT", Verb::Default, "a value"},
    {"EVALSET", Verb::EvalSet, "a value"},
    {"EVALMACRO", Verb::EvalMacro, "a value"},
    {"COPY", Verb::Copy, "a new name"},
    {"RENAME", Verb::Rename, "a new name"},
    {"DELETE", Verb::Delete},
    {"NAME", Verb::Ignored},
    {"REQUIREMENTS", Verb::Ignored},
    {"TRANSFORM", Verb::Ignored},
    {"UNIVERSE", Verb::Ignored},
}};

// Words end at white space, unless they are quoted.
struct LineWord {
  // With any quotes, and without them.
  classad::Range whole;
  classad::Range inner;
};

std::optional<LineWord> wordFrom(std::string_view line, std::size_t from) {
  const std::size_t begin = line.find_first_not_of(" \t", from);
  if (begin == std::string_view::npos) return std::nullopt;
  if (line[begin] == '"' || line[begin] == '\'') {
    const std::size_t close = std::min(line.find(line[begin], begin + 1), line.size());
    return LineWord{{begin, std::min(close + 1, line.size())}, {begin + 1, close}};
  }
  const classad::Range range{begin, std::min(line.find_first_of(" \t", begin), line.size())};
  return LineWord{range, range};
}

// The fault lies in `part`, or else in the whole line.
TransformStatement faulty(Verb verb, const TracedText& line, std::string message,
                          std::optional<classad::Range> part = {}) {
  return {
      .verb = verb, .line = line, .problem = {std::move(message), part ? line.spanOf(*part) : line.span()}};
}

TransformStatement unknownKeyword(const TracedText& line, const LineWord& first) {
  const std::string_view word = first.inner.of(line.str());
  std::vector<std::string> known = transformKeywords();
  known.insert(known.end(), {"if", "elif", "else", "endif"});
  std::optional<std::string> meant = equalsIgnoreCase(word, "REMOVE") ? "DELETE" : closestName(word, known);
  for (const std::string& keyword : known) {
    if (!meant && editDistance(word, keyword, 1) <= 1) meant = keyword;
  }
  if (!isLetter(line.str().front()) || (!meant && !isAttributeName(word))) {
    return faulty(
        Verb::Invalid, line,
        "this line starts with no keyword; to continue a statement, end the line before it with a backslash",
        first.whole);
  }
  TransformStatement statement =
      faulty(Verb::Invalid, line, cat("'", word, "' is not a transform keyword"), first.whole);
  statement.replacement = meant;
  return statement;
}

// `/pattern/flags`. It moves `word` past the flags, since the pattern may hold spaces.
bool takePattern(const TracedText& line, LineWord& word, TransformStatement& statement) {
  const std::string_view text = line.str();
  const std::size_t close = text.find('/', word.inner.begin + 1);
  if (close == std::string_view::npos) return false;
  word.whole.end = std::min(text.find_first_of(" \t", close), text.size());
  statement.name = line.slice({word.inner.begin + 1, close});
  statement.isPattern = true;
  return classad::Range{close + 1, word.whole.end}.of(text).find_first_not_of("gmiU") ==
         std::string_view::npos;
}

TransformStatement readCommand(const TracedText& line) {
  const std::string_view text = line.str();
  const LineWord first = wordFrom(text, 0).value_or(LineWord());
  const auto* const keyword =
      firstWith(kTransformKeywords, &TransformKeyword::word, toUpper(first.inner.of(text)));
  if (keyword == nullptr) return unknownKeyword(line, first);
  TransformStatement statement{.verb = keyword->verb, .line = line};
  std::optional<LineWord> name = wordFrom(text, first.whole.end);
  if (!name && keyword->word == "TRANSFORM") return statement;
  if (!name) return faulty(Verb::Invalid, line, cat("nothing follows ", keyword->word));

  if (statement.movesOrDeletes() && name->inner.of(text).starts_with('/')) {
    if (!takePattern(line, *name, statement))
      return faulty(Verb::Invalid, line, "a regular expression is written /pattern/, with a space after it",
                    name->whole);
  } else {
    const std::string_view written = name->inner.of(text);
    statement.nameIsSpoilt = written.ends_with('=') || written.ends_with(',');
    statement.name = line.slice({name->inner.begin, name->inner.end - (statement.nameIsSpoilt ? 1 : 0)});
  }
  std::optional<LineWord> rest = wordFrom(text, name->whole.end);
  if (rest && !keyword->second.empty() && (rest->inner.of(text) == "=" || rest->inner.of(text) == ","))
    rest = wordFrom(text, rest->whole.end);
  if (rest) statement.value = line.slice({rest->whole.begin, text.size()});
  if (rest || keyword->second.empty()) return statement;
  const bool isCrowded = hasText(statement.name.str(), "=") && !statement.isPattern;
  return faulty(Verb::Invalid, line,
                cat(keyword->word, " needs a name and ", keyword->second,
                    isCrowded ? ", with a space between them and around any '='" : ""));
}

// What follows NAME, UNIVERSE, REQUIREMENTS or TRANSFORM, which are taken out before anything runs.
std::optional<TracedText> liftedArgument(const TracedText& line, std::string_view keyword) {
  if (!startsWithIgnoreCase(line.str(), keyword) || !isSpace(line.str()[keyword.size()])) return std::nullopt;
  TracedText rest = line.slice({keyword.size(), line.size()}).trimmed();
  if (rest.str().starts_with('=') || rest.str().starts_with(':')) return std::nullopt;
  return rest;
}

class BodyReader {
 public:
  BodyReader(CondorVersion version, Transform& transform) : version_(version), transform_(transform) {}

  void read(const TracedText& body) {
    const std::vector<TracedText> lines = body.split("\r\n");
    if (lines.size() > kMaxTransformLines) {
      return add(faulty(Verb::Unreadable, lines.front(),
                        cat("it has more than ", kMaxTransformLines, " lines, which is the limit")));
    }
    hasHiddenLines_ = std::ranges::any_of(lines, startsWithHole);
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      if (liftedArgument(*line, "TRANSFORM")) {
        if (std::next(line) != lines.end()) transform_.unreadTail = std::next(line)->span();
        break;
      }
      if (!lift(*line) && !line->str().starts_with('#')) readLine(*line);
    }
    if (block_) misnested(block_->line, cat("this block has no @", blockTag_, " to close it"));
    for (; !open_.empty(); open_.pop_back()) {
      add({Verb::Endif, open_.back().line});
      misnested(open_.back().line, cat("this 'if' has no 'endif'", elseIfHint()));
    }
  }

 private:
  struct UnclosedIf {
    TracedText line;
    bool sawElse = false;
  };

  static bool startsWithHole(const TracedText& line) {
    return line.slice({0, std::min(line.str().find_first_of(" \t="), line.size())}).hasHole();
  }

  void add(TransformStatement statement) { transform_.statements.push_back(std::move(statement)); }

  // A line that we cannot see may hold the other half.
  void misnested(const TracedText& line, std::string message) {
    add(faulty(hasHiddenLines_ ? Verb::Ignored : Verb::Misnested, line, std::move(message)));
  }

  std::string_view elseIfHint() const {
    return sawElseIf_ ? "; 'else if' is a plain 'else', so write 'elif'" : "";
  }

  bool lift(const TracedText& line) {
    if (const std::optional<TracedText> universe = liftedArgument(line, "UNIVERSE")) {
      transform_.universe = *universe;
      return true;
    }
    const std::optional<TracedText> text = liftedArgument(line, "REQUIREMENTS");
    if (!text) return liftedArgument(line, "NAME").has_value();
    const auto parsed = classad::parse(text->str(), {.version = version_, .holes = text->holes()});
    transform_.conditions.push_back({*text, parsed ? *parsed : classad::Expr::unknown(), !open_.empty()});
    if (parsed || parsed.error().holeMayBeCause || transform_.loadError) return true;
    const config::MacroMatch macro = config::findMacro(text->str());
    const bool isMacro = macro.call && macro.begin <= parsed.error().range.end;
    transform_.loadError = {
        isMacro ? "macros are not expanded in REQUIREMENTS"
                : "REQUIREMENTS does not parse: " + parsed.error().message,
        text->spanOf(isMacro ? classad::Range{macro.begin, macro.begin + macro.call->text.size()}
                             : parsed.error().range)};
    return true;
  }

  void readLine(const TracedText& line) {
    if (block_) return continueBlock(*block_, line);
    if (startsWithHole(line))
      return add(faulty(Verb::Unreadable, line, "a line of it is filled in by a template"));
    const config::ParsedLine parsed =
        config::parseLine(line, {.insideIf = !open_.empty(), .appends = config::Dialect(version_).appends});
    const config::Statement& statement = parsed.statement;
    if (config::isControl(statement)) return readControl(line, statement);
    switch (statement.kind) {
      case LineKind::Warning: return add({Verb::Ignored, line});
      case LineKind::Error:
        return add(
            {parseInteger(statement.words.str()) > 0 ? Verb::Stop : Verb::Error, line, {}, statement.value});
      case LineKind::Use:
      case LineKind::Include:
        return add(faulty(Verb::Unreadable, line, cat("its '", parsed.name.str(), "' line is not followed")));
      default: break;
    }
    if (statement.kind != LineKind::Assignment || statement.op == ":" || !statement.words.empty())
      return add(readCommand(line));
    TransformStatement assignment{Verb::Assign, line, parsed.name, statement.value};
    assignment.appendsWith = config::appendSeparator(statement.op);
    if (statement.op != "@=") return add(std::move(assignment));
    blockTag_ = std::exchange(assignment.value, {}).str();
    block_ = std::move(assignment);
  }

  void continueBlock(TransformStatement& block, const TracedText& line) {
    if (line.str() == "@" + blockTag_) {
      add(block);
      return block_.reset();
    }
    if (!block.value.empty()) block.value.append("\n", {.span = line.span()});
    block.value.append(line);
  }

  void readControl(const TracedText& line, const config::Statement& statement) {
    const std::string word = toLower(line.str().substr(0, line.str().find_first_of(" \t")));
    if (statement.kind == LineKind::If) {
      if (open_.size() == config::kMaxIfDepth) misnested(line, "the 'if' lines nest too deep for HTCondor");
      open_.push_back({line});
      return add({Verb::If, line, {}, statement.value});
    }
    if (open_.empty()) return misnested(line, cat("this '", word, "' has no 'if'", elseIfHint()));
    if (statement.kind == LineKind::Endif) {
      open_.pop_back();
      return add({Verb::Endif, line});
    }
    if (open_.back().sawElse)
      return misnested(line, cat("this '", word, "' comes after the 'else' of its 'if'", elseIfHint()));
    open_.back().sawElse = statement.kind == LineKind::Else;
    sawElseIf_ |= open_.back().sawElse && startsWithIgnoreCase(statement.value.str(), "if ");
    add({open_.back().sawElse ? Verb::Else : Verb::Elif, line, {}, statement.value});
  }

  CondorVersion version_;
  Transform& transform_;
  std::vector<UnclosedIf> open_;
  std::optional<TransformStatement> block_;
  std::string blockTag_;
  bool hasHiddenLines_ = false;
  bool sawElseIf_ = false;
};

}  // namespace

void readStatements(const TracedText& body, CondorVersion version, Transform& transform) {
  BodyReader(version, transform).read(body);
}

Transform readTransform(const pool::Daemon& daemon, const std::string& knob, std::string name,
                        const TracedText& defaults) {
  Transform transform{std::move(name), &daemon.knob(knob)};
  const config::Expansion raw = daemon.config().raw(knob);
  transform.isOldForm = trimLeft(raw.text.str()).starts_with('[');
  // The old form alone has its macros expanded as it is loaded.
  transform.grounds = transform.isOldForm ? transform.knob->grounds() : raw.grounds;
  if (transform.isOldForm) {
    readOldForm(transform.knob->expansion().text, defaults, daemon.version(), transform);
  } else {
    readStatements(raw.text, daemon.version(), transform);
  }
  return transform;
}

std::string_view keywordOf(Verb verb) {
  const TransformKeyword* const keyword = firstWith(kTransformKeywords, &TransformKeyword::verb, verb);
  return keyword != nullptr && verb != Verb::Ignored ? keyword->word : "";
}

std::vector<std::string> transformKeywords() {
  return mapEach(kTransformKeywords,
                 [](const TransformKeyword& keyword) { return std::string(keyword.word); });
}

bool isAttributeName(std::string_view name) {
  return !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isWordCharacter);
}

std::vector<std::string> listedNames(const pool::Knob& list) {
  return allThat(list.list(), [](const std::string& name) { return !equalsIgnoreCase(name, "NAMES"); });
}

}  // namespace condor_policy::schedd
