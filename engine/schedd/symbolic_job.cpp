#include "engine/schedd/symbolic_job.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/policy.h"
#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using classad::Op;
using classad::Value;

constexpr std::size_t kMostNodes = 500;
constexpr int kMostDepth = 8;

Expr own(std::string_view name) { return Expr::attribute(name, classad::Scope::My); }
Expr submitted(std::string_view name) { return own(cat(kAsSubmitted, name)); }
Expr undefined() { return Expr::literal(Value::undefined()); }
Expr truth(bool value) { return Expr::literal(Value::boolean(value)); }
Expr isUndefined(const Expr& value) { return Expr::binary(Op::Is, value, undefined()); }
Expr negation(const Expr& test) { return Expr::unary(Op::Not, Expr::parentheses(test)); }
// Any number but 0 counts as true.
Expr isTrue(const Expr& test) {
  return Expr::binary(Op::Is, Expr::binary(Op::And, test, truth(true)), truth(true));
}

// Empty if a part that counts is.
Expr either(const Expr& test, const Expr& ifTrue, const Expr& ifFalse) {
  if (test && test.kind() == classad::Kind::Literal) return test.literal().isTrue() ? ifTrue : ifFalse;
  return test && ifTrue && ifFalse ? Expr::conditional(test, ifTrue, ifFalse) : Expr();
}

bool isLarge(const Expr& expr) {
  std::size_t nodes = 0;
  if (expr) classad::walk(expr, [&nodes](const Expr&) { return ++nodes <= kMostNodes; });
  return nodes > kMostNodes;
}

// $$(Name) is filled in from the slot when the job starts.
bool isFilledIn(const Expr& node) { return hasText(node.literal().toString().value_or(""), "$$("); }

bool readsAnAd(const Expr& expr) {
  return expr && std::ranges::any_of(classad::references(expr),
                                     [](const Expr& name) { return !name.isAttribute("CurrentTime"); });
}

// Both are empty if they are not known.
struct Held {
  // A name without kAsSubmitted is looked up when the value is used.
  Expr value;
  // Whether the job has the attribute at all, be it UNDEFINED.
  Expr isThere;
};

struct Edited {
  Held held;
  // The expression over a slot that the last statement gave every job, if it did.
  Expr overSlot;
  const pool::Knob* transform = nullptr;
  bool takesUndefinedForAbsent = false;
  // RENAME has taken it away. The queue still has it as it was submitted, unless another statement set it.
  bool isRenamed = false;
  bool maybeSet = false;
  bool surelySet = false;
};

class SymbolicJob {
 public:
  // It adds to `values.varying`. What it finds holds only if it has had nothing to add.
  SymbolicJob(LastingValues& values, const NameSet& leftToSite) : values_(values) {
    const pool::Daemon& submit = values_.schedd.host().viewAs("SUBMIT");
    std::map<std::string, const pool::Knob*, LessIgnoreCase> sources;
    for (const std::string request : {"RequestCpus", "RequestMemory", "RequestDisk"})
      sources[request] = &submit.knob("JOB_DEFAULT_" + request);
    for (const char* list : {"SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS"}) {
      if (!submit.knob(list).isKnown()) model_.given.push_back({{}, Expr::unknown(), &submit.knob(list)});
      // An item may begin with + or MY.
      for (const std::string& item : submit.knob(list).list())
        sources[item.substr(item.find_last_of("+.") + 1)] = &submit.knob(list);
    }
    const classad::Ad plain = plainJob({.schedd = &values_.schedd});
    for (const auto& [name, knob] : sources) {
      const Expr value = plain.find(name);
      if (!value) continue;
      const bool isFirm = submit.knob(name).grounds().areFirm() && knob->grounds().areFirm();
      const bool varies = values_.mayVary(value);
      if (varies) values_.varying.insert(name);
      const Expr known = isFirm && !values_.readsSlot(value) ? value : Expr::unknown();
      model_.given.push_back({name, known, knob, varies, {}, readsAnAd(value)});
    }
    for (const std::string& name : leftToSite) {
      const Expr given = sources.contains(name) ? plain.find(name) : Expr();
      Edited& entry = edited_[name];
      entry.transform = given ? sources[name] : &submit.knob("SUBMIT_ATTRS");
      if (given && (given.kind() != classad::Kind::Literal || !submit.knob(name).grounds().areFirm())) {
        model_.edits.push_back({name, entry.transform});
      } else {
        entry.held = {given ? given : undefined(), truth(static_cast<bool>(given))};
      }
    }
  }

