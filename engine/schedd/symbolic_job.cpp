#include "engine/schedd/symbolic_job.h"

#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/attributes.h"
#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using classad::Op;
using classad::Value;
using Reach = TransformStep::Reach;

constexpr std::size_t kMostNodes = 500;
constexpr int kMostDepth = 8;

Expr own(std::string_view name) { return Expr::attribute(name, classad::Scope::My); }
Expr submitted(std::string_view name) { return own(cat(kAsSubmitted, name)); }
Expr undefined() { return Expr::literal(Value::undefined()); }
Expr isUndefined(const Expr& value) { return Expr::binary(Op::Is, value, undefined()); }
// Any number but 0 counts as true.
Expr isTrue(const Expr& test) {
  const Expr yes = Expr::literal(Value::boolean(true));
  return Expr::binary(Op::Is, Expr::binary(Op::And, test, yes), yes);
}

template <typename Test>
bool hasNode(const Expr& expr, Test test) {
  bool found = false;
  classad::forEachNode(expr, [&](const Expr& node) { found = found || test(node); });
  return found;
}

bool isLarge(const Expr& expr) {
  std::size_t nodes = 0;
  classad::walk(expr, [&nodes](const Expr&) { return ++nodes <= kMostNodes; });
  return nodes > kMostNodes;
}

// $$(Name) is filled in from the slot when the job starts.
bool isFilledIn(const Expr& node) {
  return node.literal().toString().value_or("").find("$$(") != std::string::npos;
}

// The test of the type that a proof takes a standard attribute to have, or "".
std::string_view typeTestOf(std::string_view name, CondorVersion version) {
  if (startsWithIgnoreCase(name, "Request") && !startsWithIgnoreCase(name, "Requested")) return "isInteger";
  const std::optional<facts::Attribute> known = facts::findAttribute(name, version);
  switch (known ? known->type : facts::AttributeType::Unknown) {
    case facts::AttributeType::Boolean: return "isBoolean";
    case facts::AttributeType::Integer: return "isInteger";
    case facts::AttributeType::Real: return "isReal";
    case facts::AttributeType::String: return "isString";
    default: return "";
  }
}

// A proof has no job that lacks one of these.
bool isAlwaysThere(std::string_view name) {
  return matchesAnyWildcard(name,
                            {"RequestCpus", "RequestMemory", "RequestDisk", "JobPrio", "Cmd", "JobUniverse"});
}

}  // namespace

bool isPlainOverJob(const Expr& expr) {
  return !expr.hasUnknown() && !hasNode(expr, [](const Expr& node) {
    switch (node.kind()) {
      case classad::Kind::Call: return !matchesAnyWildcard(node.name(), {"ifThenElse", "is*", "member"});
      // These are names of scopes.
      case classad::Kind::Attribute:
        return matchesAnyWildcard(node.name(),
                                  {"other", "my", "target", "self", "parent", "root", "CurrentTime"});
      case classad::Kind::Select:
      case classad::Kind::Record: return true;
      default: return false;
    }
  });
}

SymbolicJob::SymbolicJob(const pool::Daemon& schedd, const QueueQuestion& question)
    : schedd_(schedd), question_(question) {
  addSubmitAttributes();
}

void SymbolicJob::addSubmitAttributes() {
  const pool::Daemon& submit = schedd_.host().viewAs("SUBMIT");
  std::map<std::string, const pool::Knob*, LessIgnoreCase> sources;
  for (const std::string request : {"RequestCpus", "RequestMemory", "RequestDisk"})
    sources[request] = &submit.knob("JOB_DEFAULT_" + request);
  for (const char* list : {"SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS"}) {
    if (!submit.knob(list).isKnown()) model_.given.push_back({{}, Expr::unknown(), &submit.knob(list)});
    // An item may begin with + or MY.
    for (const std::string& item : submit.knob(list).list())
      sources[item.substr(item.find_last_of("+.") + 1)] = &submit.knob(list);
  }
  const classad::Ad plain = plainJob({.schedd = &schedd_});
  for (const auto& [name, knob] : sources) {
    const Expr value = plain.find(name);
    if (!value) continue;
    const bool isFirm = submit.knob(name).grounds().areFirm() && knob->grounds().areFirm();
    // A hole stands for a number far more often than for an expression.
    const bool varies = !value.hasUnknown() && mayVary(value);
    if (varies) varying_.insert(name);
    model_.given.push_back({name, isFirm || varies ? value : Expr::unknown(), knob, varies});
  }
  for (const std::string& name : question_.leftToSite) {
    const Expr given = sources.contains(name) ? plain.find(name) : Expr();
    Edited& entry =
        edited_[name] = {given ? given : undefined(), given ? sources[name] : &submit.knob("SUBMIT_ATTRS")};
    if (entry.value.kind() == classad::Kind::Literal && submit.knob(name).grounds().areFirm()) continue;
    entry.value = {};
    model_.edits.push_back({name, entry.transform});
  }
}

