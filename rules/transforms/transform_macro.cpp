#include "engine/config/macro_syntax.h"
#include "rules/expressions/site_attributes.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

using schedd::Verb;
using Step = schedd::TransformStep;

bool isInsideString(std::string_view text, std::size_t offset) {
  bool inside = false;
  for (std::size_t at = 0; at < offset; ++at) inside ^= text[at] == '"' && (at == 0 || text[at - 1] != '\\');
  return inside;
}

// What becomes of a statement whose macro goes wrong.
std::string fateOf(const Step& step, std::string_view ifDone) {
  if (step.effect == Step::Effect::Done) return cat(statementInWords(*step.statement), ifDone);
  return statementInWords(*step.statement) +
         (step.effect == Step::Effect::Skipped ? " is skipped in silence" : " fails");
}

class MacroCheck {
 public:
  MacroCheck(lint::RuleContext& context, const TransformBodies& bodies, const TransformBody& body)
      : context_(context), bodies_(bodies), body_(body), site_(context.shared<SiteAttributes>()) {}

  void run() {
    if (const schedd::TransformCondition* const condition = body_.transform().condition())
      checkCondition(*condition);
    for (const Step& step : body_.outcome.steps) {
      const schedd::TransformStatement& statement = *step.statement;
      if (checkMalformed(step)) continue;
      checkFirstArgument(statement);
      checkLostDollars(statement);
      checkSelfReference(step);
      if (const config::TracedText tested = nameTestedBy(statement); !tested.empty())
        checkName(tested.str(), tested.span(), true);
      for (const config::Reference& reference : step.value.references) {
        if (reference.kind == config::ReferenceKind::Macro && statement.span().contains(reference.span) &&
            !reference.nameUnknown)
          checkReference(step, reference);
      }
    }
  }

 private:
  void add(lint::Finding finding) {
    if (addOnce(reported_, finding.primary)) addFinding(context_, body_, std::move(finding));
  }

  static lint::Fix rename(const Span& span, std::string_view name, const std::string& meant) {
    const std::size_t at = span.text().find(name);
    if (at == std::string_view::npos) return lint::Fix::advice("write " + meant);
    return lint::Fix::replace({span.file, span.begin + at, span.begin + at + name.size()}, meant);
  }

  bool isJobAttribute(std::string_view name) const {
    return site_.isStandardOn(facts::Carrier::Job, name, body_.daemon->version());
  }

  bool isDefinedAnywhere(const std::string& name) const {
    return bodies_.macrosSet().contains(name) || body_.daemon->config().lookup(name).defined();
  }

  void checkCondition(const schedd::TransformCondition& condition) {
    const config::MacroMatch macro = config::findMacro(condition.text.str());
    if (!macro.call || body_.transform().loadError) return;
    add({.message =
             cat(macro.call->text, " is compared as it is written: macros are not expanded in REQUIREMENTS"),
         .primary = condition.text.spanOf({macro.begin, macro.begin + macro.call->text.size()}),
         .fix = lint::Fix::advice("write the value out, or test it with EVALMACRO and 'if'")});
  }

  bool checkMalformed(const Step& step) {
    const std::optional<classad::Range> range = malformedMacroIn(step);
    if (!range) return false;
    add({.message = cat(
             fateOf(step, " keeps this text"),
             ": it is no macro, which is written $(NAME) or $(NAME:default) with no space or operator in it"),
         .primary = step.value.text.spanOf({range->begin, range->begin + 2}),
         .severity = step.effect == Step::Effect::Done ? Severity::Warning : Severity::Error});
    return true;
  }

  void checkFirstArgument(const schedd::TransformStatement& statement) {
    if (statement.verb == Verb::Assign || !config::findMacro(statement.name.str()).call) return;
    add({.message = cat(statementInWords(statement),
                        " does not do what it says: macros are not expanded in a statement's first argument"),
         .primary = statement.name.span(),
         .severity = Severity::Error});
  }