  // The outcome is that of a run on any job.
  void follow(const TransformOutcome& outcome) {
    using Reach = TransformStep::Reach;
    transform_ = outcome.transform;
    const Expr guard = guardOf(outcome);
    const bool isExact = isGuardExact_;
    int depth = 0;
    // The rest may not run.
    bool mayHaveEnded = !transform_->grounds.areFirm();
    auto step = outcome.steps.begin();
    for (const TransformStatement& statement : transform_->statements) {
      statement_ = &statement;
      overSlot_ = {};
      depth += statement.verb == Verb::If ? 1 : statement.verb == Verb::Endif ? -1 : 0;
      if (step == outcome.steps.end() || step->statement != &statement) continue;
      const TransformStep& taken = *step++;
      if (taken.reach == Reach::Dormant && transform_->grounds.areFirm()) continue;
      const bool isSure = !mayHaveEnded && (depth == 0 || taken.reach == Reach::Sure);
      guard_ = isSure ? guard
                      : isTrue(submitted(cat(transform_->knob->name(), '_', step - outcome.steps.begin())));
      isGuardExact_ = isSure && isExact;
      if (statement.verb == Verb::Error && isGuardExact_ && guard_)
        model_.invariants.push_back({negation(guard_), transform_->knob});
      mayHaveEnded |= statement.verb == Verb::Stop || statement.verb == Verb::Unreadable;
      if (statement.verb == Verb::Unreadable) loseEverything();
      if (!keywordOf(statement.verb).empty() && statement.verb != Verb::EvalMacro) follow(taken);
    }
  }

  QueueModel finish() && {
    for (const auto& [name, entry] : edited_) {
      if (entry.overSlot && values_.staysWritten(name))
        model_.inEveryJob = model_.inEveryJob.with(name, entry.overSlot);
      if (!entry.held.value || !values_.staysWritten(name)) continue;
      if (!entry.isRenamed || entry.surelySet) {
        model_.invariants.push_back({entry.held.value, entry.transform, name, entry.takesUndefinedForAbsent,
                                     values_.varying.contains(name)});
      } else if (entry.maybeSet) {
        model_.edits.push_back({name, entry.transform});
      }
    }
    for (QueueInvariant& invariant : model_.invariants) invariant.condition = finished(invariant);
    for (GivenValue& given : model_.given) {
      std::vector<Expr> domains;
      if (given.onlyIf) given.onlyIf = overQueuedJob(given.onlyIf, domains);
    }
    return std::move(model_);
  }

 private:
  // A statement with a pattern or a hole may have changed it.
  bool isLost(std::string_view name) const {
    return std::ranges::any_of(model_.edits, [name](const UnmodelledEdit& edit) {
      return edit.attribute.empty() && edit.mayChange(name);
    });
  }

  Held held(const std::string& name) const {
    if (const auto found = edited_.find(name); found != edited_.end()) return found->second.held;
    if (isLost(name)) return {};
    return {submitted(name), isAlwaysThere(name) ? truth(true) : negation(isUndefined(submitted(name)))};
  }

  // With each name replaced by its present value. Empty if that is not known.
  Expr present(const Expr& expr, int depth = 0) {
    if (!expr || depth > kMostDepth || !isPlainOverJob(expr)) return {};
    bool isKnown = true;
    const Expr result = classad::rewrite(expr, [&](const Expr& node) {
      if (node.kind() != classad::Kind::Attribute || !isKnown) return Expr();
      if (node.name().starts_with(kAsSubmitted)) {
        const std::string_view name = node.name().substr(kAsSubmitted.size());
        consulted_.emplace(name);
        isKnown = values_.lasts(name);
        return node;
      }
      const Expr value = node.scope() == classad::Scope::Target
                             ? Expr()
                             : present(held(std::string(node.name())).value, depth + 1);
      isKnown = static_cast<bool>(value);
      return value ? Expr::parentheses(value) : node;
    });
    return isKnown && !isLarge(result) ? result : Expr();
  }

  Expr guardOf(const TransformOutcome& outcome) {
    const TransformCondition* const condition = outcome.transform->condition();
    isGuardExact_ = true;
    if (condition == nullptr) return {};
    if (const Expr test = present(condition->expr)) return isTrue(test);
    // Any job may be one that it runs for.
    isGuardExact_ = false;
    return isTrue(submitted(outcome.transform->knob->name()));
  }

  void give(std::string name, const Expr& value, bool mayVary, bool readsItsAd = false) {
    if (mayVary) values_.varying.insert(name);
    model_.given.push_back({std::move(name), value ? value : Expr::unknown(), transform_->knob, mayVary,
                            isGuardExact_ ? guard_ : Expr(), readsItsAd});
  }

  void loseEverything() {
    for (auto& [name, entry] : edited_) {
      entry.held = {};
      entry.overSlot = {};
    }
    give({}, {}, false);
    model_.edits.push_back({{}, transform_->knob, statement_});
  }