bool SymbolicJob::mayVary(const Expr& expr) const {
  return hasNode(expr, [this](const Expr& node) {
    if (node.kind() == classad::Kind::Call)
      return matchesAnyWildcard(node.name(), {"time", "random", "eval"});
    return node.kind() == classad::Kind::Attribute &&
           (node.scope() == classad::Scope::Target || node.isAttribute("CurrentTime") ||
            !lasts(node.name()) ||
            (node.scope() == classad::Scope::Bare &&
             (question_.inSlots.contains(node.name()) ||
              (facts::slotLifeOf(node.name(), schedd_.version()) != facts::SlotLife::Custom &&
               !facts::findAttribute(node.name(), schedd_.version())
                    .value_or(facts::Attribute())
                    .isOn(facts::Carrier::Job)))));
  });
}

// `isKept` if the job has it as an expression, and not as the value that it came to.
void SymbolicJob::give(std::string name, const Expr& value, bool isKept) {
  const bool varies = isKept && value && mayVary(value);
  if (varies) varying_.insert(name);
  model_.given.push_back({std::move(name), value ? value : Expr::unknown(), transform_->knob, varies,
                          isGuardExact_ ? guard_ : Expr()});
}

bool SymbolicJob::lasts(std::string_view name) const {
  return facts::jobLifeOf(name, schedd_.version()) == facts::JobLife::Submitted && !varying_.contains(name) &&
         !schedd_.knob(cat("SCHEDD_ROUND_ATTR_", name)).isSet();
}

Expr SymbolicJob::written(const std::string& name) const {
  const auto found = edited_.find(name);
  return found != edited_.end() ? found->second.value : isForgotten_ ? Expr() : submitted(name);
}

Expr SymbolicJob::present(const Expr& expr, int depth) {
  if (!expr || depth > kMostDepth || !isPlainOverJob(expr)) return {};
  bool isKnown = true;
  const Expr result = classad::rewrite(expr, [&](const Expr& node) {
    if (node.kind() != classad::Kind::Attribute || !isKnown) return Expr();
    if (node.name().starts_with(kAsSubmitted)) {
      const std::string_view name = node.name().substr(kAsSubmitted.size());
      consulted_.emplace(name);
      isKnown = lasts(name);
      return node;
    }
    const Expr value = node.scope() == classad::Scope::Target
                           ? Expr()
                           : present(written(std::string(node.name())), depth + 1);
    isKnown = static_cast<bool>(value);
    return value ? Expr::parentheses(value) : node;
  });
  return isKnown && !isLarge(result) ? result : Expr();
}

Expr SymbolicJob::guardOf(const TransformOutcome& outcome) {
  const TransformCondition* const condition = outcome.transform->condition();
  isGuardExact_ = true;
  if (condition == nullptr) return {};
  if (const Expr test = present(condition->expr)) return isTrue(test);
  // Any job may be one that it runs for.
  isGuardExact_ = false;
  return isTrue(submitted(outcome.transform->knob->name()));
}

void SymbolicJob::forget() {
  isForgotten_ = true;
  for (auto& [name, entry] : edited_) entry.value = {};
}

void SymbolicJob::leaveOut(std::string name, bool isOverwritten) {
  model_.edits.push_back({std::move(name), transform_->knob, statement_, isOverwritten});
}

