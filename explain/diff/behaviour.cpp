#include "explain/diff/behaviour.h"

#include <algorithm>
#include <array>
#include <limits>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/knobs.h"
#include "engine/solve/solve.h"

namespace condor_policy::diff {
namespace {

using classad::Expr;
using solve::Use;

// Whose ads an expression sees.
enum class Setting : std::uint8_t { Startd, Negotiator, SlotAlone, JobAlone };

struct PolicyKnob {
  std::string_view pattern;
  Setting setting;
  Use use;
};

// The first that matches holds.
constexpr std::array<PolicyKnob, 30> kPolicyKnobs = {{
    {"SYSTEM_PERIODIC_*_REASON", Setting::JobAlone, Use::Value},
    {"SYSTEM_PERIODIC_*_SUBCODE", Setting::JobAlone, Use::Value},
    {"SYSTEM_PERIODIC_*", Setting::JobAlone, Use::Truth},
    {"SUBMIT_REQUIREMENT_*", Setting::JobAlone, Use::Value},
    {"NEGOTIATOR_JOB_CONSTRAINT", Setting::JobAlone, Use::Truth},
    {"NEGOTIATOR_SLOT_*CONSTRAINT", Setting::SlotAlone, Use::Truth},
    {"DEFRAG_RANK", Setting::SlotAlone, Use::Value},
    {"DEFRAG_*REQUIREMENTS", Setting::SlotAlone, Use::Truth},
    {"DEFRAG_WHOLE_MACHINE_EXPR", Setting::SlotAlone, Use::Truth},
    {"*PREEMPTION_REQUIREMENTS", Setting::Negotiator, Use::Truth},
    {"*PREEMPTION_RANK", Setting::Negotiator, Use::Number},
    {"NEGOTIATOR_*_JOB_RANK", Setting::Negotiator, Use::Number},
    {"WANT_HOLD_*", Setting::Startd, Use::Value},
    {"WANT_*", Setting::Startd, Use::Truth},
    {"START", Setting::Startd, Use::Truth},
    {"IS_OWNER", Setting::Startd, Use::Truth},
    {"SUSPEND*", Setting::Startd, Use::Truth},
    {"CONTINUE*", Setting::Startd, Use::Truth},
    {"PREEMPT", Setting::Startd, Use::Truth},
    {"PREEMPT_VANILLA", Setting::Startd, Use::Truth},
    {"KILL*", Setting::Startd, Use::Truth},
    {"RANK", Setting::Startd, Use::Number},
    {"MaxJobRetirementTime", Setting::Startd, Use::Number},
    {"MachineMaxVacateTime", Setting::Startd, Use::Value},
    {"CLAIM_WORKLIFE", Setting::Startd, Use::Value},
    {"SLOT_WEIGHT", Setting::Startd, Use::Value},
    {"CONSUMPTION_*", Setting::Startd, Use::Value},
    {"SLOT_TYPE_*_START", Setting::Startd, Use::Truth},
    {"SLOT_TYPE_*_RANK", Setting::Startd, Use::Number},
    {"SLOT_TYPE_*", Setting::Startd, Use::Value},
}};

const PolicyKnob* findPolicyKnob(std::string_view name) {
  const auto* const found = std::find_if(
      kPolicyKnobs.begin(), kPolicyKnobs.end(),
      [name](const PolicyKnob& knob) { return matchesWildcard(toLower(name), toLower(knob.pattern)); });
  return found == kPolicyKnobs.end() ? nullptr : found;
}

bool differsBySlot(const pool::Daemon& startd, std::string_view attribute) {
  const std::vector<std::string> names = startd.config().assignedNames();
  return std::any_of(names.begin(), names.end(), [attribute](const std::string& name) {
    return startsWithIgnoreCase(name, "SLOT") && endsWithIgnoreCase(name, cat("_", attribute));
  });
}

// Attributes that refer to each other can double an expression at each step, or never end.
constexpr std::size_t kMostSubstitutions = 200;

Expr withSiteAttributes(const pool::Daemon& startd, const Expr& expr, PolicyForm& form) {
  return classad::rewrite(expr, [&](const Expr& node) {
    const bool isOwn = node.kind() == classad::Kind::Attribute && node.scope() != classad::Scope::Target;
    if (!isOwn || !isSiteAttribute(startd, node.name()) || differsBySlot(startd, node.name())) return Expr();
    const pool::Knob& definition = startd.knob(node.name());
    if (!definition.isSet()) return Expr();
    if (form.attributes.size() == kMostSubstitutions) {
      form.obstacle = "its slot attributes refer to each other too often";
      return Expr();
    }
    form.attributes.push_back(definition.name());
    return Expr::parentheses(withSiteAttributes(startd, definition.expr(), form));
  });
}

solve::Scene sceneFor(Setting setting, CondorVersion version) {
  solve::Scene scene{.my = setting == Setting::JobAlone ? solve::anyJob() : solve::anySlot(),
                     .options = {.version = version}};
  if (setting == Setting::Startd || setting == Setting::Negotiator) scene.target = solve::anyJob();
  if (setting == Setting::Negotiator) scene.my.fixed = classad::Ad::fromText("Rank = 0.0");
  return scene;
}

solve::Answer findDifference(const PolicyKnob& knob, const solve::Scene& scene, const Expr& before,
                             const Expr& after) {
  if (knob.setting != Setting::Negotiator || knob.use != Use::Number)
    return solve::canDiffer(before, after, knob.use, scene);
  // To the negotiator a rank that is not a number is the lowest of all, not 0.
  constexpr double kLowest = std::numeric_limits<float>::lowest();
  const solve::Term a = solve::termIn(scene, before);
  const solve::Term b = solve::termIn(scene, after);
  solve::Question question = solve::questionAbout(scene);
  question.require(solve::negated(solve::sameValue(a, b)));
  question.require(solve::negated(solve::tied({a, kLowest, true}, {b, kLowest, true})));
  return solve::ask(question);
}

}  // namespace

bool isPolicy(const pool::Daemon& daemon, std::string_view knob) {
  const std::optional<facts::Knob> known = facts::findKnob(knob, daemon.version());
  return known && known->isRead() && known->type == facts::KnobType::Expression &&
         known->mayBeReadBy(daemon.subsystem()) && findPolicyKnob(knob) != nullptr;
}

bool isSiteAttribute(const pool::Daemon& daemon, std::string_view knob) {
  return daemon.kind() == pool::DaemonKind::Startd &&
         (daemon.knob("STARTD_ATTRS").lists(knob) || daemon.knob("STARTD_EXPRS").lists(knob));
}

PolicyForm readPolicyForm(const pool::Daemon& daemon, std::string_view knob) {
  const pool::Knob& written = daemon.knob(knob);
  PolicyForm form{.version = daemon.version()};
  if (!written.isSet()) {
    // The startd then uses the knob without the suffix or the slot type.
    if (endsWithIgnoreCase(knob, "_VANILLA")) return readPolicyForm(daemon, knob.substr(0, knob.rfind('_')));
    if (startsWithIgnoreCase(knob, "SLOT_TYPE_"))
      form.obstacle = "one side leaves it to the machine's setting";
    // Every slot that an unset constraint might have kept out is let in.
    form.expr = classad::parseBuiltIn(endsWithIgnoreCase(knob, "_CONSTRAINT") ? "true" : "undefined");
    return form;
  }
  form.expr = withSiteAttributes(daemon, written.expr(), form);
  if (form.expr.hasUnknown()) form.obstacle = "part of it is not known";
  if (written.isKnown() && written.parseError() != nullptr) form.obstacle = "one side does not parse";
  return form;
}

Behaviour compareBehaviour(std::string_view knob, const PolicyForm& before, const PolicyForm& after) {
  using enum Behaviour::Verdict;
  for (const PolicyForm* form : {&before, &after}) {
    if (!form->obstacle.empty()) return {.verdict = Unknown, .reason = form->obstacle};
  }
  if (classad::sameExpression(before.expr, after.expr)) return {Same};

  const PolicyKnob& policy = *findPolicyKnob(knob);
  solve::Scene scene = sceneFor(policy.setting, after.version);
  solve::Answer answer = findDifference(policy, scene, before.expr, after.expr);
  // An ordinary slot makes the better example, but a proof must cover any RANK, and what a cron job may
  // advertise.
  if (answer.impossible() && scene.my.lacking != solve::Lacking::Anything) {
    scene.my.fixed = {};
    scene.my.lacking = solve::Lacking::Anything;
    answer = findDifference(policy, scene, before.expr, after.expr);
  }
  if (answer.impossible()) return {Same};
  if (!answer.witness) return {.verdict = Unknown, .reason = answer.reason};
  const auto valueOf = [&](const Expr& expr) {
    return classad::unparse(answer.witness->evaluate(solve::termIn(scene, expr)));
  };
  return {Differs, answer.witness->describe(), valueOf(before.expr), valueOf(after.expr)};
}

}  // namespace condor_policy::diff
