#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"
#include "rules/expressions/expression_types.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;

// HasMatlab and SITE_OK are, while north, North and X86_64 are not.
bool isSpeltLikeAttribute(std::string_view name) {
  const auto isCapital = [](char c) { return toLower(c) != c; };
  if (name != toUpper(name)) return std::any_of(name.begin() + 1, name.end(), isCapital);
  const std::size_t bar = name.find('_');
  return bar != std::string_view::npos && bar + 1 < name.size() && isLetter(name[bar + 1]);
}

class QuoteChecker {
 public:
  QuoteChecker(lint::RuleContext& context, const ExpressionKnob& where)
      : context_(context), where_(where), site_(context.shared<SiteAttributes>()), types_(context, where) {}

  void run() {
    if (const classad::ParseError* error = where_.knob->parseError()) {
      if (!error->holeMayBeCause && isUnquotedText(where_)) reportUnparsed();
      return;
    }
    const Expr& root = where_.knob->expr();
    const bool isText = where_.purpose == Purpose::Reason || where_.purpose == Purpose::Advertised;
    if (isText &&
        isBareText(root, !site_.slotsMayHaveOthers(*where_.daemon) || where_.my != facts::Carrier::Slot)) {
      report(root, where_.purpose == Purpose::Reason ? where_.effectOfNoValue()
                                                     : where_.knob->name() + " is advertised as UNDEFINED");
    }
    const bool isSetByTransform =
        where_.purpose == Purpose::TransformSetting || where_.purpose == Purpose::TransformValue;
    if (isSetByTransform && isSingleQuoted(root)) report(root, where_.knob->name() + " gives UNDEFINED");
    for (const Expr& node : ownNodes(root)) {
      if (!hasItem(std::array{Op::Equal, Op::NotEqual, Op::Is, Op::IsNot}, node.op())) continue;
      checkOperand(node, node.child(1), node.child(0));
      checkOperand(node, node.child(0), node.child(1));
    }
  }

 private:
  bool isSingleQuoted(const Expr& node) const {
    return node.kind() == Kind::Attribute && where_.textOf(node).starts_with('\'');
  }

  // A name that no ad is known to have, and that no other rule explains.
  bool meansNothing(const Expr& word) const {
    const CondorVersion version = where_.daemon->version();
    // What a transform names counts as given to jobs, so there the word itself is no evidence.
    const bool isKnown = where_.isInTransform()
                             ? site_.isDeclared(word.name(), where_) ||
                                   site_.timesWritten(word.name(), where_.daemon->host()) > 1
                             : site_.isKnown(word.name(), version);
    // `x isnt null` works, by luck.
    return word.scope() == classad::Scope::Bare && !word.isAttribute("null") && !word.isAttribute("JOB") &&
           !isKnown && !isMacro(word.name(), *where_.daemon) && !site_.nearestStandard(word.name(), version);
  }

  // north, 'north', uw-madison, node1.example.org.
  bool isBareText(const Expr& node, bool evenIfLikeAttribute) const {
    if (isSingleQuoted(node)) return true;
    if (node.kind() == Kind::Attribute) {
      return meansNothing(node) && (evenIfLikeAttribute || !isSpeltLikeAttribute(node.name()));
    }
    const bool isJoined = node.kind() == Kind::Select || node.op() == Op::Subtract || node.op() == Op::Divide;
    if (!isJoined || where_.textOf(node).find_first_of(" \t(") != std::string::npos) return false;
    const Expr* first = &node;
    while (first->kind() == Kind::Select || first->kind() == Kind::Binary) first = &first->child(0);
    return first->kind() == Kind::Attribute && isBareText(*first, evenIfLikeAttribute);
  }

  // State == Owner
  bool isValueOf(const Expr& attribute, const Expr& word) const {
    if (attribute.kind() != Kind::Attribute || word.kind() != Kind::Attribute ||
        word.scope() != classad::Scope::Bare)
      return false;
    const std::optional<facts::Attribute>& standard =
        site_.standard(attribute.name(), where_.daemon->version());
    return standard && std::ranges::any_of(standard->values, [&word](std::string_view value) {
             return word.isAttribute(value);
           });
  }