void SymbolicJob::set(const std::string& name, Expr value) {
  const Expr before = written(name);
  if (value && guard_) value = before ? Expr::conditional(guard_, value, before) : Expr();
  // The schedd has the last word on these.
  if (matchesAnyWildcard(name, {"Owner", "User", "OsUser", "ClusterId", "ProcId", "Requirements", "Rank"}) ||
      schedd_.knob("SYSTEM_SECURE_JOB_ATTRS").lists(name) || schedd_.knob("SECURE_JOB_ATTRS").lists(name) ||
      (value && isLarge(value)))
    value = {};
  const bool isOverwritten = facts::jobLifeOf(name, schedd_.version()) != facts::JobLife::Submitted;
  if (!value || !isGuardExact_ || !lasts(name)) leaveOut(name, isOverwritten);
  Edited& entry = edited_[name];
  entry.value = std::move(value);
  entry.transform = transform_->knob;
  entry.isSet =
      entry.isSet || statement_->verb != Verb::Rename || !equalsIgnoreCase(name, statement_->name.str());
}

void SymbolicJob::followSet(const TransformStep& step) {
  const std::string& name = statement_->name.str();
  Expr value = step.expr;
  if (statement_->verb == Verb::EvalSet) {
    const bool isConstant = !step.edits.empty() && value && !value.hasUnknown() &&
                            classad::references(value).empty() &&
                            step.edits.front().after.kind() == classad::Kind::Literal;
    give(name, isConstant && step.value.grounds.areFirm() ? step.edits.front().after : Expr(), false);
    value = isConstant ? step.edits.front().after : present(value);
  } else if (value) {
    give(name, step.value.grounds.areFirm() ? value : Expr(), true);
    const auto isItself = [&name](const Expr& node) { return node.isAttribute(name); };
    if (!isPlainOverJob(value) || mayVary(value) || hasNode(value, isItself)) value = {};
  }
  if (!step.value.grounds.areFirm() ||
      (value && (value.kind() == classad::Kind::List || hasNode(value, isFilledIn))))
    value = {};
  // A value of another type than a proof allows for leaves the attribute open.
  const std::string_view typeTest = typeTestOf(name, schedd_.version());
  const auto isReal = [](const Expr& node) { return node.literal().type() == classad::Type::Real; };
  if (value && !typeTest.empty() &&
      (classad::references(value).empty() ? !classad::evaluate(Expr::call(typeTest, {value})).isTrue()
                                          : hasNode(value, isReal)))
    value = {};

  if (statement_->verb != Verb::Default) return set(name, value);
  const Expr before = written(name);
  set(name, value && before ? Expr::conditional(isUndefined(before), value, before) : Expr());
  edited_[name].takesUndefinedForAbsent = true;
}

void SymbolicJob::followMove(const TransformStep& step) {
  const std::string& from = statement_->name.str();
  const std::string& to = step.value.text.str();
  if (statement_->verb != Verb::Delete) {
    if (!isAttributeName(to)) return;
    give(to, {}, false);
    if (varying_.contains(from)) {
      varying_.insert(to);
      model_.given.back().mayVary = true;
    }
    const Expr source = present(own(from));
    const Expr before = written(to);
    set(to, source && before ? Expr::conditional(isUndefined(source), before, source) : Expr());
    edited_[to].takesUndefinedForAbsent = true;
    if (!typeTestOf(to, schedd_.version()).empty()) leaveOut(to);
  }
  if (statement_->verb == Verb::Copy) return;
  set(from, isAlwaysThere(from) ? Expr() : undefined());
  edited_[from].isRenamed |= statement_->verb == Verb::Rename;
}

void SymbolicJob::follow(const TransformStep& step) {
  const Verb verb = statement_->verb;
  const bool moves = verb == Verb::Copy || verb == Verb::Rename;
  const bool namesAreKnown = !statement_->name.hasHole() && !(moves && step.value.text.hasHole());
  if (verb == Verb::Delete && statement_->isPattern && namesAreKnown) {
    UnmodelledEdit pattern{{}, transform_->knob, statement_};
    for (const auto& [name, entry] : edited_) {
      if (!pattern.mayChange(name)) continue;
      set(name, isAlwaysThere(name) ? Expr() : undefined());
      pattern.followed.insert(name);
    }
    return model_.edits.push_back(std::move(pattern));
  }
  if (statement_->isPattern || !namesAreKnown) {
    forget();
    give({}, {}, false);
    return leaveOut({});
  }
  if (statement_->nameIsSpoilt || step.effect == TransformStep::Effect::Skipped) {
    if (verb != Verb::Delete) leaveOut(moves ? step.value.text.str() : statement_->name.str());
    if (!statement_->nameIsSpoilt && !moves) set(statement_->name.str(), {});
    return;
  }
  moves || verb == Verb::Delete ? followMove(step) : followSet(step);
}

