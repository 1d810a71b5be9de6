#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/schedd/jobs.h"
#include "engine/schedd/periodic_policy.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;

// Dates that go on ageing while a job waits.
constexpr std::array<std::string_view, 3> kStaleDates = {"EnteredCurrentStatus", "JobStartDate",
                                                         "JobCurrentStartDate"};

// What has happened to a job, as against what it asked for.
constexpr std::array<std::string_view, 14> kProgress = {
    "JobStatus",       "EnteredCurrentStatus", "JobStartDate",        "JobCurrentStartDate", "QDate",
    "NumJobStarts",    "JobRunCount",          "NumShadowStarts",     "ImageSize",           "DiskUsage",
    "ResidentSetSize", "MemoryUsage",          "RemoteWallClockTime", "RemoteUserCpu"};

template <typename Names>
bool readsAnyOf(const Expr& expr, const Names& names) {
  return std::ranges::any_of(ownReferences(expr), [&names](const Expr& reference) {
    return std::ranges::any_of(names, [&](std::string_view name) { return reference.isAttribute(name); });
  });
}

class PeriodicTrial {
 public:
  PeriodicTrial(lint::RuleContext& context, const ExpressionKnob& where)
      : where_(where),
        context_(context),
        evaluation_{.now = startd::kDefaultNow, .version = where.daemon->version()},
        queued_(schedd::plainJob({.schedd = where.daemon})) {
    const auto& site = context.shared<SiteAttributes>();
    for (const Expr& reference : ownReferences(where.knob->expr())) {
      if (!queued_.has(reference.name()) && !site.standard(reference.name(), evaluation_.version) &&
          site.isGiven(reference.name(), facts::Carrier::Job)) {
        queued_ = queued_.with(reference.name(), Expr::unknown());
      }
    }
    started_ = schedd::startJob(queued_);
  }

  void run() {
    for (const Expr& clause : classad::flatten(where_.knob->expr(), classad::Op::Or)) {
      if (!checkNewJob(clause, queued_, "queued") && !checkNewJob(clause, started_, "started"))
        checkWaitingJob(clause);
    }
  }

 private:
  std::string_view verb() const { return where_.purpose == Purpose::PeriodicHold ? " holds" : " removes"; }

  bool checkNewJob(const Expr& clause, const classad::Ad& job, std::string_view event) {
    const classad::Trace steps = trace(clause, job, nullptr, evaluation_);
    if (!classad::evaluate(schedd::periodicTest(clause), job, nullptr, evaluation_).isTrue()) return false;
    lint::Finding finding = {
        .message = cat(where_.knob->name(), verb(), " an ordinary job as soon as it is ", event)};
    bool testsRequest = false;
    for (const classad::DecidingTerm& term : decidingTerms(steps)) {
      const classad::Step& step = steps.steps[term.step];
      if (step.value.type() != classad::Type::Boolean && step.value.isTrue()) {
        finding.message +=
            cat(": this gives ", unparse(step.value), ", and a number of 1 or more counts as true");
        finding.fix = lint::Fix::advice("put the '?' and its branches in parentheses, inside the comparison");
        where_.report(context_, clause, std::move(finding));
        return true;
      }
      testsRequest = testsRequest || (!ownReferences(step.expr).empty() && !readsAnyOf(step.expr, kProgress));
    }
    // Picking jobs by what they are or ask for is the administrator's choice.
    if (testsRequest) return true;
    std::vector<std::string> inputs;
    for (const classad::Input& input : inputsOf(steps, 0)) {
      inputs.push_back(input.value.toInteger() == evaluation_.now ? input.name + " is now" : describe(input));
    }
    if (!inputs.empty()) finding.evidence.push_back("it is true when " + listInWords(inputs));
    finding.fix = lint::Fix::advice("check the direction of each comparison, and what it makes of a new job");
    where_.report(context_, clause, std::move(finding));
    return true;
  }

  // A job that once ran, was evicted and has waited since.
  void checkWaitingJob(const Expr& clause) {
    constexpr std::int64_t kYear = std::int64_t{365} * 86400;
    if (!readsAnyOf(clause, kStaleDates) || readsAnyOf(clause, std::array{"JobStatus"})) return;
    const classad::Ad evicted = started_.with("JobStatus", classad::Value::integer(1)).without("ShadowBday");
    classad::Ad waiting = evicted;
    std::string_view date;
    for (const std::string_view name : kStaleDates) {
      waiting = waiting.with(name, classad::Value::integer(startd::kDefaultNow - kYear));
      if (readsAnyOf(clause, std::array{name})) date = name;
    }
    if (!evaluate(clause, waiting, nullptr, evaluation_).isTrue()) return;
    const std::string guarded = cat("(JobStatus == 2 && ", where_.textOf(clause), ')');
    lint::Fix fix = lint::Fix::advice("add 'JobStatus == 2 &&' to limit running jobs only");
    if (clause.precedence() >= precedence(classad::Op::And))
      fix = where_.rewrite(clause.range(), guarded, fix.description);
    where_.report(context_, clause,
                  {.message = cat(where_.knob->name(), " also", verb(),
                                  " jobs that are only waiting: it limits the time since ", date,
                                  " without testing JobStatus"),
                   .fix = std::move(fix)});
  }

  const ExpressionKnob& where_;
  lint::RuleContext& context_;
  classad::Context evaluation_;
  classad::Ad queued_;
  classad::Ad started_;
};

void checkPeriodicVictims(lint::RuleContext& context, const ExpressionKnob& where) {
  if (where.purpose == Purpose::PeriodicHold || where.purpose == Purpose::PeriodicRemove)
    PeriodicTrial(context, where).run();
}

}  // namespace

extern const lint::Rule kPeriodicHitsWrongJobs{
    .name = "periodic-hits-wrong-jobs",
    .group = &lint::kSchedd,
    .summary = "A periodic hold or removal that strikes new jobs, or jobs that are only waiting.",
    .why = R"(The schedd evaluates these policies for waiting jobs too, and a job keeps its start dates
after an eviction, so a run-time limit with no test of JobStatus also ends a long wait. Any number but 0
counts as true, so a `? :` that swallows the comparison before it strikes every job.)",
    .exceptions =
        "Limits on usage, on counts and on the time since QDate, and tests of what a job is or asks for.",
    .bad = R"(use ROLE : Submit
SYSTEM_PERIODIC_REMOVE = time() - EnteredCurrentStatus > 2 * 86400
)",
    .good = R"(use ROLE : Submit
SYSTEM_PERIODIC_REMOVE = JobStatus == 2 && time() - EnteredCurrentStatus > 2 * 86400
)",
    .upstream = "condor_utils/user_job_policy.cpp, `AnalyzePolicy`",
    .checkHost = lint::forEach<ExpressionKnobs, checkPeriodicVictims>,
};

}  // namespace condor_policy::rules
