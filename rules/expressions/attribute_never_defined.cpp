#include "rules/expressions/code_expressions.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

using classad::Scope;

std::optional<lint::Finding> findMisspelling(const SiteAttributes& site, const ExpressionKnob& where,
                                             const classad::Expr& reference) {
  const std::string_view name = reference.name();
  const CondorVersion version = where.daemon->version();
  const std::optional<std::string> meant =
      where.isInTransform() ? site.nearestInCode(name, *where.daemon) : site.nearestStandard(name, version);
  if (!meant || site.isDeclared(name, where) || isMacro(name, *where.daemon)) return std::nullopt;
  // A pool that we do not see may well have a VMType beside HTCondor's VM_Type.
  if (where.purpose == Purpose::SubmitCommand && hasText(*meant, "_")) return std::nullopt;
  // A job's own attribute is no slip for one that only slots have, nor the reverse.
  const std::optional<facts::Attribute>& standard = site.standard(*meant, version);
  if (standard && where.my) {
    const bool fitsMy = reference.scope() != Scope::Target && standard->isOn(*where.my);
    const bool fitsTarget = reference.scope() != Scope::My && where.target && standard->isOn(*where.target);
    if (!fitsMy && !fitsTarget) return std::nullopt;
  }
  const std::size_t end = reference.range().end;
  return lint::Finding{.message = cat(name, " is always UNDEFINED in ", where.knob->name(),
                                      ": HTCondor's attribute is ", *meant),
                       .fix = where.rewrite({end - name.size(), end}, *meant)};
}

std::optional<lint::Finding> findWrongScope(const SiteAttributes& site, const ExpressionKnob& where,
                                            const classad::Expr& reference) {
  const bool isMy = reference.scope() == Scope::My;
  if ((!isMy && reference.scope() != Scope::Target) || !where.my) return std::nullopt;
  const std::string_view name = reference.name();
  const std::optional<facts::Carrier> asked = isMy ? where.my : where.target;
  const std::optional<facts::Carrier> other = isMy ? where.target : where.my;
  if (!isMy && (where.purpose == Purpose::TransformTest || where.purpose == Purpose::TransformValue)) {
    return lint::Finding{.message = cat(where.textOf(reference), " is always UNDEFINED in ",
                                        where.knob->name(), ": there is no TARGET, and the job is MY"),
                         .fix = where.rewrite(reference.range(), cat("MY.", name))};
  }
  if (!other || !site.isStandardOn(*other, name, where.daemon->version())) return std::nullopt;
  if (isMy && where.ownAttributes != nullptr && where.ownAttributes->contains(name)) return std::nullopt;
  if (asked && (site.isStandardOn(*asked, name, where.daemon->version()) ||
                (where.isInTransform() ? site.isListed(name) : site.isGiven(name, *asked))))
    return std::nullopt;
  if (asked == facts::Carrier::Slot && site.mayBeCopiedToSlot(name, *where.daemon)) return std::nullopt;
  const std::string right = cat(isMy ? "TARGET." : "MY.", name);
  const std::string scope =
      asked ? cat(reference.qualifier(), " is the ", nameOf(*asked)) : "it has no TARGET";
  return lint::Finding{.message = cat(where.textOf(reference), " is always UNDEFINED in ", where.knob->name(),
                                      ": ", scope, ", and ", name, " belongs to the ", nameOf(*other)),
                       .fix = where.rewrite(reference.range(), right)};
}

void checkAttributeNames(lint::RuleContext& context, const ExpressionKnob& where) {
  const auto& site = context.shared<SiteAttributes>();
  // A list that EVALSET makes is stored as it is written, to be evaluated in a match.
  if (where.purpose == Purpose::TransformValue && where.knob->expr().kind() == classad::Kind::List) return;
  for (const classad::Expr& reference : ownReferences(where.knob->expr())) {
    std::optional<lint::Finding> finding = findMisspelling(site, where, reference);
    if (!finding) finding = findWrongScope(site, where, reference);
    if (finding) where.report(context, reference, *std::move(finding));
  }
}

}  // namespace

extern const lint::Rule kAttributeNeverDefined{
    .name = "attribute-never-defined",
    .group = &lint::kExpressions,
    .summary = "A misspelt standard attribute, or one that is looked for in the wrong ad.",
    .why = R"(Any name is legal in an expression, and one that the ad lacks is UNDEFINED. In the
expressions of the startd and the negotiator MY is the slot and TARGET the job. In a periodic policy MY is
the job and there is no TARGET; in a submit requirement MY is the schedd and TARGET the job.)",
    .exceptions = R"(Letter case does not matter. Names that the site advertises, sets in a job transform
or declares in the project file pass, as do those that STARTD_JOB_ATTRS copies to the slot.)",
    .bad = R"(use ROLE : Execute
START = KeybordIdle > 900
)",
    .good = R"(use ROLE : Execute
START = KeyboardIdle > 900
)",
    .upstream = "condor_startd.V6/Resource.cpp, `eval_expr`",
    .supersedes = "ordinary-job-refused",
    .checkHost = lint::forEach<CodeExpressions, checkAttributeNames>,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkAttributeNames>,
};

}  // namespace condor_policy::rules