  void checkLostDollars(const schedd::TransformStatement& statement) {
    const std::string_view text = statement.value.str();
    for (std::size_t at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
      const auto* const end = std::find_if_not(text.begin() + at + 1, text.end(), config::isNameCharacter);
      const std::string name(text.begin() + at + 1, end);
      const bool inString = isInsideString(text, at);
      if (name.empty() || end == text.end() || (*end != ')' && *end != ':')) continue;
      const char before = at > 0 ? text[at - 1] : ' ';
      if (before == '$' || (isWordCharacter(before) && (!inString || hasText(text.substr(0, at), "$"))))
        continue;
      const bool isMacro = bodies_.macrosSet().contains(name) || bodies_.macrosRead().contains(name) ||
                           body_.daemon->knob(name).isWritten();
      const bool isAttribute = bodies_.attributesSet().contains(name) || site_.isListed(name) ||
                               site_.standard(name, body_.daemon->version());
      if (startsWithIgnoreCase(name, "MY.") ? !inString : !isMacro || isAttribute) continue;
      const Span span = statement.value.spanOf({at, at + name.size() + 2});
      add({.message =
               cat("(", name, ") is not expanded in ", statementInWords(statement), ", for want of a '$'"),
           .primary = span,
           .fix = lint::Fix::replace({span.file, span.begin, span.begin}, "$", cat("write $(", name, ")"))});
    }
  }

  void checkSelfReference(const Step& step) {
    const schedd::TransformStatement& statement = *step.statement;
    if (!step.expr || (statement.verb != Verb::Set && statement.verb != Verb::Default)) return;
    for (const classad::Expr& reference : ownReferences(step.expr)) {
      if (reference.scope() == classad::Scope::Target || !reference.isAttribute(statement.name.str()))
        continue;
      add({.message = cat(statement.name.str(),
                          " becomes an expression that refers to itself, and can no longer be evaluated"),
           .primary = step.value.spanOf(reference.range()),
           .fix = lint::Fix::advice(
               cat("for its earlier value write ($(MY.", statement.name.str(), ")), or use EVALSET")),
           .severity = Severity::Error});
      return;
    }
  }

  // True if it finds the name at fault.
  bool checkName(const std::string& name, const Span& span, bool isTested) {
    const std::string result =
        isTested ? cat("'defined ", name, "' is always false") : cat("$(", name, ") expands to nothing");
    std::optional<std::string> meant;
    std::string cause;
    if (startsWithIgnoreCase(name, "MY.")) {
      const std::optional<std::string> nearest = site_.nearestInCode(name.substr(3), *body_.daemon);
      if (nearest && isJobAttribute(*nearest)) meant = "MY." + *nearest;
      cause = "no job has that attribute";
    } else if (isDefinedAnywhere(name) || hasText(name, "$")) {
      return false;
    } else if (startsWithIgnoreCase(name, "TARGET.")) {
      meant = "MY." + name.substr(name.find('.') + 1);
      cause = "a transform has no TARGET, and the job is MY";
    } else if (isJobAttribute(name) && name != toLower(name) && name != toUpper(name)) {
      meant = "MY." + name;
      cause = "an attribute of the job needs MY. before it";
    } else {
      std::vector<std::string> known = body_.daemon->config().assignedNames();
      addAll(known, bodies_.macrosSet());
      for (const std::string& read : bodies_.macrosRead()) {
        if (site_.timesWritten(read, body_.daemon->host()) > 1) known.push_back(read);
      }
      if (site_.timesWritten(name, body_.daemon->host()) <= 1) meant = closestName(name, known);
      if (meant && editDistance(name, *meant, 1) > 1 && bodies_.macrosRead().contains(*meant)) meant.reset();
      cause = "nothing defines it";
    }
    if (!meant || equalsIgnoreCase(*meant, name)) return false;
    add({.message = cat(result, " in ", body_.inWords(), ": ", cause),
         .primary = span,
         .fix = rename(span, name, *meant)});
    return true;
  }

  void checkReference(const Step& step, const config::Reference& reference) {
    const schedd::TransformStatement& statement = *step.statement;
    const std::string& name = reference.name;
    if (checkName(name, reference.span, false) || statement.verb == Verb::Assign) return;
    if (startsWithIgnoreCase(name, "MY.")) return checkPastedString(step, reference);
    if (!reference.undefined() || reference.setting.unread != nullptr || step.reach == Step::Reach::Dormant)
      return;
    const std::vector<schedd::TransformStatement>& all = body_.transform().statements;
    const auto setsIt = [&name](const schedd::TransformStatement& one) {
      return (one.verb == Verb::Assign || one.verb == Verb::EvalMacro) &&
             equalsIgnoreCase(one.name.str(), name);
    };
    const auto later = std::find_if(all.begin() + (&statement - all.data()), all.end(), setsIt);
    const bool breaks = step.effect != Step::Effect::Done;
    const bool isSwitch = statement.verb == Verb::If || statement.verb == Verb::Elif;
    const bool isOptional = isSwitch || body_.role != BodyRole::JobTransform;
    if (later == all.end() && !breaks && isOptional) return;
    lint::Finding finding{
        .message = cat(fateOf(step, " lacks a part"), ", because $(", name, ") ",
                       later != all.end() ? "is set only later" : "is not defined"),
        .primary = reference.span,
        .fix = lint::Fix::advice(cat("define it first, or give a default as in $(", name, ":value)"))};
    if (later != all.end()) finding.related.push_back({later->name.span(), "it is set here"});
    // A route that we do not have may set it.
    if (later == all.end() && (body_.mayHaveUnseenDefaults() || body_.role == BodyRole::RouterTransform))
      finding.severity = Severity::Note;
    add(std::move(finding));
  }

