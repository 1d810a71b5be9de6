#include "lint/report/rule_pages.h"

#include <algorithm>

namespace condor_policy::lint {
namespace {

Rules rulesOfGroup(const Rules& rules, const RuleGroup* group) {
  return allThat(rules, [group](const Rule* rule) { return rule->group == group; });
}

std::string paragraphs(std::string_view text) {
  const std::string joined = withLinesJoined(text);
  return join(mapEach(splitAny(joined, "\n"), [](std::string_view paragraph) { return wrap(paragraph); }),
              "\n");
}

std::string indented(std::string_view example) {
  std::string text;
  for (const std::string_view line : split(trimRight(example), '\n'))
    text += cat(line.empty() ? "" : "    ", hasText(line, "\r") ? printable(line) : std::string(line), "\n");
  return text;
}

// Outside `code`, what Markdown would take for mark-up.
std::string escapedForMarkdown(std::string_view text) {
  std::string result;
  bool inCode = false;
  for (const char c : text) {
    inCode = inCode != (c == '`');
    if (!inCode && std::string_view("*<$\\").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string standing(const Rule& rule) {
  std::string text(severityName(rule.severity));
  if (rule.since) text += ", from HTCondor " + rule.since->text();
  if (rule.until) text += ", before HTCondor " + rule.until->text();
  return text;
}

std::string pageBody(const Rule& rule, std::string (*prose)(std::string_view)) {
  std::string text = cat(prose(rule.summary), "\n", prose(rule.why), "\nReported:\n\n", indented(rule.bad),
                         "\nNot reported:\n\n", indented(rule.good));
  if (!rule.exceptions.empty()) text += "\n" + prose(cat("Exceptions: ", rule.exceptions));
  if (!rule.upstream.empty()) text += "\n" + prose(cat("In HTCondor's source: ", rule.upstream));
  return text;
}

}  // namespace

std::string withLinesJoined(std::string_view prose) {
  std::vector<std::string> joined;
  while (!prose.empty()) {
    const std::string_view paragraph = prose.substr(0, prose.find("\n\n"));
    joined.push_back(join(splitAny(paragraph, "\n"), " "));
    prose = trimLeft(prose.substr(paragraph.size()));
  }
  return join(joined, "\n\n");
}

std::string renderRuleList(const Rules& rules, Palette palette) {
  std::size_t width = 0;
  for (const Rule* rule : rules) width = std::max(width, rule->name.size());
  std::vector<std::string> sections;
  for (const RuleGroup* group : kGroups) {
    std::string lines;
    for (const Rule* rule : rulesOfGroup(rules, group)) {
      std::string lead = cat("  ", rule->name, std::string(width + 2 - rule->name.size(), ' '),
                             severityName(rule->severity));
      lead.resize(width + std::string_view("    warning  ").size(), ' ');
      lines += wrap(withLinesJoined(rule->summary), lead, 120);
    }
    if (!lines.empty())
      sections.push_back(cat(palette(Colour::Bold, group->title), " (", group->name, ")\n", lines));
  }
  return join(sections, "\n");
}

std::string renderRulePage(const Rule& rule, Palette palette) {
  return cat(palette(Colour::Bold, rule.name), " (", standing(rule), "; group ", rule.group->name, ")\n\n",
             pageBody(rule, paragraphs));
}

std::string renderRulesAsMarkdown(const Rules& rules) {
  const auto prose = [](std::string_view text) { return paragraphs(escapedForMarkdown(text)); };
  std::string text = "<!-- Made from the rules by tools/rule-docs. -->\n";
  for (const RuleGroup* group : kGroups) {
    const Rules members = rulesOfGroup(rules, group);
    if (!members.empty()) text += cat("\n# ", group->title, "\n\nThe group `", group->name, "`.\n");
    for (const Rule* rule : members)
      text += cat("\n## ", rule->name, "\n\n*", standing(*rule), "*\n\n", pageBody(*rule, prose));
  }
  return text;
}

Json toJson(const Rule& rule) {
  const auto versionJson = [](const std::optional<CondorVersion>& version) {
    return version ? Json(version->text()) : Json();
  };
  return Json::object({{"id", rule.name},
                       {"group", rule.group->name},
                       {"severity", severityName(rule.severity)},
                       {"summary", withLinesJoined(rule.summary)},
                       {"why", withLinesJoined(rule.why)},
                       {"exceptions", withLinesJoined(rule.exceptions)},
                       {"bad", rule.bad},
                       {"good", rule.good},
                       {"upstream", rule.upstream},
                       {"since", versionJson(rule.since)},
                       {"until", versionJson(rule.until)}});
}

}  // namespace condor_policy::lint