void SymbolicJob::follow(const TransformOutcome& outcome) {
  transform_ = outcome.transform;
  const Expr guard = guardOf(outcome);
  const bool isExact = isGuardExact_;
  int depth = 0;
  // The rest may not run.
  bool mayHaveEnded = !transform_->grounds.areFirm();
  auto step = outcome.steps.begin();
  for (const TransformStatement& statement : transform_->statements) {
    statement_ = &statement;
    depth += statement.verb == Verb::If ? 1 : statement.verb == Verb::Endif ? -1 : 0;
    if (step == outcome.steps.end() || step->statement != &statement) continue;
    const TransformStep& taken = *step++;
    if (taken.reach == Reach::Dormant && outcome.transform->grounds.areFirm()) continue;
    const bool isSure = !mayHaveEnded && (depth == 0 || taken.reach == Reach::Sure);
    guard_ =
        isSure ? guard : isTrue(submitted(cat(transform_->knob->name(), '_', step - outcome.steps.begin())));
    isGuardExact_ = isSure && isExact;
    if (statement.verb == Verb::Error && isGuardExact_ && guard_)
      model_.invariants.push_back({Expr::unary(Op::Not, Expr::parentheses(guard_)), transform_->knob});
    mayHaveEnded |= statement.verb == Verb::Stop || statement.verb == Verb::Unreadable;
    if (statement.verb == Verb::Unreadable) {
      forget();
      give({}, {}, false);
      leaveOut({});
    }
    if (!keywordOf(statement.verb).empty() && statement.verb != Verb::EvalMacro) follow(taken);
  }
}

// What was submitted is what is queued, unless a statement changed it. And where the submitted value only
// decides whether it stays, the jobs that come out are those that the transforms would leave as they are.
Expr SymbolicJob::overQueuedJob(const Expr& expr, std::vector<Expr>& domains) const {
  return classad::rewrite(expr, [&](const Expr& node) {
    if (node.kind() != classad::Kind::Attribute) return Expr();
    if (!node.name().starts_with(kAsSubmitted)) return own(node.name());
    const std::string_view name = node.name().substr(kAsSubmitted.size());
    const auto entry = edited_.find(name);
    const bool isKept =
        entry == edited_.end() ? !isForgotten_ : entry->second.isRenamed && !entry->second.isSet;
    const bool isJobs = !startsWithIgnoreCase(name, "JOB_TRANSFORM_");
    if (isJobs && (isKept || (entry != edited_.end() && !consulted_.contains(name)))) return own(name);
    if (const std::string_view test = typeTestOf(name, schedd_.version()); !test.empty()) {
      const Expr typed = Expr::call(test, {node});
      domains.push_back(isAlwaysThere(name) ? typed : Expr::binary(Op::Or, typed, isUndefined(node)));
    }
    return node;
  });
}

QueueModel SymbolicJob::finish() && {
  for (const auto& [name, entry] : edited_) {
    if (!entry.value || !lasts(name) || (entry.isRenamed && !entry.isSet)) continue;
    model_.invariants.push_back({Expr::binary(Op::Is, own(name), Expr::parentheses(entry.value)),
                                 entry.transform, name, entry.takesUndefinedForAbsent});
  }
  for (QueueInvariant& invariant : model_.invariants) {
    std::vector<Expr> terms;
    Expr condition = overQueuedJob(invariant.condition, terms);
    const std::string_view typeTest = typeTestOf(invariant.attribute, schedd_.version());
    // A proof has no job with a value of the wrong type, and must not lose the job that it came from.
    if (!typeTest.empty() && condition.child(1).child(0).kind() != classad::Kind::Literal) {
      const Expr value = condition.child(1);
      Expr fits = Expr::call(typeTest, {value});
      if (!isAlwaysThere(invariant.attribute)) fits = Expr::binary(Op::Or, fits, isUndefined(value));
      condition = Expr::binary(Op::Or, condition, Expr::unary(Op::Not, Expr::parentheses(fits)));
    }
    terms.push_back(std::move(condition));
    invariant.condition = classad::chain(Op::And, terms);
  }
  for (GivenValue& given : model_.given) {
    std::vector<Expr> domains;
    if (given.onlyIf) given.onlyIf = overQueuedJob(given.onlyIf, domains);
  }
  return std::move(model_);
}

}  // namespace condor_policy::schedd
