#include "engine/config/reader.h"

#include <utility>

#include "engine/config/causes.h"
#include "engine/config/config_limits.h"
#include "engine/config/detected.h"
#include "engine/config/expander.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/self_references.h"
#include "engine/config/use_line.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

// A statement whose name has a hole, or a hole that stands for whole lines.
UnreadFile unknownStatement(const Statement& statement, const TracedText& name, const TracedText& line) {
  UnreadFile file{
      .reason =
          line.firstHole() == Hole::SiteTemplate ? UnreadReason::SiteTemplate : UnreadReason::UnknownName,
      .name = std::string(statement.op.empty() ? statement.span.text() : statement.nameSpan.text()),
      .why = "we cannot tell what it sets",
      .span = statement.span,
      .statement = &statement};
  const std::vector<Range> holes = name.holes();
  if (!holes.empty() && !statement.op.empty()) {
    file.names = {cat(name.str().substr(0, holes.front().begin), "*", name.str().substr(holes.back().end))};
  }
  return file;
}

}  // namespace

Reader::Reader(const LoadOptions& options, Sources& sources, Record& record, NameSet expandedDefaults)
    : options_(options),
      sources_(sources),
      record_(record),
      dialect_(record.table.viewer().version),
      locator_(sources.fileSystem(), options.roots),
      expandedDefaults_(std::move(expandedDefaults)) {}

void Reader::readLines(const RenderedText& text, Frame& frame) {
  LineReader lines(text.text);
  auto tag = text.tags.begin();
  while (!stopped_) {
    std::optional<LogicalLine> line = lines.next(frame.oldComments);
    currentLine_ = lines.newlines();
    for (; tag != text.tags.end() && (!line || tag->offset <= line->offset); ++tag)
      readControlTag(*tag, frame);
    if (!line) break;
    readComments(*line, frame);
    readLine(*std::move(line), frame);
  }
  finishFrame(frame);
}

void Reader::readComments(const LogicalLine& line, Frame& frame) {
  for (const PhysicalLine& each : line.lines) {
    if (each.span.text().starts_with('#'))
      record_.comments.push_back({std::string(each.span.text()), each.span});
  }
  const std::string& text = line.text.str();
  if (equalsIgnoreCase(text, "#opt:oldcomment")) frame.oldComments = true;
  if (equalsIgnoreCase(text, "#opt:newcomment")) frame.oldComments = dialect_.oldComments;
  if (equalsIgnoreCase(text, "#opt:strict")) frame.strict = true;
}

void Reader::readLine(LogicalLine line, Frame& frame) {
  if (trim(line.text.str()).empty()) return;
  if (isSpace(line.text.str().front())) {
    line.text = line.text.trimmed();
    report({.kind = SyntaxErrorKind::IllegalName,
            .message = "HTCondor cannot read an indented last line unless it ends in a newline",
            .span = line.text.span()});
  }
  if (stopped_ || line.text.str().starts_with('#') || continueBlock(line, frame)) return;

  const ParsedLine parsed = parseLine(
      line.text, {frame.branches.depth() > 0, dialect_.blocks, dialect_.messages, dialect_.appends});
  if (frame.format == ReadFile::Format::Dump && isRepeatedDefault(parsed)) return;
  Statement& statement = add(parsed.statement, line, frame);
  if (isControl(statement)) {
    readControl(statement, frame);
  } else if (statement.taken != Taken::No) {
    carryOut(statement, parsed, line, frame);
  } else if (statement.kind == StatementKind::Use) {
    statement.name = statement.words.str();
    statement.templates = parseTemplateList(statement.value);
  } else if (statement.kind == StatementKind::Assignment) {
    statement.name = parsed.name.str();
  }
  // After `NAME@=tag` has been reported, the lines of its block need not be.
  const bool lacksSpace =
      statement.op == "=" && parsed.name.str().ends_with('@') && statement.branch == nullptr;
  if (statement.op == "@=" || lacksSpace) frame.block = OpenBlock{&statement, statement.value.str()};
  frame.previous = &statement;
}

// A dump lists every default and detected value, none of which the administrator wrote.
bool Reader::isRepeatedDefault(const ParsedLine& parsed) {
  const std::string& name = parsed.name.str();
  const std::string& value = parsed.statement.value.str();
  if (parsed.statement.op != "=") return false;
  if (isDetectedName(name)) {
    defineDetected(name, value, record_);
    return true;
  }
  const std::optional<facts::Default> entry = facts::findDefault(name, dialect_.version);
  return entry && (trim(entry->value) == value || expandedDefaults_.contains(name)) &&
         record_.table.history(name).empty();
}

