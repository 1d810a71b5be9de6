#include "engine/classad/walk.h"
#include "engine/schedd/admission.h"
#include "engine/schedd/failed_term.h"
#include "engine/schedd/gates.h"
#include "engine/schedd/job_router.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/slots.h"
#include "rules/expressions/site_attributes.h"
#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

// Of one execute host, and the jobs of one file.
constexpr std::size_t kMostSlotsTried = 256;
constexpr std::size_t kMostJobsTried = 20;

// A slot with only what the files settle for good: all else that HTCondor may put there is unknown.
classad::Ad settledPartOf(const classad::Ad& slot, const pool::Daemon& startd, const SiteAttributes& site) {
  const auto isStated = [&startd](const char* own, const char* detected) {
    const pool::Knob& knob = startd.knob(startd.knob(own).isWritten() ? own : detected);
    return knob.grounds().areFirm();
  };
  classad::AdBuilder ad(slot);
  for (const std::string_view name : slot.names()) {
    const bool isSize = (equalsIgnoreCase(name, "Cpus") && isStated("NUM_CPUS", "DETECTED_CPUS")) ||
                        (equalsIgnoreCase(name, "Memory") && isStated("MEMORY", "DETECTED_MEMORY"));
    const bool isPolicy = matchesAnyWildcard(name, {"Start", "Requirements", "WithinResourceLimits"});
    if (!isPolicy && !isSize && site.standard(name, startd.version())) ad.set(name, classad::Expr::unknown());
  }
  return ad.build();
}

// A partitionable slot's cores and memory fall as jobs arrive, so only "at least so many" fails for good.
bool mayPassOnSmallerSlot(const classad::Expr& term) {
  const auto isSize = [](const classad::Expr& node) {
    return node.isAttribute("Cpus") || node.isAttribute("Memory");
  };
  const bool asksForMore =
      (term.op() == classad::Op::GreaterEqual || term.op() == classad::Op::Greater) && isSize(term.child(0));
  return !asksForMore && std::ranges::any_of(classad::references(term), isSize);
}

// One false term of the job's Requirements is enough, whatever the unknown ones are.
classad::Expr falseTermOf(const classad::Ad& job, const classad::Ad& slot, const classad::Context& context) {
  const auto isThere = [&](const std::string& name) { return job.has(name) || slot.has(name); };
  for (const classad::Expr& term : classad::flatten(job.find("Requirements"), classad::Op::And)) {
    if (std::ranges::all_of(classad::referencedNames(term), isThere) &&
        classad::evaluate(term, job, &slot, context).isFalse())
      return term;
  }
  return {};
}

// Why the two can never match; nothing if they may.
std::optional<std::string> lastingMismatch(classad::Ad job, classad::Ad slot, const pool::Daemon& startd,
                                           const SiteAttributes& site) {
  constexpr int kMostRounds = 8;
  for (int round = 0; round < kMostRounds; ++round) {
    classad::Reads ofJob;
    classad::Reads ofSlot;
    const classad::Value wanted = classad::evaluateAttribute("Requirements", job, &slot,
                                                             {.version = startd.version(), .reads = &ofJob});
    const classad::Value admitted = classad::evaluateAttribute(
        "Requirements", slot, &job, {.version = startd.version(), .reads = &ofSlot});
    bool lacksSome = false;
    for (const classad::Reads* reads : {&ofJob, &ofSlot}) {
      for (const classad::AttributeRead& read : reads->attributes) {
        const bool isSlots = (read.side == classad::Side::My) == (reads == &ofSlot);
        const std::optional<facts::Attribute>& standard = site.standard(read.name, startd.version());
        const bool mayAppear = standard
                                   ? standard->isOn(isSlots ? facts::Carrier::Slot : facts::Carrier::Job) &&
                                         (isSlots || !startsWithIgnoreCase(read.name, "Request"))
                                   : isSlots && site.slotsMayHaveOthers(startd);
        classad::Ad& ad = isSlots ? slot : job;
        if (read.present || !mayAppear || job.has(read.name) || slot.has(read.name)) continue;
        ad = ad.with(read.name, classad::Expr::unknown());
        lacksSome = true;
      }
    }
    if (lacksSome) continue;
    const classad::Context context{.version = startd.version()};
    if (const classad::Expr never = wanted.isUnknown() ? falseTermOf(job, slot, context)
                                    : wanted.isTrue()  ? classad::Expr()
                                                       : job.find("Requirements")) {
      const schedd::FailedTerm failed = schedd::findFailedTerm(never, {}, job, &slot, context);
      return mayPassOnSmallerSlot(failed.term) ? std::nullopt
                                               : std::optional("in the job's Requirements, " + failed.words);
    }
    const classad::Value start = classad::evaluateAttribute("Start", slot, &job, context);
    if (admitted.isTrue() || admitted.isUnknown() || start.isTrue() || start.isUnknown() ||
        containsIgnoreCase(startd.knob("START").text(), "userMap"))
      break;
    const schedd::FailedTerm failed = schedd::findFailedTerm(slot.find("Start"), {}, slot, &job, context);
    return mayPassOnSmallerSlot(failed.term) ? std::nullopt : std::optional("in START, " + failed.words);
  }
  return std::nullopt;
}

