#include "engine/classad/functions.h"
#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"

namespace condor_policy::rules {
namespace {

struct ForeignFunction {
  std::string_view names;
  std::string_view ours;
};

// What other languages call a function that takes the same arguments.
constexpr std::array<ForeignFunction, 6> kForeignFunctions = {{
    {"isDefined defined exists", "!isUndefined"},
    {"strlen len length", "size"},
    {"concat", "strcat"},
    {"lower lowercase", "toLower"},
    {"upper uppercase", "toUpper"},
    {"if iif", "ifThenElse"},
}};

std::optional<std::string> functionMeant(std::string_view name) {
  for (const ForeignFunction& foreign : kForeignFunctions) {
    for (const std::string_view other : splitAny(foreign.names)) {
      if (equalsIgnoreCase(other, name)) return std::string(foreign.ours);
    }
  }
  return closestName(name, mapEach(classad::allFunctions(), [](const classad::Function& function) {
                       return std::string(function.name);
                     }));
}

std::optional<lint::Fix> fixForUnknownFunction(const ExpressionKnob& where, const classad::Expr& call) {
  if (equalsIgnoreCase(call.name(), "contains")) {
    return lint::Fix::advice("use stringListMember(item, list), or regexp(pattern, text)");
  }
  const std::optional<std::string> meant = functionMeant(call.name());
  if (!meant) return std::nullopt;
  const std::size_t begin = call.range().begin;
  return where.rewrite({begin, begin + call.name().size()}, *meant, cat("call ", *meant, "()"));
}

std::optional<std::string> problemWithPattern(const classad::Expr& call) {
  const std::optional<std::size_t> index = call.function()->patternArgument;
  if (!index || *index >= call.children().size()) return std::nullopt;
  const std::optional<std::string> pattern = call.child(*index).literal().toString();
  // The x option changes what is legal, and finding the options is not worth the trouble.
  if (!pattern || !classad::patternProblem(*pattern, "x")) return std::nullopt;
  const std::optional<std::string> problem = classad::patternProblem(*pattern);
  if (!problem) return std::nullopt;
  return "the regular expression is malformed: " + *problem;
}

std::optional<std::string> problemWithCall(const classad::Expr& call, const pool::Daemon& daemon) {
  if (call.function() == nullptr) {
    for (const char* name : {"CLASSAD_USER_LIBS", "CLASSAD_USER_PYTHON_MODULES"}) {
      if (daemon.knob(name).isSet()) return std::nullopt;
    }
  } else if (call.hasUnknown()) {
    // A hole may hold several arguments.
    return std::nullopt;
  }
  const auto problem = classad::callProblem(call.name(), call.children().size(), daemon.version());
  return problem ? problem : problemWithPattern(call);
}

void checkFunctionCalls(lint::RuleContext& context, const ExpressionKnob& where) {
  classad::forEachNode(where.knob->expr(), [&](const classad::Expr& node) {
    if (node.kind() != classad::Kind::Call) return;
    const std::optional<std::string> problem = problemWithCall(node, *where.daemon);
    // EVALSET reads a backslash as an escape, which the expression here was not parsed for.
    const bool hasEscapes = where.purpose == Purpose::TransformValue && hasText(where.textOf(node), "\\");
    if (!problem || (hasEscapes && node.function() != nullptr)) return;
    where.report(context, node,
                 {.message = cat(where.effectOfNoValue(), " whenever it reaches this call: ", *problem),
                  .fix = node.function() == nullptr ? fixForUnknownFunction(where, node) : std::nullopt});
  });
}

}  // namespace

extern const lint::Rule kBadFunctionCall{
    .name = "bad-function-call",
    .group = &lint::kExpressions,
    .severity = Severity::Error,
    .summary = "A function call that is always ERROR.",
    .why = R"(A function that the release does not have, the wrong number of arguments and a malformed
regular expression all parse, and then give ERROR with no word in any log. START then refuses the job,
RANK is 0, PREEMPT and the periodic policies do not act, a submit requirement refuses the submission, and
IS_OWNER or WANT_VACATE makes the startd exit.)",
    .exceptions = R"(Letter case matters only in `versionGE()` and its like, before 25.13. Unknown names
pass when CLASSAD_USER_LIBS or CLASSAD_USER_PYTHON_MODULES is set.)",
    .bad = R"(use ROLE : Execute
START = isDefined(TARGET.Project)
)",
    .good = R"(use ROLE : Execute
START = !isUndefined(TARGET.Project)
)",
    .upstream = "classad/fnCall.cpp",
    .supersedes = "ordinary-job-refused",
    .checkHost = lint::forEach<CodeExpressions, checkFunctionCalls>,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkFunctionCalls>,
};

}  // namespace condor_policy::rules
