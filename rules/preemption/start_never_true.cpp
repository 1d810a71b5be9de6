#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Op;

// Through attributes that name each other.
constexpr int kMostSwitchDepth = 24;
// Past this many terms the whole of START is shown, as each term that is tried costs a proof.
constexpr std::size_t kMostTermsToNarrow = 24;

// Replaces each condition that the config alone settles, such as `$(AcceptJobs)` or an advertised flag, with
// an attribute that may be anything. A START that is still never true was not switched off on purpose.
class SwitchOpener {
 public:
  explicit SwitchOpener(const prove::SampleSlot& kind) : kind_(kind) {}

  Expr open(const Expr& whole, int depth = 0) {
    const Expr& expr = classad::stripParentheses(whole);
    if (depth > kMostSwitchDepth || isSettled(expr))
      return Expr::attribute(cat("_switch", ++count_), classad::Scope::Target);
    if (expr.kind() == classad::Kind::Attribute && expr.scope() != classad::Scope::Target) {
      const Expr value = kind_.configured().find(expr.key());
      return value ? open(value, depth + 1) : expr;
    }
    const bool isChain = expr.op() == Op::And || expr.op() == Op::Or;
    if (!isChain && expr.op() != Op::Not && expr.kind() != classad::Kind::Conditional &&
        !expr.isCall("ifThenElse")) {
      return expr;
    }
    std::vector<Expr> parts = isChain ? classad::flatten(expr, expr.op())
                                      : std::vector<Expr>(expr.children().begin(), expr.children().end());
    for (Expr& part : parts) part = open(part, depth + 1);
    return isChain ? classad::chain(expr.op(), parts) : expr.withChildren(std::move(parts));
  }

 private:
  bool isSettled(const Expr& expr) const {
    classad::Reads reads;
    const classad::Ad noJob;
    classad::evaluate(expr, kind_.configured(), &noJob,
                      {.version = kind_.startd().version(), .reads = &reads});
    return !reads.clock && std::ranges::all_of(reads.attributes, &classad::AttributeRead::present);
  }

  const prove::SampleSlot& kind_;
  int count_ = 0;
};

solve::Answer canStart(const prove::SampleSlot& kind, const std::vector<Expr>& terms) {
  return solve::canBeTrue(SwitchOpener(kind).open(classad::chain(Op::And, terms)), kind.anySlot());
}

// Terms that cannot hold together, none of which is needless.
std::vector<Expr> narrowConflict(const prove::SampleSlot& kind, std::vector<Expr> terms) {
  for (std::size_t index = 0;
       terms.size() > 1 && terms.size() <= kMostTermsToNarrow && index < terms.size();) {
    std::vector<Expr> fewer = terms;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    if (canStart(kind, fewer).impossible()) {
      terms = std::move(fewer);
    } else {
      ++index;
    }
  }
  return terms;
}

// What the proof took for granted of each attribute in the term: "ClockDay is an integer from 0 to 6".
std::vector<std::string> factsBehind(const prove::SampleSlot& kind, const Expr& term) {
  NameSet unexplained = prove::namesIn(term);
  std::vector<std::string> facts;
  for (const std::string& fact : canStart(kind, {term}).assumptions) {
    if (unexplained.erase(fact.substr(0, fact.find(' '))) > 0) facts.push_back(fact);
  }
  return facts;
}

// `Owner == "alice@example.org"` and `User == "alice"` each want the other attribute.
std::optional<lint::Fix> swapOwnerAndUser(const pool::Knob& start, const Expr& term) {
  lint::Fix fix;
  classad::forEachNode(term, [&](const Expr& node) {
    if (node.op() != Op::Equal && node.op() != Op::Is) return;
    for (const std::size_t side : {0, 1}) {
      const Expr& name = classad::stripParentheses(node.child(side));
      const std::optional<std::string> text = classad::evaluate(node.child(1 - side)).toString();
      if (!text) continue;
      const bool hasDomain = hasText(*text, "@");
      const std::string_view wrong = hasDomain ? "Owner" : "User";
      if (!name.isAttribute(wrong)) continue;
      const std::string_view right = hasDomain ? "User" : "Owner";
      fix.description = cat("test ", right, " instead, which has ", hasDomain ? "the" : "no", " domain");
      const Span place = start.spanOf(name);
      if (endsWithIgnoreCase(place.text(), wrong)) {
        fix.edits.push_back({{place.file, place.end - wrong.size(), place.end}, std::string(right)});
      }
    }
  });
  return fix.description.empty() ? std::nullopt : std::optional(fix);
}