  void set(const std::string& name, Held after) {
    const pool::Daemon& schedd = values_.schedd;
    if (guard_) {
      const Held before = held(name);
      after = {either(guard_, after.value, before.value), either(guard_, after.isThere, before.isThere)};
    }
    // The schedd has the last word on these, or the model gives them itself.
    if (facts::isListedIn("Owner User OsUser ClusterId ProcId QDate Requirements Rank", name) ||
        schedd.knob("SYSTEM_SECURE_JOB_ATTRS").lists(name) || schedd.knob("SECURE_JOB_ATTRS").lists(name) ||
        isLarge(after.value) || isLarge(after.isThere))
      after = {};
    if (!after.value || !isGuardExact_ || !values_.staysWritten(name)) {
      const bool isOverwritten = facts::jobLifeOf(name, schedd.version()) != facts::JobLife::Submitted;
      model_.edits.push_back({name, transform_->knob, statement_, isOverwritten, !isGuardExact_});
    }
    Edited& entry = edited_[name];
    entry.held = std::move(after);
    entry.overSlot = facts::isListedIn("Requirements Rank", name) ? Expr() : overSlot_;
    entry.transform = transform_->knob;
    const bool isRenamed = statement_->verb == Verb::Rename && equalsIgnoreCase(name, statement_->name.str());
    entry.isRenamed |= isRenamed;
    entry.maybeSet |= !isRenamed;
    entry.surelySet |=
        !isRenamed && !guard_ && (statement_->verb == Verb::Set || statement_->verb == Verb::EvalSet);
  }

  void remove(const std::string& name) {
    // The queue then has it as UNDEFINED, which for a TimerRemove is not the same as absent.
    if (std::ranges::any_of(model_.given,
                            [&](const auto& one) { return equalsIgnoreCase(one.attribute, name); }))
      give(name, undefined(), false);
    set(name, isAlwaysThere(name) ? Held() : Held{undefined(), truth(false)});
  }

  // Of a SET, a DEFAULT or an EVALSET. Empty if it cannot be followed.
  Expr valueOf(const TransformStep& step) {
    const std::string& name = statement_->name.str();
    const bool isKnown = step.expr && !step.expr.hasUnknown() && step.value.grounds.areFirm();
    if (statement_->verb == Verb::EvalSet) {
      const bool isConstant = isKnown && !step.edits.empty() && classad::references(step.expr).empty() &&
                              step.edits.front().after.kind() == classad::Kind::Literal;
      give(name, isConstant ? step.edits.front().after : Expr(), false);
      return isConstant ? step.edits.front().after : isKnown ? present(step.expr) : Expr();
    }
    if (!isKnown) {
      give(name, {}, values_.mayVary(statement_->value.str()) || values_.mayVary(step.value.text.str()),
           !statement_->value.str().starts_with('"'));
      return {};
    }
    const bool readsSlot = values_.readsSlot(step.expr);
    give(name, readsSlot ? Expr() : step.expr, values_.mayVary(step.expr), readsAnAd(step.expr));
    if (readsSlot && statement_->verb == Verb::Set && !guard_ && isPlainOverJob(step.expr, true) &&
        typeTestOf(name, values_.schedd.version()).empty())
      overSlot_ = step.expr;
    const auto isItself = [&name](const Expr& node) { return node.isAttribute(name); };
    return isPlainOverJob(step.expr, true) && !readsSlot && !hasNode(step.expr, isItself) ? step.expr
                                                                                          : Expr();
  }

  void followSet(const TransformStep& step) {
    const std::string& name = statement_->name.str();
    const CondorVersion version = values_.schedd.version();
    Expr value = valueOf(step);
    if (value && (value.kind() == classad::Kind::List || hasNode(value, isFilledIn))) value = {};
    // A value that a proof does not allow for leaves the attribute open.
    const auto isReal = [](const Expr& node) { return node.literal().type() == classad::Type::Real; };
    if (value && !typeTestOf(name, version).empty()) {
      const bool isConstant = classad::references(value).empty() && isPlainOverJob(value);
      if (isConstant ? !isInRange(name, classad::evaluate(value), version) : hasNode(value, isReal))
        value = {};
    }
    if (statement_->verb != Verb::Default) return set(name, {value, truth(true)});
    const Held before = held(name);
    set(name, {either(before.isThere, before.value, value), truth(true)});
    edited_[name].takesUndefinedForAbsent = true;
  }

  void followMove(const TransformStep& step) {
    const std::string& from = statement_->name.str();
    const std::string& to = step.value.text.str();
    if (statement_->verb != Verb::Delete) {
      if (!isAttributeName(to)) return;
      give(to, {}, values_.varying.contains(from),
           std::ranges::any_of(model_.given, [&from](const GivenValue& one) {
             return one.readsItsAd && equalsIgnoreCase(one.attribute, from);
           }));
      // The copy is of the expression, and not of its value.
      const Held source = present(own(from)) && present(held(from).isThere) ? held(from) : Held();
      const Held before = held(to);
      set(to, {either(source.isThere, source.value, before.value),
               either(source.isThere, truth(true), before.isThere)});
      edited_[to].takesUndefinedForAbsent = true;
      if (!typeTestOf(to, values_.schedd.version()).empty())
        model_.edits.push_back({to, transform_->knob, statement_});
    }
    if (statement_->verb != Verb::Copy) remove(from);
  }