  void checkOperand(const Expr& test, const Expr& operand, const Expr& other) {
    const Expr& word = classad::stripParentheses(operand);
    const bool facesString =
        types_.of(other) == Sort::String && classad::stripParentheses(other).kind() != Kind::Literal;
    if (!isSingleQuoted(word) && !(facesString && (isValueOf(other, word) || isBareText(word, false))))
      return;
    const char* const outcome = test.op() == Op::IsNot      ? "excludes"
                                : test.op() == Op::NotEqual ? "admits"
                                                            : "matches";
    report(word, cat("this test in ", where_.knob->name(), ' ', outcome, " nothing"));
  }

  lint::Fix addQuotes(classad::Range range, std::string text) const {
    if (text.size() > 1 && text.starts_with('\'') && text.ends_with('\''))
      text = text.substr(1, text.size() - 2);
    const Span span = where_.knob->spanOf(range);
    const Span value = where_.knob->valueSpan();
    // Quotes go around a macro's use, since its other uses may have their own.
    if (span && !value.contains(span)) return lint::Fix::advice(cat("put double quotes around ", text));
    return where_.rewrite(range, cat('"', text, '"'), "put it in double quotes");
  }

  void report(const Expr& word, const std::string& effect) {
    const std::string text = where_.textOf(word);
    lint::Finding finding = {
        .message = cat(effect, ": ", isSingleQuoted(word) ? "in single quotes, " : "without double quotes, ",
                       text, " is read as an attribute, not as a string"),
        .fix = addQuotes(word.range(), text)};
    const bool isYes = word.isAttribute("yes") || word.isAttribute("on");
    if (where_.purpose == Purpose::Advertised && (isYes || word.isAttribute("no") || word.isAttribute("off")))
      finding.fix = where_.rewrite(word.range(), isYes ? "True" : "False");
    // A macro that holds a bare word is in order; its use without quotes is not.
    for (const config::Reference* macro : where_.knob->expansion().chainAt(word.range().begin)) {
      if (macro->range == word.range() && macro->kind == config::ReferenceKind::Macro)
        finding.primary = macro->span;
    }
    if (!finding.primary) return where_.report(context_, word, std::move(finding));
    where_.report(context_, std::move(finding));
  }

  void reportUnparsed() {
    const pool::Knob& knob = *where_.knob;
    const std::string effect = where_.mustParse                    ? "the startd will not start"
                               : where_.purpose == Purpose::Reason ? where_.effectOfNoValue()
                                                                   : knob.name() + " is left out of the ad";
    const Span value = knob.isWritten() ? knob.valueSpan() : knob.spanOf({0, knob.expansion().text.size()});
    const bool isOneLine = knob.isWritten() && !hasText(value.text(), "\n");
    where_.report(context_, {.message = cat(effect, ": without double quotes, ",
                                            where_.mustParse ? knob.name() : "its text", " does not parse"),
                             .primary = value,
                             .fix = isOneLine ? lint::Fix::replace(value, cat('"', value.text(), '"'),
                                                                   "put it in double quotes")
                                              : lint::Fix::advice("put it in double quotes"),
                             .severity = where_.mustParse ? Severity::Error : Severity::Warning});
  }

  lint::RuleContext& context_;
  const ExpressionKnob& where_;
  const SiteAttributes& site_;
  ExpressionTypes types_;
};

void checkQuotes(lint::RuleContext& context, const ExpressionKnob& where) {
  QuoteChecker(context, where).run();
}

}  // namespace

extern const lint::Rule kUnquotedString{
    .name = "unquoted-string",
    .group = &lint::kExpressions,
    .summary = "Text without double quotes where a string is meant.",
    .why = R"(A bare or single-quoted word is the name of an attribute, and gives UNDEFINED. An advertised
value that does not parse is left out of the ad. A WANT_HOLD_REASON that does not parse stops the startd,
which is an error; the schedd replaces a reason with its stock text.)",
    .exceptions = R"(Numbers, booleans, real expressions and known attributes need no quotes, nor does a
macro that gets them where it is used. A word spelt like an attribute (`ProjectLead`) is taken to be one
in a comparison, and wherever a cron job may publish it.)",
    .bad = R"(use ROLE : Execute
Building = north
STARTD_ATTRS = $(STARTD_ATTRS) Building
)",
    .good = R"(use ROLE : Execute
Building = "north"
STARTD_ATTRS = $(STARTD_ATTRS) Building
)",
    .upstream = "condor_utils/condor_config.cpp, `config_fill_ad`",
    .supersedes = "ordinary-job-refused transform-never-applies undefined-policy-result",
    .checkHost = lint::forEach<CodeExpressions, checkQuotes>,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkQuotes>,
};

}  // namespace condor_policy::rules
