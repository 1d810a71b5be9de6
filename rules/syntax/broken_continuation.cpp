#include "engine/config/macro_syntax.h"
#include "rules/knobs/continuation.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// The NAME of a line that reads `NAME = value`, or empty.
std::string_view assignedName(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return {};
  const std::string_view name = trimRight(line.substr(0, equals));
  const std::string_view rest = line.substr(equals);
  const bool compares = rest.starts_with("==") || rest.starts_with("=?=") || rest.starts_with("=!=");
  return !compares && config::isLegalName(name) ? name : std::string_view();
}

bool isUseLine(std::string_view line) {
  const std::vector<std::string_view> words = splitAny(textBefore(line, ":"));
  return hasText(line, ":") && words.size() == 2 && equalsIgnoreCase(words.front(), "use");
}

bool isRealKnob(std::string_view name, const NameUse& use, CondorVersion version) {
  const std::optional<facts::KnobFacts> knob = use.findKnob(name, version);
  return knob && !knob->loose && knob->isRead();
}

// `before` is the value up to this line. Records, environments and slot types have `name=value` parts too.
bool isSwallowedSetting(std::string_view name, std::string_view before, const WrittenStatement& entry,
                        const NameUse& use) {
  const std::string masked = maskStrings(before);
  const auto count = [&masked](char c) { return std::ranges::count(masked, c); };
  if (name.empty() || count('[') > count(']') || count('"') > 0 || trimRight(masked).ends_with(';'))
    return false;
  const std::string_view holder = entry.statement->name;
  if (matchesAnyWildcard(holder, {"*_ENV", "*_ENVIRONMENT", "*_ARGS", "*_ARGUMENTS"})) return false;
  const bool listsResources =
      equalsIgnoreCase(name, "MEMORY") &&
      (startsWithIgnoreCase(holder, "SLOT_TYPE_") || trimRight(masked).ends_with(','));
  if (isRealKnob(name, use, entry.config->version())) return !listsResources;
  return (use.isExpanded(name) || use.isPublished(name)) && !entry.config->lookup(name).defined();
}

void checkSwallowedLines(lint::RuleContext& context, const WrittenStatement& entry, const NameUse& use) {
  const config::Statement& statement = *entry.statement;
  std::string before;
  const config::PhysicalLine* above = nullptr;
  for (const config::PhysicalLine& line : statement.lines) {
    if (line.role != config::PhysicalLine::Role::Text) continue;
    const std::string_view text = line.span.text();
    const std::string_view name = assignedName(text);
    if (above != nullptr && (isUseLine(text) || isSwallowedSetting(name, before, entry, use))) {
      const Span backslash{above->span.file, above->span.end - 1, above->span.end};
      const std::string_view kept = trimRight(above->span.text().substr(0, above->span.text().size() - 1));
      context.add(
          {.message = cat(isUseLine(text) ? "the template is never applied" : cat(name, " is never set"),
                          ": this backslash makes its line part of ", statement.name),
           .primary = backslash,
           .related = {{line.span, "this line is swallowed"}},
           .fix = lint::Fix::replace({backslash.file, above->span.begin + kept.size(), backslash.end}, "",
                                     "remove the backslash")});
      return;
    }
    before +=
        above == nullptr ? text.substr(std::min(statement.opSpan.end - line.span.begin, text.size())) : text;
    if (line.continued && !before.empty()) before.pop_back();
    above = &line;
  }
}

void checkEndingComment(lint::RuleContext& context, const WrittenStatement& entry) {
  const config::PhysicalLine* const comment = endingComment(*entry.statement);
  if (comment == nullptr) return;
  const config::Statement* const next = entry.next();
  const bool stops = next != nullptr && isRefused(next, *entry.config);
  lint::Finding finding{
      .message = cat("this comment ends the value of ", entry.statement->name,
                     ", and its last character stays in the value"),
      .primary = comment->span,
      .fix = lint::Fix::advice("move the comment above the setting, and check where the value should end")};
  if (stops || (next != nullptr && isMisread(*next))) {
    finding.related.push_back({next->span, stops ? "so HTCondor will not start: this line stands alone"
                                                 : cat("so this line stands alone, and sets ", next->name)});
    finding.fix = addBackslash(*entry.statement);
  }
  if (stops) finding.severity = Severity::Error;
  context.add(std::move(finding));
}