  void follow(const TransformStep& step) {
    const Verb verb = statement_->verb;
    const bool moves = verb == Verb::Copy || verb == Verb::Rename;
    const bool namesAreKnown = !statement_->name.hasHole() && !(moves && step.value.text.hasHole());
    if (verb == Verb::Delete && statement_->isPattern && namesAreKnown) {
      UnmodelledEdit pattern{{}, transform_->knob, statement_};
      for (const auto& [name, entry] : edited_) {
        if (!pattern.mayChange(name)) continue;
        remove(name);
        pattern.followed.insert(name);
      }
      return model_.edits.push_back(std::move(pattern));
    }
    if (statement_->isPattern || !namesAreKnown) return loseEverything();
    if (statement_->nameIsSpoilt || step.effect == TransformStep::Effect::Skipped) {
      if (verb == Verb::Delete) return;
      const std::string& name = moves ? step.value.text.str() : statement_->name.str();
      // The queue gets the value under the proper name.
      if (statement_->nameIsSpoilt) give(name, {}, values_.mayVary(statement_->value.str()), true);
      return set(name, {});
    }
    statement_->movesOrDeletes() ? followMove(step) : followSet(step);
  }

  // What was submitted is what is queued, unless a statement changed it. And where the submitted value only
  // decides whether it stays, the jobs that come out are those that the transforms would leave as they are.
  Expr overQueuedJob(const Expr& expr, std::vector<Expr>& domains) const {
    return classad::rewrite(expr, [&](const Expr& node) {
      if (node.kind() != classad::Kind::Attribute || node.isAttribute("CurrentTime")) return Expr();
      if (!node.name().starts_with(kAsSubmitted)) return own(node.name());
      const std::string_view name = node.name().substr(kAsSubmitted.size());
      const auto entry = edited_.find(name);
      const bool standsForItself =
          entry == edited_.end() ? !isLost(name) : !entry->second.maybeSet || !consulted_.contains(name);
      if (standsForItself && !startsWithIgnoreCase(name, "JOB_TRANSFORM_")) return own(name);
      if (const std::string_view test = typeTestOf(name, values_.schedd.version()); !test.empty()) {
        const Expr typed = Expr::call(test, {node});
        domains.push_back(isAlwaysThere(name) ? typed : Expr::binary(Op::Or, typed, isUndefined(node)));
      }
      return node;
    });
  }

  Expr finished(const QueueInvariant& invariant) const {
    std::vector<Expr> terms;
    Expr condition = overQueuedJob(invariant.condition, terms);
    if (!invariant.attribute.empty()) {
      const Expr value = Expr::parentheses(condition);
      const std::string_view typeTest = typeTestOf(invariant.attribute, values_.schedd.version());
      const bool mayNotFit = !typeTest.empty() && condition.kind() != classad::Kind::Literal;
      condition = Expr::binary(Op::Is, own(invariant.attribute), value);
      // A proof has no job with a value of the wrong type, and must not lose the job that it came from.
      if (mayNotFit) {
        Expr fits = Expr::call(typeTest, {value});
        if (!isAlwaysThere(invariant.attribute)) fits = Expr::binary(Op::Or, fits, isUndefined(value));
        condition = Expr::binary(Op::Or, condition, negation(fits));
      }
    }
    terms.push_back(std::move(condition));
    return classad::chain(Op::And, terms);
  }

  LastingValues& values_;
  std::map<std::string, Edited, LessIgnoreCase> edited_;
  // The names whose submitted value decides more than whether it stays.
  NameSet consulted_;
  // Of the transform and the statement in hand. The guard is empty if the statement runs for every job.
  const Transform* transform_ = nullptr;
  const TransformStatement* statement_ = nullptr;
  Expr guard_;
  Expr overSlot_;
  bool isGuardExact_ = true;
  QueueModel model_;
};

}  // namespace

QueueModel followTransforms(const std::vector<TransformOutcome>& outcomes, const NameSet& leftToSite,
                            LastingValues& values) {
  // An expression may read one that a later statement makes vary.
  while (true) {
    const std::size_t varying = values.varying.size();
    SymbolicJob job(values, leftToSite);
    for (const TransformOutcome& outcome : outcomes) job.follow(outcome);
    if (values.varying.size() == varying) return std::move(job).finish();
  }
}

}  // namespace condor_policy::schedd
