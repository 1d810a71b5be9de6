#include "rules/expressions/code_expressions.h"
#include "rules/expressions/site_attributes.h"
#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

// What a command's value must be; empty if a string will do.
std::string_view wantedBy(const ExpressionKnob& where, const SiteAttributes& site) {
  const std::string& command = where.knob->name();
  if (command.starts_with('+')) {
    const std::optional<facts::Attribute>& standard =
        site.standard(command.substr(1), where.daemon->version());
    const facts::AttributeType type =
        standard && standard->isOn(facts::Carrier::Job) ? standard->type : facts::AttributeType::Unknown;
    return type == facts::AttributeType::Integer || type == facts::AttributeType::Real ? "a number"
           : type == facts::AttributeType::Boolean                                     ? "a condition"
                                                                                       : "";
  }
  if (matchesAnyWildcard(command, {"*_reason", "concurrency_limits_expr"})) return "";
  if (matchesAnyWildcard(command, {"requirements", "require_*", "periodic_*", "on_exit_*", "retry_until",
                                   "leave_in_queue", "want_*", "noop_job"}))
    return endsWithIgnoreCase(command, "_subcode") ? "a number" : "a condition";
  const bool isCustom = startsWithIgnoreCase(command, "request_") &&
                        !matchesAnyWildcard(command, {"*_cpus", "*_memory", "*_disk", "*_gpus"});
  return isCustom ? "" : "a number";
}

std::optional<lint::Finding> findWrongQuotes(const ExpressionKnob& where, const classad::Expr& node,
                                             const SiteAttributes& site) {
  const std::string& command = where.knob->name();
  const std::string text = where.textOf(node);
  const bool isWhole = node.identity() == where.knob->expr().identity();
  if (const std::optional<std::string> inner = isWhole ? node.literal().toString() : std::nullopt) {
    const std::string_view wanted = wantedBy(where, site);
    if (wanted.empty()) return std::nullopt;
    return lint::Finding{
        .message = cat(command, " must be ", wanted,
                       ", but its quotes make it a string, and HTCondor takes that without a word"),
        .fix = where.rewrite(node.range(), *inner, "remove the quotes")};
  }
  if (node.kind() != classad::Kind::Attribute || node.scope() != classad::Scope::Bare) return std::nullopt;
  const bool isText = command.starts_with('+') || endsWithIgnoreCase(command, "_reason");
  const bool isUndeclared = isWhole && !site.isDeclared(node.name(), where) &&
                            !site.nearestStandard(node.name(), where.daemon->version());
  // A name with capitals may be an attribute that the pool's slots have.
  if (isUndeclared && !isText && text == toLower(text) && wantedBy(where, site) == "a number") {
    return lint::Finding{
        .message =
            cat(command, " must be a number, but the word ", text, " names an attribute, and is UNDEFINED"),
        .fix = lint::Fix::advice(cat("write the number in digits, or $(", text, ") for a macro"))};
  }
  const bool isBareWord = isUndeclared && isText;
  if (!text.starts_with('\'') && !isBareWord) return std::nullopt;
  const std::string quoted = cat('"', node.name(), '"');
  return lint::Finding{.message = cat(text, " is UNDEFINED in ", command, ": ",
                                      text.starts_with('\'') ? "single quotes name an attribute"
                                                             : "a word without quotes names an attribute"),
                       .fix = where.rewrite(node.range(), quoted)};
}

void checkSubmitQuoting(lint::RuleContext& context, const SourceFile& file) {
  const auto& site = context.shared<SiteAttributes>();
  for (const ExpressionKnob& where : context.shared<CodeExpressions>(file)) {
    for (const classad::Expr& node : ownNodes(where.knob->expr())) {
      if (std::optional<lint::Finding> finding = findWrongQuotes(where, node, site))
        where.report(context, node, *std::move(finding));
    }
  }
  for (const schedd::SubmitLine& line : context.shared<SubmitReading>(file).survey().lines) {
    const std::string& text = line.value.text;
    const bool isQuoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
    if (!isQuoted || !matchesAnyWildcard(line.name.text, {"accounting_group", "accounting_group_user",
                                                          "executable", "input", "output", "error", "log"}))
      continue;
    context.add(
        {.message = cat("the quotes become a part of the name: ", line.name.text,
                        " takes its value as it is written"),
         .primary = line.value.span,
         .fix = lint::Fix::replace(line.value.span, text.substr(1, text.size() - 2), "remove the quotes")});
  }
}

}  // namespace

extern const lint::Rule kSubmitQuoting{
    .name = "submit-quoting",
    .group = &lint::kSubmit,
    .summary =
        R"(Quoting in a submit file that makes a string an attribute, or a number or a condition a string.)",
    .why =
        R"(The value of `+Attr`, of `requirements` and of a request is a ClassAd expression. There a string needs
double quotes: a bare word or one in single quotes names an attribute. Double quotes around a number or a condition
make a string, which condor_submit takes and no slot can match. File and group names take no quotes.)",
    .exceptions =
        R"(A bare word passes if it is an attribute of HTCondor's, of the file's or of the site's.)",
    .bad = R"(# submit: job
executable = run.sh
+Stage = 'merge'
queue
)",
    .good = R"(# submit: job
executable = run.sh
+Stage = "merge"
queue
)",
    .upstream = "condor_utils/submit_utils.cpp, `AssignJobExpr`",
    .checkSubmitFile = checkSubmitQuoting,
};

}  // namespace condor_policy::rules
