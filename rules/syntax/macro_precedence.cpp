#include "engine/classad/walk.h"
#include "rules/knobs/live_values.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Op;
using classad::Range;

// An operator outside a macro's text that takes only a part of that text for its operand.
struct Capture {
  Expr outer;
  bool isOnTheLeft = false;
};

// The operands of an expression's operators, by the end at which they touch the operator.
class OperandIndex {
 public:
  explicit OperandIndex(const Expr& root) {
    classad::forEachNode(root, [this](const Expr& node) {
      const bool isInfix = node.kind() == classad::Kind::Conditional ||
                           (node.kind() == classad::Kind::Binary && node.op() != Op::Subscript);
      if (isInfix) byEnd_[node.child(0).range().end] = node;
      if (isInfix || node.kind() == classad::Kind::Unary)
        byBegin_[node.children().back().range().begin] = node;
    });
  }

  std::vector<Capture> capturesOf(Range text) const {
    std::vector<Capture> captures;
    if (const auto left = byBegin_.find(text.begin);
        left != byBegin_.end() && left->second.children().back().range().end < text.end) {
      captures.push_back({left->second, true});
    }
    if (const auto right = byEnd_.find(text.end);
        right != byEnd_.end() && right->second.child(0).range().begin > text.begin)
      captures.push_back({right->second, false});
    return captures;
  }

 private:
  std::map<std::size_t, Expr> byBegin_;
  std::map<std::size_t, Expr> byEnd_;
};

// Whether parentheses around the macro's text, whose loosest operator is `inner`, would change nothing.
bool regroupsHarmlessly(const Capture& capture, Op inner) {
  const Op outer = capture.outer.op();
  if (outer == Op::Add) return inner == Op::Add || inner == Op::Subtract;
  if (outer == Op::Multiply || outer == Op::Negate) return inner == Op::Multiply || inner == Op::Divide;
  return outer == Op::Plus ||
         (outer == inner && (outer == Op::And || outer == Op::Or || outer == Op::BitAnd ||
                             outer == Op::BitOr || outer == Op::Elvis));
}

// `False || x`, as a knob with that default has once it is extended, is as good as `x` in a condition.
bool onlyAddsFalse(const Capture& capture, const Expr& inner) {
  const Op outer = capture.outer.op();
  if (capture.isOnTheLeft || inner.op() != Op::Or || (outer != Op::And && !classad::isComparison(outer)))
    return false;
  const Expr& first = classad::stripParentheses(inner.child(0));
  return first.kind() == classad::Kind::Literal && first.literal().toBool() == false &&
         inner.child(1).precedence() >= capture.outer.precedence();
}

std::string_view operatorOf(const Expr& node) {
  return node.kind() == classad::Kind::Conditional ? "? :" : classad::spelling(node.op());
}

// The macro's text and its neighbour, with the grouping that HTCondor gives them made plain.
std::string showGrouping(std::string_view text, Range macro, Range group) {
  constexpr std::size_t kContext = 40;
  const auto shorten = [](std::string_view part) {
    const std::vector<std::string_view> words = splitAny(part, " \t\r\n");
    std::string line = join(words, " ");
    constexpr std::size_t kWordsKept = 4;
    if (line.size() <= 2 * kContext || words.size() <= 2 * kWordsKept) return line;
    return cat(join(std::span(words).first(kWordsKept), " "), " ... ",
               join(std::span(words).last(kWordsKept), " "));
  };
  const std::string before = shorten(Range{std::min(macro.begin, group.begin), group.begin}.of(text));
  const std::string after = shorten(Range{group.end, std::max(macro.end, group.end)}.of(text));
  return std::string(trim(cat(before, " (", shorten(group.of(text)), ") ", after)));
}

lint::Fix putInParentheses(const Span& span, std::string_view what) {
  return {cat("put ", what, " in parentheses"),
          {{{span.file, span.begin, span.begin}, "("}, {{span.file, span.end, span.end}, ")"}}};
}

lint::Finding describeCapture(const pool::Knob& knob, const config::Reference& use, const Capture& capture,
                              const Expr& inner, Range macro) {
  const config::Statement* const definition = use.setting.statement;
  const bool blamesDefinition = isByAdministrator(definition) && use.kind != config::ReferenceKind::Self;
  const Span span = blamesDefinition ? definition->value.trimmed().span() : use.span;
  lint::Finding finding{
      .message = cat(knob.name(), " is not grouped as it reads: '", operatorOf(capture.outer),
                     "' applies only to the ", capture.isOnTheLeft ? "first" : "last", " part of $(",
                     use.name, "), whose '", operatorOf(inner), "' is not in parentheses"),
      .primary = span,
      .evidence = {"HTCondor reads " +
                   showGrouping(knob.expansion().text.str(), macro, capture.outer.range())},
      .fix = putInParentheses(span, blamesDefinition ? "the definition" : use.span.text()),
      .restsOn = {&knob}};
  if (use.statement != nullptr && use.span == use.statement->opSpan)
    finding.fix = lint::Fix::advice(cat("write ", use.name, " = ($(", use.name, ")) ... instead"));
  if (blamesDefinition && use.span) finding.related.push_back({use.span, "it is pasted in here"});
  if (!blamesDefinition && definition != nullptr)
    finding.related.push_back({definition->valueSpan, "its text comes from here"});
  return finding;
}

