#include "engine/schedd/gates.h"

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/universes.h"
#include "engine/schedd/failed_term.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;

// The ad against which a job that runs on the submit host is matched.
classad::Ad localAd(const pool::Daemon& schedd) {
  classad::AdBuilder ad;
  for (const std::string_view name : splitAny("TotalLocalJobsRunning TotalSchedulerJobsRunning "
                                              "TotalLocalJobsIdle TotalSchedulerJobsIdle JobsRunning"))
    ad.setInteger(name, 0);
  for (const std::string_view name :
       splitAny("OpSysVer OpSysAndVer MaxJobsRunning MaxJobsSubmitted MaxJobsPerOwner JobsIdle JobsStarted "
                "NumOwners NumSubmitters UidDomain"))
    ad.set(name, Expr::unknown());
  // We take the host to be large enough, unless its size is stated.
  constexpr std::int64_t kPlenty = std::int64_t{1} << 50;
  for (const auto& [name, knobName] :
       {std::pair("Cpus", "DETECTED_CPUS"), std::pair("Memory", "DETECTED_MEMORY")}) {
    const pool::Knob& knob = schedd.knob(knobName);
    ad.setInteger(name, knob.grounds().areFirm() ? knob.integer().value_or(kPlenty) : kPlenty);
  }
  ad.setInteger("Disk", kPlenty).setBoolean("HasContainer", true).setBoolean("HasSIF", true);
  return ad.setString("Arch", schedd.knob("ARCH").text())
      .setString("OpSys", schedd.knob("OPSYS").text())
      .build();
}

std::optional<ClosedGate> limitOfZero(const pool::Daemon& schedd, const char* name) {
  const pool::Knob& limit = schedd.knob(name);
  if (limit.isDefault() || limit.integer() != 0) return std::nullopt;
  return ClosedGate{name, {cat(name, " is 0"), limit.valueSpan()}};
}

void testGate(const pool::Knob& knob, const Expr& test, const classad::Ad& my, const classad::Ad& target,
              const classad::Context& context, Passage& passage) {
  const classad::Value value = classad::evaluate(test, my, &target, context);
  if (value.isTrue()) return;
  const Diagnostic why = whyNotTrue(knob, test, my, target, context);
  if (value.isUnknown()) {
    passage.doubt = {cat("we cannot tell whether the job passes ", knob.name()), why.span};
  } else {
    passage.closed = {knob.name(), {cat("it does not pass ", knob.name(), ": ", why.message), why.span}};
  }
}

void passLocalGates(const pool::Daemon& schedd, const classad::Ad& job, bool isLocal,
                    const classad::Context& context, Passage& passage) {
  if (!isLocal) passage.closed = limitOfZero(schedd, "MAX_RUNNING_SCHEDULER_JOBS_PER_OWNER");
  const classad::Ad host = localAd(schedd);
  const pool::Knob& start = schedd.knob(isLocal ? "START_LOCAL_UNIVERSE" : "START_SCHEDULER_UNIVERSE");
  if (!passage.closed && start.isSet()) testGate(start, start.expr(), host, job, context, passage);
  const Expr requirements = job.find("Requirements");
  if (passage.closed || !requirements) return;
  const classad::Value value = classad::evaluate(requirements, job, &host, context);
  if (value.isUnknown())
    passage.doubt = {"we cannot tell whether the submit host meets the job's Requirements"};
  if (value.isUnknown() || value.isTrue()) return;
  const FailedTerm failed = findFailedTerm(requirements, {}, job, &host, context);
  passage.closed = {"Requirements",
                    {"its Requirements are tested on the schedd's own ad, where " + failed.words,
                     job.spanOf("Requirements")},
                    true};
}

