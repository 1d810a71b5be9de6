#include "explain/match/job_change.h"

#include <algorithm>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "explain/match/citations.h"
#include "explain/match/funnel.h"

namespace condor_policy::explanation {
namespace {

using classad::Op;

constexpr std::size_t kMostEdits = 4;

bool isRequest(std::string_view name) { return startsWithIgnoreCase(name, "Request"); }

// The value nearest to `other` that one side of a comparison may have for it to hold.
std::optional<classad::Value> valueThatPasses(Op op, bool isLeft, const classad::Value& other) {
  if (!other.isNumber() && other.type() != classad::Type::String) return std::nullopt;
  if (op == Op::NotEqual || op == Op::IsNot) return std::nullopt;
  if (op != Op::Less && op != Op::Greater) return other;
  const bool mustBeBelow = (op == Op::Less) == isLeft;
  return classad::applyOperator(mustBeBelow ? Op::Subtract : Op::Add, other, classad::Value::integer(1));
}

// Whether the step reads an attribute that the job's owner may set.
bool isJobsToSet(const classad::Step& step) {
  if (step.expr.kind() != classad::Kind::Attribute) return false;
  if (matchesAnyWildcard(step.expr.name(), {"Owner", "User", "*AccountingGroup", "AcctGroup*", "JobUniverse",
                                            "FileSystemDomain", "QDate", "*Id", "Num*", "Submitter*",
                                            "Scheduler", "x509*", "AuthToken*", "ImageSize", "*Usage"})) {
    return false;
  }
  if (step.foundIn) return step.foundIn == kJobSide;
  return step.expr.scope() == (step.ownerSide == kJobSide ? classad::Scope::My : classad::Scope::Target);
}

std::size_t parentOf(const classad::Trace& trace, std::size_t step) {
  for (std::size_t at = step; at-- > 0;) {
    if (hasItem(trace.steps[at].children, step)) return at;
  }
  return step;
}

struct NewAttribute {
  std::string name;
  classad::Value value;
};

// A value for one of the job's attributes that would make a failing term hold.
std::optional<NewAttribute> assignmentFor(const classad::Trace& trace, const classad::DecidingTerm& term) {
  const std::size_t parent = parentOf(trace, term.step);
  const bool isOperand = classad::isComparison(trace.steps[parent].expr.op());
  const classad::Step& test = trace.steps[isOperand ? parent : term.step];
  if (isJobsToSet(test)) {
    return NewAttribute{std::string(test.expr.name()), classad::Value::boolean(!test.value.isTrue())};
  }
  if (!classad::isComparison(test.expr.op()) || test.children.size() != 2 || test.value.isTrue())
    return std::nullopt;
  for (const bool isLeft : {true, false}) {
    const classad::Step& own = trace.steps[test.children[isLeft ? 0 : 1]];
    if (!isJobsToSet(own)) continue;
    const std::optional<classad::Value> value =
        valueThatPasses(test.expr.op(), isLeft, trace.steps[test.children[isLeft ? 1 : 0]].value);
    if (!value || (isRequest(own.expr.name()) && value->toNumber() <= 0.0)) continue;
    return NewAttribute{std::string(own.expr.name()), *value};
  }
  return std::nullopt;
}

class JobFitter {
 public:
  JobFitter(const Scene& scene, classad::Ad slot)
      : scene_(scene), slot_(std::move(slot)), change_{scene.job()} {}

  std::optional<JobChange> fit() {
    for (std::size_t edits = 0; edits <= kMostEdits; ++edits) {
      const negotiator::Choice choice =
          negotiator::chooseSlot(scene_.policy(), change_.job, {slot_}, {}, scene_.context().now);
      const negotiator::Stop stop = choice.verdicts.front().stop;
      const bool accepted = stop == negotiator::Stop::None || choice.verdicts.front().cannotTell ||
                            stop > negotiator::Stop::SlotRequirements;
      if (accepted && edits > 0) return change_;
      const bool edited = stop == negotiator::Stop::JobRequirements    ? mendClause()
                          : stop == negotiator::Stop::SlotRequirements ? assignIn(kSlotSide, change_.job)
                                                                       : false;
      if (!edited) break;
    }
    return std::nullopt;
  }

 private:
  // Sets an attribute of the job on which one side's Requirements fail.
  bool assignIn(classad::Side side, const classad::Ad& job) {
    const classad::Trace trace =
        classad::trace(attributeOf(side, "Requirements"), slot_, &job, scene_.context());
    for (const classad::DecidingTerm& term : classad::decidingTerms(trace)) {
      const std::optional<NewAttribute> assignment =
          term.step > 0 ? assignmentFor(trace, term) : std::nullopt;
      if (!assignment) continue;
      const auto& [name, value] = *assignment;
      const std::string command =
          isRequest(name) ? cat("request_", toLower(name.substr(std::string_view("Request").size())))
                          : "+" + name;
      std::erase_if(change_.lines,
                    [&](const std::string& line) { return line.starts_with(command + " = "); });
      change_.lines.push_back(cat(command, " = ", classad::unparse(value)));
      change_.job = change_.job.with(name, value);
      return true;
    }
    return false;
  }

  bool mendClause() {
    std::vector<classad::Expr> clauses = clausesOf(change_.job);
    classad::Expr* failing = firstThat(clauses, [this](const classad::Expr& clause) {
      return refuses(clause, change_.job, slot_, scene_.context());
    });
    if (failing == nullptr) return false;
    if (assignIn(kJobSide, change_.job.with("Requirements", *failing))) return true;
    // condor_submit would put such a clause back.
    if (std::ranges::any_of(classad::referencedNames(*failing), isRequest)) return false;

    if (const classad::Expr loosened = loosen(*failing)) {
      change_.lines.push_back(
          cat("in requirements, replace ", classad::unparse(*failing), " with ", classad::unparse(loosened)));
      *failing = loosened;
    } else {
      change_.lines.push_back(cat("from requirements, drop ", classad::unparse(*failing)));
      *failing = classad::Expr::literal(classad::Value::boolean(true));
    }
    change_.job = change_.job.with("Requirements", classad::chain(Op::And, clauses));
    return true;
  }

  // A comparison with a constant, with the constant that lets the slot through; otherwise empty.
  classad::Expr loosen(const classad::Expr& clause) const {
    if (!classad::isComparison(clause.op())) return {};
    const bool isLeft = clause.child(0).kind() == classad::Kind::Literal;
    if (clause.child(isLeft ? 0 : 1).kind() != classad::Kind::Literal) return {};
    const classad::Expr& other = clause.child(isLeft ? 1 : 0);
    const std::optional<classad::Value> value =
        valueThatPasses(clause.op(), isLeft, classad::evaluate(other, change_.job, &slot_, scene_.context()));
    if (!value || value->type() == classad::Type::Boolean) return {};
    const classad::Expr constant = classad::Expr::literal(*value);
    return isLeft ? clause.withChildren({constant, other}) : clause.withChildren({other, constant});
  }

  const Scene& scene_;
  classad::Ad slot_;
  JobChange change_;
};

}  // namespace

std::optional<JobChange> changeToFit(const Scene& scene, const classad::Ad& slot) {
  return JobFitter(scene, slot).fit();
}

}  // namespace condor_policy::explanation
