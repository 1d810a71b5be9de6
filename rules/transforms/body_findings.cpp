#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {

void addFinding(lint::RuleContext& context, const TransformBody& body, lint::Finding finding) {
  if (!finding.primary) finding.primary = body.transform().knob->nameSpan();
  finding.knob = body.transform().knob->name();
  if (body.isUnlisted) {
    finding.message = cat("once ", body.transform().name, " is listed, ", finding.message);
    if (finding.severity != Severity::Note) finding.severity = Severity::Warning;
  }
  context.add(std::move(finding));
}

bool assignsRequirements(const schedd::Transform& transform) {
  return std::ranges::any_of(transform.statements, [](const schedd::TransformStatement& one) {
    return one.verb == schedd::Verb::Assign && equalsIgnoreCase(one.name.str(), "Requirements");
  });
}

std::string statementInWords(const schedd::TransformStatement& statement) {
  if (statement.verb == schedd::Verb::Assign) return cat("the macro ", statement.name.display());
  const std::string_view keyword = schedd::keywordOf(statement.verb);
  if (keyword.empty()) return statement.verb == schedd::Verb::Error ? "this 'error'" : "this 'if'";
  return statement.isPattern ? cat(keyword, " /", statement.name.display(), '/')
                             : cat(keyword, ' ', statement.name.display());
}

std::optional<classad::Range> malformedMacroIn(const schedd::TransformStep& step) {
  const config::TracedText& value = step.value.text;
  const std::string_view text = value.str();
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    // $$(X) is for the match, and what $(DOLLAR) or a job gives is not as it was written.
    const bool isWritten = value.segmentAt(at)->verbatim && (at == 0 || text[at - 1] != '$');
    const std::string_view rest = text.substr(at + 1);
    const bool opensMacro = rest.starts_with('(') && rest.size() > 1 && (isLetter(rest[1]) || rest[1] == ' ');
    if (isWritten && (opensMacro || startsWithIgnoreCase(rest, "MY.") || startsWithIgnoreCase(rest, "{MY.")))
      return classad::Range{at, std::min(text.find_first_of(")}\"", at), text.size() - 1) + 1};
  }
  return std::nullopt;
}

const config::Reference* undefinedMacroIn(const schedd::TransformStep& step) {
  for (const config::Reference* reference : step.value.undefinedMacros()) {
    if (!startsWithIgnoreCase(reference->name, "MY.")) return reference;
  }
  return nullptr;
}

}  // namespace condor_policy::rules