Statement& Reader::add(Statement statement, const LogicalLine& line, Frame& frame) {
  statement.position = record_.statements.size();
  statement.branch = frame.branches.current();
  statement.taken = takenIn(statement.branch);
  statement.lines = line.lines;
  for (const PhysicalLine& each : line.lines) {
    if (each.span.begin < each.span.end) statement.span = cover(statement.span, each.span);
  }
  if (frame.templateOrigin) {
    statement.provider = Provider::Template;
    statement.span = frame.templateOrigin->span;
    statement.templateName = frame.templateOrigin->templateName;
    statement.use = frame.templateOrigin->use;
  }
  if (statement.position == kMaxStatements) stopAtLimit(cat(kMaxStatements, " statements"), statement.span);
  return record_.statements.emplace_back(std::move(statement));
}

void Reader::carryOut(Statement& statement, const ParsedLine& parsed, const LogicalLine& line, Frame& frame) {
  switch (statement.kind) {
    case StatementKind::Assignment: readAssignment(statement, parsed, line, frame); break;
    case StatementKind::Use: readUse(statement, frame); break;
    case StatementKind::Include: readInclude(statement, frame); break;
    case StatementKind::Error:
      // Under an unknown condition it may never be reached.
      if (statement.taken == Taken::Yes) {
        const std::string who =
            frame.templateOrigin ? cat("use ", statement.templateName) : "an 'error' statement";
        report({.kind = SyntaxErrorKind::ErrorStatement,
                .message = cat(who, " stops HTCondor: ", expand(statement.value, statement).display()),
                .span = statement.span,
                .statement = &statement});
      }
      break;
    case StatementKind::Invalid:
      if (line.text.hasHole()) {
        addUnread(unknownStatement(statement, parsed.name, line.text));
      } else {
        refuse(statement, explainBadLine(line.text, parsed, {}, frame.previous));
      }
      break;
    default: break;
  }
}

void Reader::readAssignment(Statement& statement, const ParsedLine& parsed, const LogicalLine& line,
                            Frame& frame) {
  const TracedText name = frame.templateOrigin ? parsed.name : expand(parsed.name, statement);
  statement.name = name.str();
  // A hole before the operator may hold the real operator, or whole lines.
  if (name.hasHole() || (statement.words.hasHole() && !isLegalName(name.str()))) {
    statement.nameUnknown = true;
    addUnread(unknownStatement(statement, name, line.text));
  } else if (!isLegalName(name.str())) {
    refuse(statement, explainBadLine(line.text, parsed, name.str(), frame.previous));
  } else if (statement.op == ":" && frame.strict && !equalsIgnoreCase(name.str(), "RunBenchmarks")) {
    refuse(statement, {.kind = SyntaxErrorKind::ObsoleteColon,
                       .message = "after #opt:strict, a setting needs '=' and not ':'",
                       .span = statement.opSpan});
  } else if (statement.op != "@=") {
    applyAssignment(statement, record_.table);
  }
}

// Returns whether the line belongs to an `@=` block.
bool Reader::continueBlock(const LogicalLine& line, Frame& frame) {
  if (!frame.block) return false;
  OpenBlock& block = *frame.block;
  Statement& statement = *block.statement;
  // In a branch that is not taken HTCondor does not see blocks, so it obeys an `else` inside one.
  const bool isUnseen = takenIn(statement.branch) == Taken::No;
  if (isUnseen && isControl(parseLine(line.text, {.insideIf = frame.branches.depth() > 0}).statement)) {
    closeBlock(frame);
    return false;
  }
  if (!frame.templateOrigin) statement.span = cover(statement.span, line.text.span());
  if (line.text.str() == cat('@', block.tag)) {
    closeBlock(frame);
    return true;
  }
  addAll(statement.lines, line.lines);
  if (block.hiddenDepth == 0) block.addLine(line.text);
  return true;
}

void Reader::OpenBlock::addLine(const TracedText& line) {
  if (!body.empty()) {
    Segment lineEnd{.span = body.spanOf({body.size() - 1, body.size()}), .provider = statement->provider};
    body.append("\n", lineEnd);
  }
  body.append(line);
}

