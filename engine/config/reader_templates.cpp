#include <algorithm>
#include <map>
#include <set>

#include "engine/config/config_limits.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/reader.h"
#include "engine/config/use_line.h"
#include "engine/facts/later_releases.h"

namespace condor_policy::config {
namespace {

std::string whyUnknownCategory(const std::string& category, CondorVersion version) {
  std::vector<std::string> categories;
  for (const facts::Template& each : facts::allTemplates(version)) {
    if (equalsIgnoreCase(each.category, category)) return "";
    if (categories.empty() || categories.back() != each.category) categories.emplace_back(each.category);
  }
  if (category.empty()) return "'use' needs a category before the colon, as in 'use ROLE : Execute'";
  const std::string hint = didYouMean(category, categories);
  return cat("'", category, "' is not a category of template",
             hint.empty() ? cat("; there are ", listInWords(categories)) : hint);
}

std::string whyUnknownTemplate(const std::string& category, const std::string& name, CondorVersion version) {
  if (name.starts_with('#'))
    return "'#' starts a comment only at the start of a line; here it is read as a template";
  if (hasText(name, "$")) return "macros are not expanded in the name of a template";
  const std::string missing =
      cat("HTCondor ", version.text(), " has no template ", toUpper(category), ":", name);
  if (const auto since = facts::laterReleaseWithTemplate(category, name, version))
    return cat(missing, "; it came in ", since->text());
  std::vector<std::string> names;
  for (const facts::Template& each : facts::allTemplates(version)) {
    if (equalsIgnoreCase(each.name, name)) return cat(missing, "; it is in the category ", each.category);
    if (equalsIgnoreCase(each.category, category)) names.emplace_back(each.name);
  }
  return missing + didYouMean(name, names);
}

// The knob that applies a template by itself.
struct Trigger {
  std::string knob;
  facts::Template known;
  bool hasDefault;
};

// In order of name. Every reading of every host goes through them, so they are listed once.
const std::vector<Trigger>& triggersIn(CondorVersion version) {
  thread_local std::map<CondorVersion, std::vector<Trigger>> byVersion;
  const auto [entry, isNew] = byVersion.try_emplace(version);
  std::vector<Trigger>& triggers = entry->second;
  if (!isNew) return triggers;
  for (const facts::Template& each : facts::allTemplates(version)) {
    const std::string knob = cat("AUTO_USE_", each.category, '_', each.name);
    triggers.push_back({knob, each, facts::findDefault(knob, version).has_value()});
  }
  std::ranges::sort(triggers, LessIgnoreCase(), &Trigger::knob);
  return triggers;
}

}  // namespace

void Reader::readUse(Statement& statement, const Frame& frame) {
  const CondorVersion version = dialect_.version;
  const TracedText category = expand(statement.words, statement);
  statement.name = category.str();
  statement.templates = parseTemplateList(statement.value);
  const auto leaveUnknown = [&](const Span& span, std::string why = "we cannot tell which template it uses") {
    addUnread({.reason = UnreadReason::UnknownName,
               .name = std::string(statement.span.text()),
               .why = std::move(why),
               .span = span,
               .statement = &statement});
  };
  if (category.hasHole()) return leaveUnknown(statement.span);
  const auto reportUnknown = [&](const std::string& message, const Span& span) {
    // A newer release may have any template that has a name.
    if (version.isNewerThanFacts() && isLegalName(textBefore(span.text(), "(")))
      return leaveUnknown(span, cat("we do not know this template, but ", newerRelease(version).clause));
    report({.kind = SyntaxErrorKind::UnknownTemplate,
            .message = message,
            .span = span,
            .statement = &statement});
  };
  const bool firstIsKnown = !statement.templates.empty() &&
                            facts::findTemplate(statement.name, statement.templates.front().name, version);
  if (const std::string why = firstIsKnown ? "" : whyUnknownCategory(statement.name, version); !why.empty()) {
    return reportUnknown(why, category.empty() ? statement.span : statement.words.span());
  }
  for (const TemplateUse& use : statement.templates) {
    if (!dialect_.templateArguments && !use.arguments.empty())
      return reportUnknown("templates take arguments only from HTCondor 8.5.6", use.span);
    if (const auto known = facts::findTemplate(statement.name, use.name, version)) {
      applyTemplate(*known, use, &statement, statement.branch, frame.depth + 1);
    } else if (statement.value.hasHole() && hasText(use.name, kHoleText)) {
      leaveUnknown(use.span);
    } else {
      // The words after it may be a remark, so one error is enough.
      return reportUnknown(whyUnknownTemplate(statement.name, use.name, version), use.span);
    }
  }
}

void Reader::applyTemplate(const facts::Template& known, const TemplateUse& use, const Statement* by,
                           const Branch* branch, int depth) {
  if (stopped_) return;
  const std::string name = cat(known.category, ':', known.name);
  const std::optional<TracedText> body = applyArguments(known.body, use);
  if (!body || depth > kMaxIncludeDepth) {
    report({.kind = SyntaxErrorKind::BadTemplateUse,
            .message = body ? cat("use ", name, " is nested too deep")
                            : cat("the arguments of ", name, " refer to themselves"),
            .span = use.span,
            .statement = by});
    return;
  }
  Frame frame{.branches = {record_.branches, branch},
              .depth = depth,
              .templateOrigin = Statement{.span = use.span, .templateName = name, .use = by}};
  for (const TracedText& line : body->split("\n")) readLine({.text = line}, frame);
  finishFrame(frame);
}

void Reader::applyAutomaticTemplates() {
  if (!dialect_.autoUse) return;
  const CondorVersion version = dialect_.version;
  // A trigger that one of these templates sets comes too late.
  std::set<std::string_view> written;
  for (const Trigger& trigger : triggersIn(version)) {
    if (!record_.table.history(trigger.knob).empty()) written.insert(trigger.knob);
  }
  for (const auto& [name, known, hasDefault] : triggersIn(version)) {
    if (!hasDefault && !written.contains(name)) continue;

    const Expansion trigger = knob(name);
    // HTCondor only warns about a trigger that is not a condition.
    const Result<Taken, std::string> verdict = test(trigger.text, true, nullptr);
    if (trigger.text.empty() || !verdict || *verdict == Taken::No) continue;
    const Statement* by = trigger.setting.statement;
    const Span span = by != nullptr ? by->span : Span();
    BranchStack branches(record_.branches, nullptr);
    if (*verdict == Taken::Unknown) branches.open({.span = span, .taken = Taken::Unknown});
    applyTemplate(known, {.span = span}, by, branches.current(), 1);
  }
}

}  // namespace condor_policy::config
