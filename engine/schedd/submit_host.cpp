#include "engine/schedd/submit_host.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/facts/attributes.h"
#include "engine/schedd/failed_term.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using Effect = TransformStep::Effect;

Expr parseRequirement(const pool::Knob& knob, CondorVersion version) {
  const config::TracedText& text = knob.expansion().text;
  const auto parsed = classad::parse(
      text.str(),
      {.version = version, .holes = text.holes(), .syntax = classad::Syntax::New, .stopsEarly = true});
  if (parsed) return withPlainScopes(*parsed, "SCHEDD", "JOB");
  return parsed.error().holeMayBeCause ? Expr::unknown() : Expr();
}

classad::Ad scheddAd(const pool::Daemon& schedd) {
  classad::AdBuilder ad;
  for (const facts::Attribute& attribute : facts::allAttributes(schedd.version())) {
    if (attribute.isOn(facts::Carrier::Schedd) && !attribute.isPattern())
      ad.set(attribute.name, Expr::unknown());
  }
  for (const char* list : {"SCHEDD_ATTRS", "SCHEDD_EXPRS", "SYSTEM_SCHEDD_ATTRS"}) {
    for (const std::string& name : schedd.knob(list).list()) {
      if (schedd.knob(name).isSet()) ad.set(name, schedd.knob(name).expr());
    }
  }
  return ad.setString("MyType", "Scheduler").build();
}

bool readsNumber(const classad::Reads& reads) {
  return reads.wholeAd || std::ranges::any_of(reads.attributes, [](const classad::AttributeRead& read) {
           return equalsIgnoreCase(read.name, "ProcId") || equalsIgnoreCase(read.name, "GlobalJobId");
         });
}

SubmitRefusal refusalBy(const TransformOutcome& outcome, const TransformStep& step) {
  return {outcome.transform->knob->name(), outcome.describeFailure(step, "the schedd"),
          step.effect == Effect::Fatal ? "" : "Failed to apply a required job transform."};
}

}  // namespace

std::vector<AttributeChange> changesBetween(const classad::Ad& before, const classad::Ad& after,
                                            const std::vector<TransformOutcome>& outcomes) {
  std::map<std::string, AttributeChange, LessIgnoreCase> touched;
  for (const TransformOutcome& outcome : outcomes) {
    for (const TransformStep& step : outcome.steps) {
      for (const AttributeEdit& edit : step.edits) {
        touched[edit.attribute] = {{edit.attribute, before.find(edit.attribute), after.find(edit.attribute)},
                                   outcome.transform,
                                   step.statement->span()};
      }
    }
  }
  const auto textOf = [](const Expr& value) {
    return value ? classad::unparse(value, classad::Style::Old) : "";
  };
  std::vector<AttributeChange> changes;
  for (auto& [name, change] : touched) {
    if (textOf(change.edit.before) != textOf(change.edit.after)) changes.push_back(std::move(change));
  }
  return changes;
}

void addGrounds(const classad::Reads& reads, const UserMaps& maps, bool hasUnknown,
                config::Grounds& grounds) {
  using Kind = config::PremiseKind;
  if (reads.random) grounds.add({Kind::RandomChoice, "random", "random() draws another value each time"});
  if (!reads.limit.empty())
    grounds.add({Kind::Failure, "limit", "an evaluation was stopped at " + reads.limit});
  if (!hasUnknown) return;
  for (const config::Premise& unread : maps.unread()) grounds.add(unread);
}