void checkLostBackslash(lint::RuleContext& context, const WrittenStatement& entry, const NameUse& use) {
  const config::Statement& statement = *entry.statement;
  if (statement.lines.back().role != config::PhysicalLine::Role::Text || !isUnfinished(statement)) return;
  const config::Statement* const next = entry.next();
  if (next == nullptr || !next->assigns()) return;
  const bool standsByItself = isRealKnob(next->name, use, entry.config->version()) ||
                              use.isExpanded(next->name) || use.isPublished(next->name);
  if (standsByItself && !isMisread(*next)) return;
  const Span& last = statement.lines.back().span;
  context.add({.message = cat(statement.name, " is cut short: this line does not end in a backslash"),
               .primary = {last.file, last.end - 1, last.end},
               .related = {{next->span, cat("so this line stands alone, and sets ", next->name)}},
               .fix = addBackslash(statement)});
}

lint::Finding joinedByTag(std::string_view line, const Span& place, const std::string& holder) {
  const Span above = place.file->lineAt(place.file->lineAt(place.begin).begin - 1);
  return {.message = cat(
              isUseLine(line) ? "the template is never applied" : cat(assignedName(line), " is never set"),
              ": the tag that ends this line swallows the line end, so the next line is part of ", holder),
          .primary = place.file->spanOf(trim(above.text())),
          .related = {{place, "this line is swallowed"}},
          .fix = lint::Fix::advice("keep the line end after the tag, or leave an empty line below it")};
}

// `-%>` drops the line end after it, and so does Jinja's `%}` under Ansible.
void checkJoinedByTag(lint::RuleContext& context, const WrittenStatement& entry, const NameUse& use) {
  const config::Statement& statement = *entry.statement;
  for (const config::Segment& segment : statement.value.segments()) {
    const Span& span = segment.span;
    if (!segment.verbatim || span.file != statement.span.file) continue;
    const Span line = span.file->lineAt(span.begin);
    const std::string_view text = trim(line.text());
    const auto startsThere = [&line](const config::PhysicalLine& one) {
      return one.span.file == line.file && line.begin <= one.span.begin && one.span.begin <= line.end;
    };
    if (line.begin <= statement.opSpan.begin ||
        !trim(Span{span.file, line.begin, span.begin}.text()).empty() ||
        std::ranges::any_of(statement.lines, startsThere)) {
      continue;
    }
    const std::string_view before = std::string_view(statement.value.str()).substr(0, segment.range.begin);
    if (isUseLine(text) || isSwallowedSetting(assignedName(text), before, entry, use))
      return context.add(joinedByTag(text, span.file->spanOf(text), statement.name));
  }
}

void checkBrokenContinuation(lint::RuleContext& context, const pool::Host& host) {
  const auto& use = context.shared<NameUse>();
  for (const auto& entry : context.shared<WrittenStatements>(host).all) {
    const config::Statement& statement = *entry.statement;
    if (!statement.assigns() || statement.op == "@=" || statement.lines.empty()) continue;
    if (statement.lines.size() > 1) checkSwallowedLines(context, entry, use);
    checkJoinedByTag(context, entry, use);
    checkEndingComment(context, entry);
    checkLostBackslash(context, entry, use);
  }
}

}  // namespace

extern const lint::Rule kBrokenContinuation{
    .name = "broken-continuation",
    .group = &lint::kSyntax,
    .summary = "A continued value that takes in a line too many, or ends a line too soon.",
    .why = R"(A backslash too many swallows the next setting, which is then never made. Where one is
missing, the rest of the value is read as a setting of its own: `b == 2` sets a knob `b`. A comment with
no backslash ends a continued value and leaves its last character in it. The garbled value may still
parse, or it may stop the daemon. A template's tag that trims the line end after it joins two lines in the
same way.

An `@=end` block needs no backslashes and may hold comments.)",
    .exceptions =
        "A commented-out line that keeps its backslash is skipped, and a blank line ends a value cleanly.",
    .bad = R"(START = RequestCpus <= 8 \
CLAIM_WORKLIFE = 600
)",
    .good = R"(START = RequestCpus <= 8
CLAIM_WORKLIFE = 600
)",
    .upstream = "condor_utils/config.cpp, `getline_implementation`",
    .supersedes = "syntax-error expression-syntax unquoted-string invalid-value",
    .checkHost = checkBrokenContinuation,
};

}  // namespace condor_policy::rules