std::optional<lint::Finding> findNoSlot(lint::RuleContext& context, const pool::Daemon& schedd,
                                        const classad::Ad& job) {
  const std::vector<const pool::Daemon*> startds = context.pool().daemons(pool::DaemonKind::Startd);
  const bool mayGoElsewhere = schedd.knob("FLOCK_TO").isSet() || schedd::routerOn(schedd.host()) != nullptr;
  if (startds.empty() || mayGoElsewhere || startd::integerIn(job, "JobUniverse") != 5) return std::nullopt;
  const auto& site = context.shared<SiteAttributes>();
  lint::Finding finding{.message = "no slot of the pool can ever run the job", .isAboutMissing = true};
  for (const pool::Daemon* startd : startds) {
    const startd::SlotPlan plan = startd::planSlots(*startd);
    if (plan.slots.empty() || plan.slots.size() > kMostSlotsTried) return std::nullopt;
    std::optional<std::string> why;
    for (const classad::Ad& slot : startd::makeSlots(*startd, plan, {startd->host().name()})) {
      why = lastingMismatch(job, settledPartOf(slot, *startd, site), *startd, site);
      if (!why) return std::nullopt;
    }
    finding.evidence.push_back(cat("on ", startd->host().name(), ", ", why.value_or("")));
    for (const char* name : {"START", "STARTD_ATTRS"}) finding.restsOn.push_back(&startd->knob(name));
  }
  return finding;
}

void checkJobsCanRun(lint::RuleContext& context, const SourceFile& file) {
  const auto& reading = context.shared<SubmitReading>(file);
  if (context.pool().hosts().empty() || reading.jobs().empty()) return;
  const schedd::SubmitHost host(context.pool(), reading.schedd());
  const auto report = [&context](const schedd::SubmittedJob& job, const std::string& effect,
                                 const Diagnostic& cause) {
    lint::Finding finding{
        .message = effect + cause.message, .primary = job.queue, .severity = Severity::Error};
    if (cause.span) finding.related.push_back({cause.span, "the cause is here"});
    context.add(std::move(finding));
  };
  const schedd::SubmittedJob& last = reading.jobs().back();
  if (const auto tooMany = last.isFromFactory || reading.schedd().host().isStandIn()
                               ? std::nullopt
                               : schedd::refusalOfCount(reading.schedd(), reading.survey().jobCount))
    return report(last, "the schedd refuses the jobs: ", tooMany->cause);
  for (std::size_t at = 0; at < std::min(reading.jobs().size(), kMostJobsTried); ++at) {
    const schedd::SubmittedJob& job = reading.jobs()[at];
    const schedd::Arrival arrival = host.receive(job.ad, startd::kDefaultNow, job.isFromFactory);
    if (!arrival.doubts.empty() || arrival.grounds.has(config::PremiseKind::UnreadFile)) return;
    // The schedd adds these from the user's credentials.
    if (arrival.refusal && matchesAnyWildcard(arrival.refusal->cause.message, {"*x509*", "*AuthToken*"}))
      return;
    if (arrival.refusal) return report(job, "the schedd refuses the job: ", arrival.refusal->cause);
    const schedd::Passage passage = schedd::passGates(host, arrival.queued, startd::kDefaultNow);
    if (passage.closed) return report(job, "the job can never start: ", passage.closed->cause);
    if (std::optional<lint::Finding> finding = findNoSlot(context, reading.schedd(), arrival.queued)) {
      finding->primary = job.queue;
      return context.add(*std::move(finding));
    }
  }
}

}  // namespace

extern const lint::Rule kSubmitCannotRun{
    .name = "submit-cannot-run",
    .group = &lint::kSubmit,
    .summary = R"(The pool's schedd would refuse the job, or none of the pool's slots could ever run it.)",
    .why = R"(When a pool's config is given too, the job is taken through the submit host's transforms, submit
requirements and limits. It is then matched against each execute host's slots, with all that changes or that only the
machine can tell left unknown. `condor-policy job` and `explain` show the details.)",
    .exceptions =
        R"(It rests on neither the user's name nor assumed hardware. The slots are not tried if the submit
host flocks or routes jobs. Only the first 20 jobs of a file are tried.)",
    .bad = R"(# host: ep
use ROLE : Execute
NUM_CPUS = 8
# submit: job
executable = run.sh
request_cpus = 16
queue
)",
    .good = R"(# host: ep
use ROLE : Execute
NUM_CPUS = 8
# submit: job
executable = run.sh
request_cpus = 8
queue
)",
    .upstream = "condor_schedd.V6/qmgmt.cpp, `CheckTransaction`",
    .checkSubmitFile = checkJobsCanRun,
};

}  // namespace condor_policy::rules