SubmitHost::SubmitHost(const pool::Pool& pool, const pool::Daemon& schedd)
    : schedd_(schedd), maps_(pool, schedd), ad_(scheddAd(schedd)) {
  const CondorVersion version = schedd.version();
  hasGates_ = schedd.knob("START_VANILLA_UNIVERSE").isSet() || schedd.knob("MAX_JOBS_RUNNING").integer() == 0;
  for (std::string& name : listedNames(schedd.knob("JOB_TRANSFORM_NAMES"))) {
    const std::string knob = "JOB_TRANSFORM_" + name;
    if (trim(schedd.config().raw(knob).text.str()).empty()) continue;
    Transform& transform = transforms_.emplace_back(readTransform(schedd, knob, std::move(name)));
    if (transform.isOldForm && version >= kOldTransformsRemoved) {
      transform.loadError = {cat("HTCondor ", version.text(), " no longer reads the [ ... ] form"),
                             transform.knob->nameSpan()};
    }
  }
  for (const std::string& name : listedNames(schedd.knob("SUBMIT_REQUIREMENT_NAMES"))) {
    const pool::Knob& knob = schedd.knob("SUBMIT_REQUIREMENT_" + name);
    if (!knob.isSet()) continue;
    requirements_.push_back({name, &knob, parseRequirement(knob, version),
                             parseRequirement(schedd.knob(knob.name() + "_REASON"), version),
                             schedd.knob(knob.name() + "_IS_WARNING").boolean() == true});
  }
}

classad::Context SubmitHost::contextAt(std::int64_t now) const {
  return {.now = now, .version = schedd_.version(), .seed = 1, .userMapper = &maps_};
}

Arrival SubmitHost::receive(const classad::Ad& job, std::int64_t now, bool isFromFactory) const {
  Arrival arrival{.submitted = job, .transformed = job, .queued = job};
  for (const char* name : {"JOB_TRANSFORM_NAMES", "SUBMIT_REQUIREMENT_NAMES"}) {
    const pool::Knob& list = schedd_.knob(name);
    arrival.grounds.add(list.grounds());
    // A file that was not read is among the grounds, as it is for any knob.
    if (!list.isKnown() && list.expansion().text.firstHole() != config::Hole::UnreadFile)
      arrival.doubts.push_back({cat("a part of ", name, " is not in the files"), list.valueSpan()});
  }
  const bool runsTwice = isFromFactory && schedd_.version() >= CondorVersion{10, 0} &&
                         schedd_.knob("TRANSFORM_FACTORY_AND_JOB_ADS").boolean().value_or(true);
  const classad::Context context = contextAt(now);
  transform(arrival, context);
  if (runsTwice && !arrival.refusal) transform(arrival, context);
  if (!arrival.refusal) store(arrival);
  if (!arrival.refusal) testRequirements(arrival, context);
  return arrival;
}

void SubmitHost::transform(Arrival& arrival, const classad::Context& context) const {
  TransformRun run(schedd_, arrival.transformed, context);
  bool hasUnknown = false;
  for (const Transform& transform : transforms_) {
    const TransformOutcome& outcome = arrival.transforms.emplace_back(run.apply(transform));
    hasUnknown |= outcome.fate == TransformFate::MayApply;
    for (const TransformStep& step : outcome.steps) {
      hasUnknown |= step.reach != TransformStep::Reach::Sure ||
                    std::ranges::any_of(step.edits, &AttributeEdit::leavesUnknown);
    }
    if (const TransformStep* const doubt = outcome.doubt())
      arrival.doubts.push_back(outcome.describeDoubt(*doubt));
    if (const TransformStep* const failure = outcome.failure()) {
      arrival.refusal = refusalBy(outcome, *failure);
      break;
    }
  }
  arrival.transformed = run.ad();
  arrival.grounds.add(run.grounds());
  addGrounds(run.reads(), maps_, hasUnknown, arrival.grounds);
  arrival.readsJobNumber |= readsNumber(run.reads());
}

// The schedd writes to the queue each attribute that was set or deleted. RENAME's removal is not among those.
void SubmitHost::store(Arrival& arrival) const {
  classad::AdBuilder queued(arrival.submitted);
  const bool ignoresSecure = schedd_.knob("IGNORE_ATTEMPTS_TO_SET_SECURE_JOB_ATTRS").boolean().value_or(true);
  for (const TransformOutcome& outcome : arrival.transforms) {
    for (const TransformStep& step : outcome.steps) {
      for (const AttributeEdit& edit : step.edits) {
        const std::string& name = edit.attribute;
        if (equalsIgnoreCase(name, "ProcId") ||
            (step.statement->verb == Verb::Rename && !edit.after && step.reach == TransformStep::Reach::Sure))
          continue;
        const bool isSecure = schedd_.knob("SYSTEM_SECURE_JOB_ATTRS").lists(name) ||
                              schedd_.knob("SECURE_JOB_ATTRS").lists(name);
        if (isSecure && ignoresSecure) continue;
        if (isSecure || !isAttributeName(name)) {
          const std::string why = isSecure ? name + " is a secure attribute, which only the schedd may set"
                                           : cat("'", name, "' cannot be the name of an attribute");
          arrival.refusal =
              refusalBy(outcome, {.effect = Effect::Fails, .problem = {why, step.statement->span()}});
          return;
        }
        const Expr value = step.statement->nameIsSpoilt ? edit.after : arrival.transformed.find(name);
        queued.set(name, value ? value : Expr::literal(classad::Value::undefined()));
      }
    }
  }
  arrival.queued = queued.build();
}

