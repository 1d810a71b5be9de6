#include "engine/schedd/transform_run.h"

#include <algorithm>
#include <utility>

#include "engine/config/condition.h"
#include "engine/config/expander.h"
#include "engine/config/rewriter.h"
#include "engine/schedd/submit_commands.h"
#include "engine/schedd/transform_edits.h"

namespace condor_policy::schedd {
namespace {

using config::Taken;
using Effect = TransformStep::Effect;
using Reach = TransformStep::Reach;

constexpr CondorVersion kMacroFunctionsOnlyLog{25, 13, 2};

classad::Context readingInto(classad::Reads& reads, classad::Context context) {
  context.reads = &reads;
  return context;
}

class UnknownMaps final : public classad::UserMapper {
 public:
  classad::Value map(std::string_view /*name*/, std::string_view /*key*/) const override {
    return classad::Value::unknown();
  }
};

const UnknownMaps kUnknownMaps;

}  // namespace

// One transform's statements, from top to bottom.
class TransformRun::Pass {
 public:
  Pass(TransformRun& run, TransformOutcome& outcome)
      : run_(run), state_(run.state_), config_(run.daemon_.config()), outcome_(outcome) {}

  void runAll() {
    for (const TransformStatement& statement : outcome_.transform->statements) {
      const std::size_t before = outcome_.steps.size();
      visit(statement);
      if (outcome_.steps.size() == before || isAnyJob()) continue;
      TransformStep& step = outcome_.steps.back();
      if (step.effect == Effect::Fails || step.effect == Effect::Fatal) {
        if (step.reach == Reach::Sure) {
          outcome_.fate = TransformFate::Failed;
          return;
        }
        step.effect = Effect::MayFail;
      }
      if (statement.verb == Verb::Stop && step.reach == Reach::Sure) return;
    }
  }

 private:
  struct OpenIf {
    // An arm has been taken for sure, or the whole `if` lies in an arm that was not.
    bool isDecided = false;
    // How the present arm is reached, if it is.
    std::optional<Reach> arm = {};
    // From the first arm that may not be taken: the state before it, and after each such arm.
    std::optional<TransformState> before = {};
    std::optional<TransformState> after = {};
    bool testsVersion = false;
  };

  bool isAnyJob() const { return run_.subject_ == RunSubject::AnyJob; }
  bool isLive() const { return open_.empty() || open_.back().arm.has_value(); }

  Reach reach() const {
    Reach least = outcome_.fate == TransformFate::MayApply ? Reach::Possible : Reach::Sure;
    for (const OpenIf& open : open_)
      least = std::max(least, open.arm.value_or(open.after ? Reach::Possible : Reach::Sure));
    return least;
  }

  TransformStep& begin(const TransformStatement& statement) {
    return outcome_.steps.emplace_back(TransformStep{&statement, reach()});
  }

  void visit(const TransformStatement& statement) {
    switch (statement.verb) {
      case Verb::If: open_.push_back({.isDecided = !isLive()}); return enterArm(statement);
      case Verb::Elif:
      case Verb::Else: leaveArm(); return enterArm(statement);
      case Verb::Endif: return leaveIf();
      case Verb::Misnested: return begin(statement).fail(Effect::Fails, statement.problem);
      case Verb::Ignored: return;
      default:
        if (isLive()) execute(begin(statement));
    }
  }

  void enterArm(const TransformStatement& statement) {
    OpenIf& open = open_.back();
    const bool isOutOfReach = open_.size() > 1 && !open_[open_.size() - 2].arm;
    const std::string_view written = config::conditionProper(statement.value.str());
    open.testsVersion |= startsWithIgnoreCase(written, "version");
    Taken taken = open.isDecided ? Taken::No : Taken::Yes;
    if (!open.isDecided && statement.verb != Verb::Else) taken = test(begin(statement));
    // `if false` is how people comment out a block.
    const bool isSwitchedOff = open.testsVersion || matchesAnyWildcard(written, {"false", "0", "no"});
    if (taken == Taken::No && (!isAnyJob() || isOutOfReach || isSwitchedOff)) return;
    open.arm = taken == Taken::No                      ? Reach::Dormant
               : taken == Taken::Unknown || open.after ? Reach::Possible
                                                       : Reach::Sure;
    open.isDecided |= taken == Taken::Yes;
    if (open.arm != Reach::Sure) open.before = state_;
  }

  void leaveArm() {
    OpenIf& open = open_.back();
    if (open.arm == Reach::Possible) {
      if (open.after) state_.merge(*open.after);
      open.after = state_;
    }
    if (open.arm && open.arm != Reach::Sure && open.before) state_ = *open.before;
    open.arm.reset();
  }

  void leaveIf() {
    leaveArm();
    const OpenIf& open = open_.back();
    if (open.after && open.isDecided) state_ = *open.after;
    if (open.after && !open.isDecided) state_.merge(*open.after);
    open_.pop_back();
  }