  void checkPastedString(const Step& step, const config::Reference& reference) {
    const std::optional<facts::Attribute>& standard =
        site_.standard(reference.name.substr(3), body_.daemon->version());
    const bool isString = standard && standard->type == facts::AttributeType::String &&
                          !bodies_.attributesSet().contains(reference.name.substr(3));
    if (!isString || !step.expr || reference.insideFunction || reference.parent != config::kNoReference ||
        isInsideString(step.value.text.str(), reference.range.begin))
      return;
    add({.message = cat("$(", reference.name, ") gives the string without its quotes, so ",
                        statementInWords(*step.statement), " reads it as an expression"),
         .primary = reference.span,
         .fix =
             lint::Fix::advice(cat("write ", reference.name, " alone, or put the macro in double quotes"))});
  }

  lint::RuleContext& context_;
  const TransformBodies& bodies_;
  const TransformBody& body_;
  const SiteAttributes& site_;
  std::vector<Span> reported_;
};

// The old form has its macros expanded before there is a job.
void checkOldFormMacros(lint::RuleContext& context, const TransformBody& body) {
  for (const config::Reference* reference : body.transform().knob->expansion().undefinedMacros()) {
    if (!startsWithIgnoreCase(reference->name, "MY.") || body.transform().loadError || !reference->span)
      continue;
    addFinding(context, body,
               {.message = cat(
                    "$(", reference->name,
                    ") expands to nothing: in the [ ... ] form macros are expanded before there is a job"),
                .primary = reference->span,
                .fix = lint::Fix::advice(
                    "use eval_set_ with the attribute itself, or write the transform with SET")});
  }
}

void checkTransformMacros(lint::RuleContext& context, const pool::Host& host) {
  const auto& bodies = context.shared<TransformBodies>(host);
  for (const TransformBody& body : bodies) {
    if (!body.transform().isOldForm) {
      MacroCheck(context, bodies, body).run();
    } else if (body.role == BodyRole::JobTransform) {
      checkOldFormMacros(context, body);
    }
  }
}

}  // namespace

extern const lint::Rule kTransformMacro{
    .name = "transform-macro",
    .group = &lint::kTransforms,
    .summary = R"(A macro in a transform or a route that does not expand as meant.)",
    .why =
        R"(A transform's `$(NAME)` is its own macro or a knob, and `$(MY.Name)` is the text of a job's attribute,
with no quotes around a string. Any other name, `$(Owner)` and `$(TARGET.Owner)` included, expands to nothing, and
`if defined` of it is false. A macro with a space or an operator in it, or without its `$`, stays as it is.

Nothing is expanded in REQUIREMENTS, or in the first argument of a statement. `SET A A + 1` does not read the old
value: it stores an expression that refers to itself.)",
    .exceptions =
        R"(A macro with a default, one that an `if` tests, and one that a route may set for the router's
transforms may all be undefined, unless the name looks like a slip for another.)",
    .bad = R"x(use ROLE : Submit
JOB_TRANSFORM_NAMES = Limit
JOB_TRANSFORM_Limit @=end
  SET ConcurrencyLimits "user.$(Owner)"
@end
)x",
    .good = R"x(use ROLE : Submit
JOB_TRANSFORM_NAMES = Limit
JOB_TRANSFORM_Limit @=end
  SET ConcurrencyLimits "user.$(MY.Owner)"
@end
)x",
    .upstream = "condor_utils/config.cpp, `lookup_macro`",
    .checkHost = checkTransformMacros,
};

}  // namespace condor_policy::rules