// It is evaluated in an ad that holds only the ads JOB, OWNER, SCHEDD and, once there is a match, SLOT.
Expr scopedGate(const pool::Daemon& schedd, bool hasSlot) {
  const pool::Knob& knob = schedd.knob("START_VANILLA_UNIVERSE");
  if (!knob.isSet() || schedd.version() < CondorVersion{8, 7, 4} ||
      (knob.parseError() != nullptr && !knob.parseError()->holeMayBeCause))
    return {};
  const auto isAd = [hasSlot](const Expr& node) {
    return node.isAttribute("JOB") || node.isAttribute("OWNER") || node.isAttribute("SCHEDD") ||
           (hasSlot && node.isAttribute("SLOT"));
  };
  const Expr scoped = classad::rewrite(knob.expr(), [&](const Expr& node) {
    if (node.kind() == classad::Kind::Record || node.isAttribute("CurrentTime")) return node;
    if (node.kind() == classad::Kind::Attribute)
      return isAd(node) ? classad::parseBuiltIn("[]")
                        : Expr::literal(classad::Value::undefined(), node.range());
    if (node.op() == classad::Op::Subscript && isAd(node.child(0))) return Expr::unknown(node.range());
    if (node.kind() != classad::Kind::Select) return Expr();
    const Expr& ad = node.child(0);
    if (ad.isAttribute("SLOT") && !hasSlot) return Expr::literal(classad::Value::undefined(), node.range());
    if (ad.isAttribute("JOB") || ad.isAttribute("SLOT")) return node;
    if (ad.isAttribute("OWNER") && equalsIgnoreCase(node.name(), "Name"))
      return Expr::attribute("User", classad::Scope::My, node.range());
    return isAd(ad) ? Expr::unknown(node.range()) : Expr();
  });
  return withPlainScopes(scoped, "JOB", "SLOT");
}

}  // namespace

Expr vanillaGate(const pool::Daemon& schedd) { return scopedGate(schedd, true); }

Expr vanillaGateWithNoSlot(const pool::Daemon& schedd) {
  const Expr gate = scopedGate(schedd, false);
  Expr yes = Expr::literal(classad::Value::boolean(true));
  if (!gate) return yes;
  return Expr::binary(classad::Op::IsNot,
                      Expr::parentheses(Expr::binary(classad::Op::And, Expr::parentheses(gate), yes)),
                      Expr::literal(classad::Value::boolean(false)));
}

bool mayMeetGate(const SubmitHost& host, const classad::Ad& job) {
  const std::optional<std::int64_t> universe = startd::integerIn(job, "JobUniverse");
  return host.hasGates() || job.has("JobCoolDownExpiration") || universe == facts::kSchedulerUniverse ||
         universe == facts::kLocalUniverse;
}

Passage passGates(const SubmitHost& host, const classad::Ad& job, std::int64_t now) {
  const pool::Daemon& schedd = host.schedd();
  const classad::Context context = host.contextAt(now);
  const std::int64_t universe = startd::integerIn(job, "JobUniverse").value_or(facts::kVanillaUniverse);
  Passage passage{.runsOnSubmitHost =
                      universe == facts::kSchedulerUniverse || universe == facts::kLocalUniverse};
  if (passage.runsOnSubmitHost)
    passLocalGates(schedd, job, universe == facts::kLocalUniverse, context, passage);
  if (passage.runsOnSubmitHost || universe == facts::kGridUniverse) return passage;

  if (const auto until = startd::integerIn(job, "JobCoolDownExpiration"); until && *until >= now) {
    const std::string cause = "it is in cool-down for another " + formatDuration(*until - now);
    passage.closed = {"JobCoolDownExpiration", {cause, job.spanOf("JobCoolDownExpiration")}};
  }
  if (!passage.closed) passage.closed = limitOfZero(schedd, "MAX_JOBS_RUNNING");
  const Expr gate = universe == facts::kParallelUniverse ? Expr() : vanillaGate(schedd);
  if (passage.closed || !gate) return passage;
  classad::AdBuilder anySlot;
  for (const Expr& reference : classad::references(gate)) {
    if (reference.scope() == classad::Scope::Target) anySlot.set(reference.name(), Expr::unknown());
  }
  const classad::Ad slot = anySlot.build();
  const pool::Knob& knob = schedd.knob("START_VANILLA_UNIVERSE");
  testGate(knob, gate, job, slot, context, passage);
  if (!passage.closed && classad::evaluate(vanillaGateWithNoSlot(schedd), job, nullptr, context).isFalse()) {
    return {.closed = ClosedGate{
                knob.name(),
                {"START_VANILLA_UNIVERSE is false before there is a SLOT, so the schedd does not offer it",
                 knob.valueSpan()}}};
  }
  if (passage.doubt && !slot.empty() && !gate.hasUnknown()) {
    passage.doubt.reset();
    passage.slotTest = gate;
  }
  return passage;
}

}  // namespace condor_policy::schedd