  // False if the step cannot go on.
  bool expand(TransformStep& step, const config::TracedText& text) {
    if (run_.bytes_ > kMaxTransformBytes) {
      step.value.text = config::holeAt({.span = text.span()}, config::Hole::Failure);
      const std::string limit = cat(kMaxTransformBytes >> 20, " MiB, which is the limit");
      step.fail(Effect::MayFail, {"the macros of these transforms grow past " + limit, text.span()});
      return false;
    }
    step.value = config_.expandText(text, &state_);
    run_.bytes_ += step.value.text.size() + step.value.references.size() * sizeof(config::Reference);
    for (const config::Premise& premise : step.value.grounds.premises()) {
      // What made a macro or an attribute unknown is among the grounds already.
      if (premise.kind != config::PremiseKind::Failure && !premise.name.empty() &&
          !state_.find(premise.name) && premise.name != "EVAL")
        run_.grounds_.add(premise);
    }
    if (step.value.failures.empty()) return true;
    const config::ExpansionFailure& failure = step.value.failures.front();
    using Kind = config::FailureKind;
    const bool onlyLogs = failure.kind == Kind::Function && config_.version() >= kMacroFunctionsOnlyLog;
    if (failure.kind == Kind::Limit) run_.bytes_ = kMaxTransformBytes + 1;
    step.fail(failure.kind == Kind::Limit ? Effect::MayFail
              : onlyLogs                  ? Effect::Skipped
                                          : Effect::Fatal,
              {failure.message, failure.span ? failure.span : text.span()});
    return false;
  }

  Taken isDefined(std::string_view name) {
    const std::optional<config::LocalMacros::Macro> local = state_.find(name);
    const config::Expansion raw = local ? config::Expansion{.text = local->text} : config_.raw(name);
    run_.grounds_.add(raw.grounds);
    if (raw.text.size() > raw.text.holes().size() * config::kHoleText.size()) return Taken::Yes;
    return raw.text.empty() && raw.setting.unread == nullptr ? Taken::No : Taken::Unknown;
  }

  Taken test(TransformStep& step) {
    const config::TracedText& written = step.statement->value;
    if (!expand(step, written)) return Taken::Unknown;
    const auto verdict =
        config::testCondition(step.value.text, hasText(written.str(), "$"),
                              {config_.version(), [this](std::string_view name) { return isDefined(name); }});
    if (verdict) return *verdict;
    const std::string_view text = config::conditionProper(step.value.text.str());
    const std::string expanded = step.value.text.str() == written.str() || step.value.text.hasHole()
                                     ? ""
                                     : cat(" (it expands to '", trim(step.value.text.str()), "')");
    const auto expr = classad::parse(
        text, {.version = config_.version(), .syntax = classad::Syntax::New, .stopsEarly = true});
    const bool isKeyword = matchesAnyWildcard(text, {"defined *", "defined(*", "version*"});
    if (!expr || isKeyword || config::isLegalName(text.substr(text.starts_with('-') ? 1 : 0))) {
      step.fail(Effect::Fails,
                {cat("this is not a condition", expanded, ": ", verdict.error()), written.span()});
      return Taken::Unknown;
    }
    // HTCondor evaluates any other text, and takes a result of false for a failure to evaluate it.
    const classad::Value value = run_.subject_ == RunSubject::NoJob ? classad::Value()
                                 : step.value.text.hasHole()
                                     ? classad::Value::unknown()
                                     : state_.evaluate(*expr).value_or(classad::Value());
    if (!value.isTrue()) {
      const char* const cause = run_.subject_ == RunSubject::NoJob
                                    ? "the 'if' of a route cannot test an expression"
                                    : "an 'if' on an expression fails unless the expression is true";
      step.fail(value.isUnknown() ? Effect::MayFail : Effect::Fails, {cat(cause, expanded), written.span()});
      if (isAnyJob() || !value.isUnknown()) return Taken::Unknown;
    }
    return trimLeft(step.value.text.str()).starts_with('!') ? Taken::No : Taken::Yes;
  }

  void execute(TransformStep& step) {
    const TransformStatement& statement = *step.statement;
    switch (statement.verb) {
      case Verb::Invalid: return step.fail(Effect::Fails, statement.problem);
      case Verb::Assign: return assign(step);
      case Verb::Unreadable:
        if (isAnyJob()) state_.forgetAttributes();
        if (isAnyJob()) state_.forgetMacros();
        return step.fail(Effect::MayFail, statement.problem);
      case Verb::Stop:
        if (step.reach != Reach::Sure) step.fail(Effect::MayFail, {"it may stop here", statement.span()});
        return;
      case Verb::Error:
        if (expand(step, statement.value))
          step.fail(Effect::Fails,
                    {"it stops with the error: " + step.value.text.display(), statement.span()});
        return;
      default:
        if (run_.subject_ != RunSubject::NoJob && expand(step, statement.value))
          carryOut(step, state_, config_.version(), isAnyJob());
    }
  }

