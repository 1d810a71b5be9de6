#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;

// A size attribute times a constant.
struct ScaledSize {
  Expr attribute;
  facts::Unit unit;
  double factor = 1;
};

std::optional<double> constantOf(const Expr& node) {
  const std::optional<double> value = classad::evaluate(node).toNumber();
  return value && *value > 0 ? value : std::nullopt;
}

// A plain number is negligible in a sum, and a guard such as ifThenElse() leaves the unit as it is.
std::optional<ScaledSize> sizeIn(const SiteAttributes& site, CondorVersion version, const Expr& whole,
                                 int depth = 0) {
  constexpr int kDeepest = 12;
  const Expr& node = classad::stripParentheses(whole);
  const auto inner = [&](std::size_t index) { return sizeIn(site, version, node.child(index), depth + 1); };
  if (depth > kDeepest) return std::nullopt;
  if (node.kind() == Kind::Attribute) {
    const std::optional<facts::Attribute>& standard = site.standard(node.name(), version);
    if (!standard || (standard->unit != facts::Unit::KiB && standard->unit != facts::Unit::MiB))
      return std::nullopt;
    return ScaledSize{node, standard->unit};
  }
  if (node.op() == Op::Multiply || node.op() == Op::Divide) {
    const bool isSecond = node.op() == Op::Multiply && constantOf(node.child(0));
    const std::optional<double> factor = constantOf(node.child(isSecond ? 0 : 1));
    std::optional<ScaledSize> size = factor ? inner(isSecond ? 1 : 0) : std::nullopt;
    if (!size) return std::nullopt;
    size->factor *= node.op() == Op::Multiply ? *factor : 1 / *factor;
    return size;
  }
  if (node.op() == Op::Add || node.op() == Op::Subtract || node.op() == Op::Elvis) {
    std::optional<ScaledSize> size = inner(0);
    return size ? size : inner(1);
  }
  if (node.kind() == Kind::Conditional || (node.isCall("ifThenElse") && node.children().size() == 3)) {
    std::optional<ScaledSize> size = inner(1);
    return size ? size : inner(2);
  }
  for (const char* function : {"int", "real", "floor", "ceiling", "round", "quantize"}) {
    if (node.isCall(function) && !node.children().empty()) return inner(0);
  }
  return std::nullopt;
}

// A limit may be a small share of 1024 times a size, but hardly so many times the size itself.
constexpr double kLeastConversion = 50;

void checkComparedSizes(lint::RuleContext& context, const ExpressionKnob& where, const Expr& test) {
  const auto& site = context.shared<SiteAttributes>();
  const std::optional<ScaledSize> left = sizeIn(site, where.daemon->version(), test.child(0));
  const std::optional<ScaledSize> right =
      left ? sizeIn(site, where.daemon->version(), test.child(1)) : std::nullopt;
  if (!left || !right || left->unit == right->unit) return;
  const ScaledSize& kib = left->unit == facts::Unit::KiB ? *left : *right;
  const ScaledSize& mib = left->unit == facts::Unit::KiB ? *right : *left;
  if (mib.factor / kib.factor >= kLeastConversion) return;

  const std::string scaled = cat('(', where.textOf(mib.attribute), " * 1024)");
  const bool isOnWrongSide = kib.factor / mib.factor >= kLeastConversion;
  where.report(context, test,
               {.message = cat("this limit in ", where.knob->name(), " is off by a factor of ",
                               isOnWrongSide ? "a million" : "1024", ": ", kib.attribute.name(),
                               " is in KiB and ", mib.attribute.name(), " in MiB"),
                .fix = isOnWrongSide ? lint::Fix::advice("move the factor to the other side")
                                     : where.rewrite(mib.attribute.range(), scaled)});
}

void checkMemoryKnob(lint::RuleContext& context, const pool::Daemon& startd) {
  constexpr std::int64_t kLeastLikelyMiB = 256;
  const pool::Knob& memory = startd.knob("MEMORY");
  const std::optional<std::int64_t> size = memory.isWritten() ? memory.integer() : std::nullopt;
  if (!size || *size <= 0 || *size >= kLeastLikelyMiB || memory.expansion().restsOnHardware()) return;
  context.add(
      {.message = cat("this machine offers only ", *size, " MiB of memory: MEMORY is in MiB, not GiB"),
       .primary = memory.valueSpan(),
       .fix = lint::Fix::replace(memory.valueSpan(), cat(*size, " * 1024"),
                                 cat("write ", *size, " * 1024 for ", *size, " GiB")),
       .restsOn = {&memory}});
}

void checkUnits(lint::RuleContext& context, const ExpressionKnob& where) {
  for (const Expr& node : ownNodes(where.knob->expr())) {
    if (classad::isComparison(node.op())) checkComparedSizes(context, where, node);
  }
}

void checkUnitsOnHost(lint::RuleContext& context, const pool::Host& host) {
  lint::forEach<CodeExpressions, checkUnits>(context, host);
  if (const pool::Daemon* startd = host.daemon(pool::DaemonKind::Startd)) checkMemoryKnob(context, *startd);
}

}  // namespace

extern const lint::Rule kUnitMismatch{
    .name = "unit-mismatch",
    .group = &lint::kExpressions,
    .summary = "A size in KiB that is compared with one in MiB, or a MEMORY that was meant in GiB.",
    .why = R"(Attributes are plain numbers. ImageSize, ResidentSetSize, DiskUsage, Disk and RequestDisk
are in KiB; Memory, RequestMemory and MemoryUsage are in MiB. A limit that mixes them trips on nearly
every job, or never. The knob MEMORY is in MiB too.)",
    .exceptions = "A comparison that scales the proper side, by 1000 or 1024 or a share of that.",
    .bad = R"(use ROLE : Submit
SYSTEM_PERIODIC_HOLD = JobStatus == 2 && ResidentSetSize > 2 * RequestMemory
)",
    .good = R"(use ROLE : Submit
SYSTEM_PERIODIC_HOLD = JobStatus == 2 && MemoryUsage > 2 * RequestMemory
)",
    .upstream = "the manual's lists of job and machine attributes",
    .checkHost = checkUnitsOnHost,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkUnits>,
};

}  // namespace condor_policy::rules