void Reader::closeBlock(Frame& frame) {
  if (!frame.block) return;
  Statement& statement = *frame.block->statement;
  statement.value = std::move(frame.block->body);
  if (!statement.value.empty()) statement.valueSpan = statement.value.span();
  if (statement.assigns()) applyAssignment(statement, record_.table);
  frame.block.reset();
}

void Reader::finishFrame(Frame& frame) {
  if (frame.block && frame.block->statement->taken != Taken::No) {
    Statement& statement = *frame.block->statement;
    refuse(statement,
           {.kind = SyntaxErrorKind::UnclosedBlock,
            .message = cat("this block never ends: no later line is exactly '@", frame.block->tag, "'"),
            .span = cover(statement.opSpan, statement.valueSpan)});
    // Any `endif` went into the block.
    frame.tangled = true;
  }
  closeBlock(frame);
  for (; frame.branches.depth() > 0; frame.branches.close()) {
    const Branch& arm = *frame.branches.current()->firstArm;
    if (arm.opener == nullptr || frame.tangled) continue;
    report({.kind = SyntaxErrorKind::UnclosedIf,
            .message = "this 'if' has no 'endif' before the end of its file",
            .span = arm.span,
            .statement = arm.opener});
  }
}

void Reader::applyOverride(const TracedText& name, const TracedText& value, const Span& span) {
  Statement& statement = record_.statements.emplace_back();
  statement.kind = StatementKind::Assignment;
  statement.provider = Provider::Override;
  statement.position = record_.statements.size() - 1;
  statement.span = span;
  statement.name = name.str();
  statement.nameSpan = name.span();
  statement.op = "=";
  const std::size_t equals = span.begin + span.text().find('=');
  statement.opSpan = {span.file, equals, equals + 1};
  statement.value = value;
  statement.valueSpan = value.empty() ? Span{span.file, equals + 1, equals + 1} : value.span();
  applyAssignment(statement, record_.table);
}

Expansion Reader::knob(std::string_view name) {
  Expansion value = expandDefinition(record_.table.find(name, nullptr), record_.table, nullptr);
  reportFailures(value, value.setting.statement);
  return value;
}

TracedText Reader::expand(const TracedText& text, const Statement& statement) {
  if (!hasText(text.str(), "$")) return text;
  Expansion expansion = expandMacros(text, record_.table, statement.branch);
  reportFailures(expansion, &statement);
  // Expanding counts as reading, or many lines could each use a value of the greatest size.
  bytesRead_ += expansion.text.size() + expansion.references.size() * sizeof(Reference);
  if (bytesRead_ > kMaxBytesRead) stopAtLimit(cat(kMaxBytesRead / kMebibyte, " MiB of text"), statement.span);
  return std::move(expansion.text);
}

void Reader::reportFailures(const Expansion& expansion, const Statement* statement) {
  if (expansion.failures.empty()) return;
  const ExpansionFailure& failure = expansion.failures.front();
  const bool isLimit = failure.kind == FailureKind::Limit;
  report({.kind = isLimit ? SyntaxErrorKind::Limit : SyntaxErrorKind::Expansion,
          .message = failure.message,
          .span = failure.span || statement == nullptr ? failure.span : statement->span,
          .statement = statement});
  stopped_ |= isLimit;
}

void Reader::report(SyntaxError error) {
  if (stopped_) return;
  blameOddCharacter(error);
  if (error.statement != nullptr && error.statement->provider == Provider::Template &&
      error.kind != SyntaxErrorKind::ErrorStatement) {
    error.kind = SyntaxErrorKind::BadTemplateUse;
    error.message =
        cat("use ", error.statement->templateName, " cannot take these arguments: ", error.message);
    error.span = error.statement->span;
  }
  if (error.statement != nullptr) error.statement = &error.statement->written();
  if (error.reportedFile.empty()) {
    error.reportedFile = currentFile_;
    error.reportedLine = currentLine_;
  }
  record_.errors.push_back(std::move(error));
  stopped_ = options_.mode == Mode::Exact;
}

void Reader::refuse(Statement& statement, SyntaxError error) {
  statement.taken = Taken::No;
  error.statement = &statement;
  report(std::move(error));
}

void Reader::stopAtLimit(const std::string& limit, const Span& span) {
  report({.kind = SyntaxErrorKind::Limit,
          .message = cat("the configuration passes the limit of ", limit),
          .span = span});
  stopped_ = true;
}

void Reader::addUnread(UnreadFile file) {
  file.position = record_.statements.size();
  record_.table.addUnread(std::move(file));
}

}  // namespace condor_policy::config