  void assign(TransformStep& step) {
    const TransformStatement& statement = *step.statement;
    if (!expand(step, statement.name)) return;
    if (step.value.text.hasHole()) return state_.forgetMacros();
    std::string name = step.value.text.str();
    if (name.starts_with('+') || name.starts_with('-')) {
      return state_.setMacro(cat(kCustomAttributePrefix, name.substr(1)),
                             name.front() == '+' ? statement.value : config::TracedText());
    }
    if (!config::isLegalName(name)) {
      return step.fail(Effect::Fails,
                       {cat("'", name, "' cannot be the name of a macro"), statement.name.span()});
    }
    config::Rewriter rewriter(statement.value, {.accept = [&name](const config::MacroCall& call) {
                                return call.function == config::MacroFunction::None &&
                                       equalsIgnoreCase(call.name(), name);
                              }});
    const std::optional<config::LocalMacros::Macro> local = state_.find(name);
    const config::TracedText earlier = local ? local->text : config_.raw(name).text;
    // A value that holds its own name would be put in for ever.
    for (std::size_t left = statement.value.size(); left > 0 && run_.bytes_ <= kMaxTransformBytes; --left) {
      const std::optional<config::Rewriter::Found> found = rewriter.next();
      if (!found) break;
      rewriter.replace(earlier.empty() ? config::defaultOf(found->text, config::kNoReference) : earlier);
      run_.bytes_ += earlier.size();
    }
    config::TracedText value;
    if (statement.appendsWith && !earlier.empty() && run_.bytes_ <= kMaxTransformBytes) {
      value = earlier;
      value.append(*statement.appendsWith, {.span = statement.span()});
      run_.bytes_ += earlier.size();
    }
    value.append(std::move(rewriter).finish());
    if (isAnyJob() && run_.bytes_ <= kMaxTransformBytes) {
      step.value = config_.expandText(value, &state_);
      run_.bytes_ += step.value.text.size();
    }
    state_.setMacro(name, std::move(value));
  }

  TransformRun& run_;
  TransformState& state_;
  const config::Config& config_;
  TransformOutcome& outcome_;
  std::vector<OpenIf> open_;
};

Diagnostic TransformOutcome::describeFailure(const TransformStep& step, std::string_view daemon) const {
  const std::string& knob = transform->knob->name();
  const std::string what =
      step.effect == Effect::Fatal ? cat(daemon, " exits or hangs in ", knob) : knob + " fails";
  return {cat(what, ": ", step.problem.message), step.problem.span};
}

Diagnostic TransformOutcome::describeDoubt(const TransformStep& step) const {
  return {cat("we cannot follow ", transform->knob->name(), " to its end: ", step.problem.message),
          step.problem.span};
}

TransformRun::TransformRun(const pool::Daemon& daemon, const classad::Ad& job,
                           const classad::Context& context)
    : daemon_(daemon), subject_(RunSubject::OneJob), state_(job, readingInto(reads_, context)) {}

TransformRun::TransformRun(const pool::Daemon& daemon, RunSubject subject)
    : daemon_(daemon),
      subject_(subject),
      state_(subject == RunSubject::AnyJob ? std::nullopt : std::optional(classad::Ad()),
             readingInto(reads_, {.version = daemon.version(), .userMapper = &kUnknownMaps})) {}

TransformOutcome TransformRun::apply(const Transform& transform) {
  grounds_.add(transform.grounds);
  TransformOutcome outcome{&transform, TransformFate::Applied, state_.ad()};
  if (transform.loadError && subject_ != RunSubject::AnyJob) return {&transform, TransformFate::NotLoaded};
  if (const TransformCondition* const condition = transform.condition()) {
    // An evaluation that fails counts as a match.
    const classad::Value value = state_.evaluate(condition->expr).value_or(classad::Value::boolean(true));
    outcome.fate = value.isUnknown() ? TransformFate::MayApply
                   : value.isTrue()  ? TransformFate::Applied
                                     : TransformFate::NotMatched;
  }
  if (outcome.fate == TransformFate::NotMatched && subject_ != RunSubject::AnyJob) return outcome;
  const std::optional<TransformState> before =
      outcome.fate != TransformFate::Applied ? std::optional(state_) : std::nullopt;
  Pass(*this, outcome).runAll();
  if (before) state_.merge(*before);
  return outcome;
}

TransformOutcome TransformRun::force(const Transform& transform) {
  grounds_.add(transform.grounds);
  TransformOutcome outcome{&transform, TransformFate::Applied, state_.ad()};
  Pass(*this, outcome).runAll();
  return outcome;
}

std::vector<TransformOutcome> TransformRun::forceOneOf(const std::vector<const Transform*>& transforms) {
  const TransformState before = state_;
  std::vector<TransformOutcome> outcomes;
  for (const Transform* transform : transforms) {
    const TransformState others = std::exchange(state_, before);
    outcomes.push_back(force(*transform));
    if (outcomes.size() > 1) state_.merge(others);
  }
  if (transforms.empty()) {
    state_.forgetAttributes();
    state_.forgetMacros();
  }
  return outcomes;
}

std::optional<config::TracedText> TransformRun::macro(const std::string& name) const {
  if (!state_.hasMacro(name)) return std::nullopt;
  return daemon_.config().expandText({cat("$(", name, ")"), {}}, &state_).text.trimmed();
}

}  // namespace condor_policy::schedd
