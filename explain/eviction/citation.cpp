#include "explain/eviction/citation.h"

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {

CitedSetting cite(const pool::Daemon& daemon, const pool::Knob& knob) {
  return {knob.name(), daemon.host().name(), knob.text(), knob.origin(), knob.valueSpan()};
}

void markTrueClause(CitedSetting& setting, const pool::Knob* knob, const classad::Expr& condition,
                    const RunReplay& replay,
                    const std::function<classad::Trace(const classad::Expr&)>& evaluate) {
  if (!condition) return;
  const std::vector<classad::Expr> clauses = classad::flatten(condition, classad::Op::Or);
  const auto mark = [&](const classad::Expr& clause) {
    setting.clause = classad::unparse(clause);
    if (knob != nullptr && knob->spanOf(clause)) setting.span = knob->spanOf(clause);
  };
  std::vector<classad::Expr> open;
  for (const classad::Expr& clause : clauses) {
    const classad::Trace trace = evaluate(clause);
    if (trace.value().isUnknown()) open.push_back(clause);
    if (!trace.value().isTrue()) continue;
    mark(clause);
    const std::string subject =
        setting.clause == setting.value || (clauses.size() == 1 && knob != nullptr && knob->isWritten())
            ? std::string("It")
            : cat("The clause ", setting.clause);
    setting.remarks.push_back(cat(subject, " was true", replay.describeInputs(trace), "."));
    return;
  }
  if (open.empty()) {
    setting.remarks.emplace_back(
        "Replayed with the values in these files it is not true, so either it or they have changed since.");
  } else if (open.size() == 1 && clauses.size() > 1) {
    mark(open.front());
    setting.remarks.push_back(cat("Only the clause ", setting.clause, " can have been true",
                                  replay.describeInputs(evaluate(open.front())), "."));
  } else if (open.size() == 1) {
    setting.remarks.emplace_back("It must have been true, but these files lack the values that it read.");
  } else {
    const auto texts =
        mapEach(open, [](const auto& clause) { return cat('(', classad::unparse(clause), ')'); });
    setting.remarks.push_back(cat("These files lack the values that would tell which clause was true: ",
                                  listInWords(texts, "or", 4), "."));
  }
}

}  // namespace condor_policy::eviction
