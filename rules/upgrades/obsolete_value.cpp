#include "engine/classad/dialect.h"
#include "engine/classad/evaluate.h"
#include "engine/classad/long_chain.h"
#include "rules/expressions/expression_knobs.h"
#include "rules/upgrades/dated_knobs.h"

namespace condor_policy::rules {
namespace {

// A word that a knob once took.
struct DroppedWord {
  std::string_view knob;
  std::string_view word;
  std::string_view reader;
  CondorVersion droppedIn;
  std::string_view effect;
  std::string_view remedy;
};

constexpr std::array kDroppedWords = std::to_array<DroppedWord>({
    {"CGROUP_MEMORY_LIMIT_POLICY",
     "soft",
     "STARTER",
     {10, 5},
     "jobs get no memory limit",
     "write hard, or write custom and set CGROUP_HARD_MEMORY_LIMIT_EXPR"},
    {"DEFAULT_UNIVERSE",
     "standard",
     "SUBMIT",
     {8, 9, 3},
     "a job that names no universe is refused",
     "write vanilla"},
});

constexpr CondorVersion kClassAdTransformsDeprecated{25, 0};
constexpr CondorVersion kClassAdTransformsIgnored{25, 8};
constexpr CondorVersion kClassAdRoutesIgnored{24, 10};

bool isSitesOwn(const pool::Knob& knob) { return knob.isWritten() && !knob.expansion().setting.conditional; }

void checkDroppedWords(lint::RuleContext& context, const pool::Host& host) {
  for (const DroppedWord& dropped : kDroppedWords) {
    const auto isForKnob = [&](const std::string& name) { return endsWithIgnoreCase(name, dropped.knob); };
    if (host.version() < dropped.droppedIn || std::ranges::none_of(host.config().assignedNames(), isForKnob))
      continue;
    const pool::Knob& knob = host.viewAs(dropped.reader).knob(dropped.knob);
    if (!isSitesOwn(knob) || !equalsIgnoreCase(knob.text(), dropped.word)) continue;
    context.add({.message = cat(dropped.effect, ": HTCondor dropped '", dropped.word, "' as a value of ",
                                dropped.knob, " in ", releaseName(dropped.droppedIn)),
                 .primary = knob.valueSpan(),
                 .fix = lint::Fix::advice(std::string(dropped.remedy)),
                 .restsOn = {&knob}});
  }
}

// The knobs that a list names and that are written as one ClassAd, in square brackets.
std::vector<const pool::Knob*> writtenAsClassAd(const pool::Daemon& daemon, const std::string& prefix) {
  std::vector<const pool::Knob*> found;
  for (const std::string& name : daemon.knob(prefix + "NAMES").list()) {
    const pool::Knob& knob = daemon.knob(prefix + name);
    if (isSitesOwn(knob) && knob.text().starts_with('[')) found.push_back(&knob);
  }
  return found;
}

void checkClassAdSyntax(lint::RuleContext& context, const pool::Host& host) {
  const auto add = [&context](const pool::Knob& knob, const std::string& effect, Severity severity) {
    context.add({.message = cat(knob.name(), effect),
                 .primary = knob.nameSpan(),
                 .fix = lint::Fix::advice("write it as statements, such as REQUIREMENTS, SET and EVALSET"),
                 .severity = severity,
                 .restsOn = {&knob}});
  };
  const pool::Daemon* const schedd = host.daemon(pool::DaemonKind::Schedd);
  if (schedd != nullptr && host.version() >= kClassAdTransformsDeprecated) {
    const bool isIgnored = host.version() >= kClassAdTransformsIgnored;
    for (const pool::Knob* knob : writtenAsClassAd(*schedd, "JOB_TRANSFORM_")) {
      add(*knob,
          cat(isIgnored ? " changes no job: from " : " still works, but from ",
              releaseName(kClassAdTransformsIgnored), " the schedd ignores a transform in [ ... ]"),
          isIgnored ? Severity::Warning : Severity::Note);
    }
  }
  if (host.version() < kClassAdRoutesIgnored) return;
  for (const pool::Daemon* daemon : host.daemons()) {
    if (daemon->subsystem() != "JOB_ROUTER") continue;
    for (const pool::Knob* knob : writtenAsClassAd(*daemon, "JOB_ROUTER_ROUTE_")) {
      add(*knob,
          cat(" routes no job: from ", releaseName(kClassAdRoutesIgnored),
              " the router ignores a route in [ ... ]"),
          Severity::Warning);
    }
  }
}

void checkLongChains(lint::RuleContext& context, const pool::Host& host) {
  if (!classad::kOperatorsCountAsDepth.include(host.version())) return;
  for (const ExpressionKnob& where : context.shared<ExpressionKnobs>(host)) {
    if (!classad::hasOverlongChain(where.knob->expr())) continue;
    context.add(
        {.message = cat(where.effectOfNoValue(), " whenever it reaches its chain of more than ",
                        classad::kMaxReferenceDepth, " operators: from 25.13 HTCondor gives up on one"),
         .primary = where.knob->nameSpan(),
         .fix = lint::Fix::advice("test a list with member() or stringListMember() instead"),
         .restsOn = {where.knob}});
  }
}

void checkObsoleteValue(lint::RuleContext& context, const pool::Host& host) {
  checkDroppedWords(context, host);
  checkClassAdSyntax(context, host);
  checkLongChains(context, host);
}

}  // namespace

extern const lint::Rule kObsoleteValue{
    .name = "obsolete-value",
    .group = &lint::kUpgrades,
    .summary = "A value or a syntax that only earlier releases understood.",
    .why = R"(The knob is still read, so the daemon starts, but it no longer does what the value asks. With
`CGROUP_MEMORY_LIMIT_POLICY = soft`, jobs have had no memory limit since 10.5. A route that is written as a ClassAd,
in `[ ... ]`, is ignored from 24.10, and so is such a job transform from 25.8. From 25.0 to 25.7 the transform gets a
note. From 25.13, an expression fails if it has a chain of more than 400 operators, as a long list of users may.)",
    .exceptions =
        R"(If the host runs an older release, say so with `--condor-version` or in the project file.)",
    .bad = R"(use ROLE : Execute
CGROUP_MEMORY_LIMIT_POLICY = soft
)",
    .good = R"(use ROLE : Execute
CGROUP_MEMORY_LIMIT_POLICY = hard
)",
    .upstream = "vanilla_proc.cpp; job_transforms.cpp, `initAndReconfig`; JobRouter.cpp, `ParseRoute`",
    .checkHost = checkObsoleteValue,
};

}  // namespace condor_policy::rules