class PrecedenceCheck {
 public:
  PrecedenceCheck(lint::RuleContext& context, CondorVersion version) : context_(context), version_(version) {}

  void check(const pool::Knob& knob) {
    const config::Expansion& expansion = knob.expansion();
    if (expansion.references.empty() || !knob.isSet() || knob.parseError() != nullptr) return;
    const OperandIndex operands(knob.expr());
    const std::string_view text = expansion.text.str();
    // From the innermost, which holds the operator, to those that only pass its text on.
    std::set<std::pair<std::size_t, std::size_t>> seen;
    for (auto use = expansion.references.rbegin(); use != expansion.references.rend(); ++use) {
      const bool isPasted =
          use->kind == config::ReferenceKind::Macro || use->kind == config::ReferenceKind::Self;
      const bool isSitesDoing =
          isByAdministrator(use->statement) || (isByAdministrator(use->setting.statement) && use->span);
      if (!isPasted || use->insideFunction || !isSitesDoing) continue;
      const std::string_view pasted = trim(use->range.of(text));
      if (pasted.empty()) continue;
      const Range macro = lint::rangeOf(pasted, text);
      if (seen.emplace(macro.begin, macro.end).second)
        checkUse(knob, *use, macro, operands.capturesOf(macro));
    }
  }

 private:
  // A value that extends itself thousands of times would otherwise be parsed as often.
  static constexpr std::size_t kMostBytesParsed = std::size_t{4} << 20U;

  void checkUse(const pool::Knob& knob, const config::Reference& use, Range macro,
                const std::vector<Capture>& captures) {
    if (captures.empty() || parsed_ > kMostBytesParsed) return;
    parsed_ += macro.end - macro.begin;
    const auto inner = classad::parse(macro.of(knob.expansion().text.str()), {.version = version_});
    if (!inner || (inner->kind() != classad::Kind::Binary && inner->kind() != classad::Kind::Conditional))
      return;
    for (const Capture& capture : captures) {
      if (regroupsHarmlessly(capture, inner->op()) || onlyAddsFalse(capture, *inner)) continue;
      lint::Finding finding = describeCapture(knob, use, capture, *inner, macro);
      if (reported_.emplace(finding.primary.file, finding.primary.begin).second)
        context_.add(std::move(finding));
    }
  }

  lint::RuleContext& context_;
  CondorVersion version_;
  std::size_t parsed_ = 0;
  std::set<std::pair<const SourceFile*, std::size_t>> reported_;
};

// `START +&&= a || b` reads as if the new text were in parentheses.
void checkAppendedText(lint::RuleContext& context, const pool::Host& host) {
  for (const config::Statement& statement : host.config().statements()) {
    if (statement.op != "+&&=" || !statement.assigns() || statement.selfReferences.front().hasDefault)
      continue;
    const auto added = classad::parse(statement.value.str(), {.version = host.version()});
    if (!added || (added->op() != Op::Or && added->kind() != classad::Kind::Conditional)) continue;
    const Span span = statement.value.trimmed().span();
    context.add({.message = cat(statement.name,
                                " is not grouped as it reads: '+&&=' applies only to the first part of "
                                "this text, whose '",
                                operatorOf(*added), "' is not in parentheses"),
                 .primary = span,
                 .fix = putInParentheses(span, "it")});
  }
}

void checkMacroPrecedence(lint::RuleContext& context, const pool::Host& host) {
  checkAppendedText(context, host);
  PrecedenceCheck check(context, host.version());
  for (const LiveValue& value : context.shared<LiveValues>(host).all) {
    if (value.isParsed()) check.check(*value.knob);
  }
}

}  // namespace

extern const lint::Rule kMacroPrecedence{
    .name = "macro-precedence",
    .group = &lint::kSyntax,
    .summary = "A macro whose text is torn apart by the operator beside its use.",
    .why = R"(A macro is pasted in as text, with no parentheses. After `START = a || b`, `START = $(START)
&& x` guards only `b`; with `HOURS = 48 + 2`, `$(HOURS) * 3600` is 7248.)",
    .exceptions = R"(It is silent where the regrouping changes nothing, as for `&&` within `&&` or a
product within a product.)",
    .bad = R"(IsStaff = Owner == "alice" || Owner == "bob"
START = $(IsStaff) && RequestCpus <= 4
)",
    .good = R"(IsStaff = (Owner == "alice" || Owner == "bob")
START = $(IsStaff) && RequestCpus <= 4
)",
    .upstream = "condor_utils/config.cpp, `expand_macro`",
    .checkHost = checkMacroPrecedence,
};

}  // namespace condor_policy::rules
