#include "engine/schedd/schedd_checks.h"

#include "engine/classad/evaluate.h"
#include "engine/pool/host.h"

namespace condor_policy::schedd {
namespace {

// The transform's REQUIREMENTS, in either of its syntaxes; empty if it has none that parses.
classad::Expr transformCondition(const pool::Knob& transform) {
  constexpr std::string_view kKeyword = "REQUIREMENTS";
  if (!transform.isKnown()) return {};
  if (transform.text().starts_with('[')) {
    const classad::Expr& record = transform.expr();
    const classad::Expr* member =
        record.kind() == classad::Kind::Record ? record.findMember(kKeyword) : nullptr;
    return member != nullptr ? *member : classad::Expr();
  }
  for (const std::string_view line : split(transform.text(), '\n')) {
    const std::vector<std::string_view> words = splitAny(line, " \t");
    if (words.empty() || !equalsIgnoreCase(words.front(), kKeyword)) continue;
    if (const auto parsed = classad::parse(trim(line).substr(kKeyword.size()))) return *parsed;
  }
  return {};
}

}  // namespace

std::vector<Diagnostic> checkArrival(const classad::Ad& job, const pool::Daemon& schedd, std::int64_t now) {
  const auto fails = [&](const classad::Expr& test) {
    const classad::Value value = classad::evaluate(test, job, nullptr, {now, schedd.version()});
    return !value.isTrue() && !value.isUnknown();
  };
  std::vector<Diagnostic> warnings;
  for (const std::string& name : schedd.knob("JOB_TRANSFORM_NAMES").list()) {
    const pool::Knob& transform = schedd.knob("JOB_TRANSFORM_" + name);
    if (!transform.isSet()) continue;
    if (const classad::Expr condition = transformCondition(transform); condition && fails(condition))
      continue;
    warnings.push_back(
        {cat("the job transform ", name, " would apply, and transforms are not modelled"),
         transform.nameSpan(),
         {{{}, "the job is taken as submitted; for the real one, give the output of condor_q -long"}},
         Severity::Warning});
  }
  // The requirements are tested on the transformed job.
  if (!warnings.empty()) return warnings;
  for (const std::string& name : schedd.knob("SUBMIT_REQUIREMENT_NAMES").list()) {
    const pool::Knob& requirement = schedd.knob("SUBMIT_REQUIREMENT_" + name);
    const bool onlyWarns = schedd.knob(requirement.name() + "_IS_WARNING").boolean() == true;
    if (!requirement.isSet() || onlyWarns) continue;
    // MY is the schedd's own ad, of which we know nothing.
    const classad::Value value = classad::evaluate(requirement.expr(), {}, &job, {now, schedd.version()});
    if (!value.isFalse()) continue;
    warnings.push_back({cat("the schedd would refuse the job, for which ", requirement.name(), " is false"),
                        requirement.valueSpan(),
                        {{{}, "the answer is for the job as if it had been accepted"}},
                        Severity::Warning});
  }
  return warnings;
}

}  // namespace condor_policy::schedd