void SubmitHost::testRequirements(Arrival& arrival, const classad::Context& context) const {
  using Kind = RequirementResult;
  classad::Reads reads;
  classad::Context reading = context;
  reading.reads = &reads;
  const classad::Ad* const job = &arrival.transformed;
  bool hasUnknown = false;
  for (const SubmitRequirement& requirement : requirements_) {
    const pool::Knob& knob = *requirement.knob;
    arrival.grounds.add(knob.grounds());
    RequirementOutcome& outcome = arrival.requirements.emplace_back(RequirementOutcome{&requirement});
    const classad::Value value = classad::evaluate(requirement.test, ad_, job, reading);
    if (!requirement.test) outcome.kind = Kind::NotLoaded;
    if (!requirement.test || value.isTrue()) continue;
    outcome.cause = whyNotTrue(knob, requirement.test, ad_, *job, context);
    if (value.isUnknown()) {
      outcome.kind = Kind::Unknown;
      hasUnknown = true;
      arrival.doubts.push_back(
          {cat("we cannot tell whether the job meets ", knob.name()), outcome.cause.span});
      continue;
    }
    const classad::Value reason = classad::evaluate(requirement.reason, ad_, job, reading);
    outcome.message =
        !value.isFalse() ? cat("Submit requirement ", requirement.name, " evaluated to non-boolean.")
        : reason.isUnknown()
            ? "<unknown>"
            : reason.toString().value_or(cat("Submit requirement ", requirement.name, " not met."));
    outcome.kind = value.isFalse() && requirement.onlyWarns ? Kind::Warns : Kind::Refuses;
    if (outcome.kind == Kind::Warns) continue;
    arrival.refusal = {
        knob.name(),
        {cat("it does not meet ", knob.name(), ": ", outcome.cause.message), outcome.cause.span},
        outcome.message};
    break;
  }
  addGrounds(reads, maps_, hasUnknown, arrival.grounds);
  arrival.readsJobNumber |= readsNumber(reads);
}

Result<const pool::Daemon*> chooseSchedd(const pool::Pool& pool, const std::optional<std::string>& host) {
  if (host) {
    if (const pool::Host* const named = pool.findHost(*host)) return &named->viewAs(pool::DaemonKind::Schedd);
    const std::vector<std::string> names = mapEach(pool.hosts(), &pool::Host::name);
    return Diagnostic{
        cat("there is no host '", *host, "'"), {}, {{{}, "the hosts are " + listInWords(names, "and", 12)}}};
  }
  const auto hasPolicy = [](const pool::Host& one) {
    return std::ranges::any_of(one.config().assignedNames(), [](const std::string& name) {
      return matchesAnyWildcard(name, {"*JOB_TRANSFORM_NAMES", "*SUBMIT_REQUIREMENT_NAMES",
                                       "*JOB_ROUTER_ROUTE_NAMES", "*JOB_ROUTER_ENTRIES"});
    });
  };
  const std::vector<const pool::Daemon*> running = pool.daemons(pool::DaemonKind::Schedd);
  for (const pool::Daemon* schedd : running) {
    if (hasPolicy(schedd->host())) return schedd;
  }
  for (const pool::Host* other : pool.hosts()) {
    if (running.empty() && !other->statesItsDaemons() && hasPolicy(*other))
      return &other->viewAs(pool::DaemonKind::Schedd);
  }
  return &pool.daemonOrDefaults(pool::DaemonKind::Schedd);
}

}  // namespace condor_policy::schedd