lint::Finding describeConflict(const prove::SampleSlot& kind, const pool::Knob& start,
                               const std::vector<Expr>& conflict) {
  const auto texts = mapEach(conflict, [](const Expr& term) { return classad::unparse(term); });
  const bool isOne = conflict.size() == 1;
  const Span guilty = start.spanOf({conflict.front().range().begin, conflict.back().range().end});
  lint::Finding finding{
      .message = cat("no job can ever start here: ", isOne ? "a condition of " : "conditions of ",
                     start.name(), isOne ? " is never true" : " contradict each other"),
      .primary = start.valueSpan().contains(guilty) && !isOne ? guilty : start.valueSpan(),
      .evidence = {cat(listInWords(texts, "and", 4), isOne ? " is never true" : " are never true together")},
      .fix = lint::Fix::advice("if either condition is enough, join them with || in parentheses"),
      .restsOn = {&start},
  };
  for (const Expr& term : conflict) {
    const Span place = start.spanOf(term);
    if (isOne && start.valueSpan().contains(place)) finding.primary = place;
    if (place && !start.valueSpan().contains(place)) finding.related.push_back({place, "it comes from here"});
  }
  if (isOne) {
    const std::vector<std::string> facts = factsBehind(kind, conflict.front());
    if (!facts.empty()) finding.evidence.front() += ", since " + listInWords(facts, "and", 3);
    finding.fix = swapOwnerAndUser(start, conflict.front())
                      .value_or(lint::Fix::advice("compare the attribute with a value that it can have"));
  }
  return finding;
}

void checkStartNeverTrue(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& start = kind.knob("START");
  if (!start.isSet() || start.isDefault() || start.mayBeChangedBy() != nullptr || constantTruth(start))
    return;
  const std::vector<Expr> terms = classad::flatten(start.expr(), Op::And);
  if (!canStart(kind, terms).impossible()) return;
  const std::vector<Expr> conflict = narrowConflict(kind, terms);
  // A term that is only ever ERROR or UNDEFINED is a matter for the rules about expressions.
  if (conflict.size() == 1 && !solve::canBe(solve::Outcome::False, conflict.front(), kind.anySlot()).found())
    return;
  context.add(describeConflict(kind, start, conflict));
}

}  // namespace

extern const lint::Rule kStartNeverTrue{
    .name = "start-never-true",
    .group = &lint::kPreemption,
    .severity = Severity::Error,
    .summary = "A START that no job can satisfy.",
    .why = R"(The slot stays unclaimed for ever, and nothing is logged. The usual causes are two owners
joined by `&&`, a night-time window written with `&&`, and a value that the attribute cannot have.

ClockMin runs from 0 to 1439, and ClockDay from 0 (Sunday) to 6. User is `name@domain`, and Owner is the
bare name.)",
    .exceptions = R"(A START that is switched off on purpose is not reported, be it by `False`, a macro or
an advertised flag.)",
    .bad = R"(use ROLE : Execute
START = ClockMin > 18 * 60 && ClockMin < 7 * 60
)",
    .good = R"(use ROLE : Execute
START = ClockMin > 18 * 60 || ClockMin < 7 * 60
)",
    .upstream = "condor_startd.V6/ResAttributes.cpp; condor_schedd.V6/qmgmt.cpp",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkStartNeverTrue>,
};

}  // namespace condor_policy::rules
