#include "explain/eviction/judging.h"

#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "explain/eviction/settings.h"

namespace condor_policy::eviction {
namespace {

std::string centralManager(const pool::Pool& pool) {
  for (const pool::Host* host : pool.hosts()) {
    const pool::Knob& knob = host->knob("CONDOR_HOST");
    if (knob.isWritten() && !knob.expansion().restsOnHardware() && history::isPlainName(knob.text()))
      return knob.text();
  }
  return "\"$(condor_config_val CONDOR_HOST)\"";
}

void remarkOnTheLog(const Run& run, RunVerdict& verdict) {
  const JobEvent* evicted = run.find(EventType::Evicted);
  std::string remark;
  if (verdict.code == code::kPriorityUser && verdict.cause() != StopCause::PriorityPreemption) {
    remark = verdict.cause() ? "The job's log says \"Preempted for a Priority user\", which is wrong here: "
                             : "\"Preempted for a Priority user\" does not settle it: ";
    remark += "HTCondor writes that whenever small slots are merged for a large job, even for RANK.";
  } else if (verdict.code == code::kUnspecified && verdict.may(StopCause::Drain)) {
    remark = "Before 24.3, HTCondor gives code 1005 to every eviction by the machine.";
  } else if (verdict.code == code::kUnspecified && !verdict.cause()) {
    remark =
        "\"Unspecified job interruption\" is what HTCondor writes when a slot is given to another job. It "
        "says neither why nor to whom.";
    if (!run.release) remark += " (If the machine runs a release before 24.3, it stands for any eviction.)";
  } else if (verdict.code == code::kScheddVacate && !verdict.cause()) {
    remark = "HTCondor writes \"Job vacated by schedd\" for both, and no log names the user.";
  } else if (verdict.code == 0 && verdict.reason.empty() && run.endIsLogged && evicted != nullptr &&
             !evicted->cutShort && !verdict.cause()) {
    remark = "This release of HTCondor does not log why it evicts a job.";
    const JobEvent* woken = run.find(EventType::Unsuspended);
    if (woken != nullptr && history::secondsBetween(woken->line.time, evicted->line.time) <= 2 &&
        verdict.may(StopCause::StartdPreempt)) {
      remark +=
          " The job was suspended until the end, which points to startd-preempt but does not prove it: "
          "desktop machines suspend a job while someone uses them, and evict it if they go on.";
    }
  }
  if (!remark.empty()) verdict.remarks.insert(verdict.remarks.begin(), remark);
  if (verdict.byElimination) {
    verdict.remarks.emplace_back("This assumes that the configuration has not changed since.");
  }
}

}  // namespace

void listWhatIsMissing(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                       RunVerdict& verdict) {
  remarkOnTheLog(run, verdict);
  const std::string machine = history::isPlainName(run.machine()) ? run.machine() : "MACHINE";
  const bool isAddress = isDigit(machine[0]);
  const std::string shortName(isAddress ? machine : textBefore(machine, "."));
  const bool open = !verdict.cause() || verdict.byElimination;
  const auto fetch = [&](const std::string& command, const std::string& file, std::string purpose) {
    const std::string argument = command.starts_with("condor_config_val") ? "--config " + file : file;
    verdict.fetches.push_back({cat(command, " > ", file), std::move(purpose), argument});
  };

  if (!run.endIsLogged && open && !history.hasEventLog) {
    const std::string log = history.adString("UserLog");
    verdict.remarks.push_back(cat("The job's own event log would say more",
                                  log.empty() ? " (`log =` in its submit file)" : ": ", log, "."));
  }
  if (open && verdict.may(StopCause::ScheddShutdown) && verdict.possible.size() == 2 && !run.schedd) {
    fetch(cat("condor_fetchlog ",
              history::isPlainName(history.submitHost()) ? history.submitHost() : "SUBMIT_HOST", " SCHEDD"),
          "SchedLog", "the log of the submit host");
  }
  // There is no machine to ask: the ad does not name it, or it was a pilot, which takes its logs with it.
  if (run.machine().empty() || verdict.pilotEnd != PilotEnd::None) return;
  const bool needsMachine = open || (verdict.mayBePreemption() && verdict.by.empty()) ||
                            verdict.cause() == StopCause::LostContact ||
                            (verdict.cause() == StopCause::Drain && !verdict.byDefrag);
  if (needsMachine && !run.startd) {
    const bool hasOther = inquiry.logs.kinds.contains(history::LogKind::Startd);
    if (hasOther) verdict.remarks.emplace_back("No StartLog that was given shows this run.");
    const std::string command = cat("condor_fetchlog ", machine, " STARTD");
    fetch(command, "StartLog." + shortName, "the log of the machine that ran the job");
    if (hasOther) fetch(command + ".old", cat("StartLog.", shortName, ".old"), "its older part");
  }
  if (verdict.mayBePreemption() && (open || verdict.by.empty()) && verdict.contest() == nullptr) {
    fetch(cat("condor_fetchlog ", centralManager(inquiry.pool), " NEGOTIATOR"), "NegotiatorLog",
          "the log of the pool's matchmaker, which says who was given the slot");
  }
  if (verdict.may(StopCause::PriorityPreemption) &&
      inquiry.pool.daemons(pool::DaemonKind::Negotiator).empty()) {
    fetch("condor_config_val -negotiator -dump", "negotiator.conf", "the matchmaker's settings");
  }
  const bool machineDecides = verdict.may(StopCause::RankPreemption) ||
                              verdict.may(StopCause::StartdPreempt) || verdict.knob == "WANT_HOLD";
  if (machineDecides && startdOf(inquiry, run) == nullptr) {
    fetch(cat("condor_config_val -name ", machine, " -startd -dump"), shortName + ".conf",
          verdict.cause() == StopCause::StartdPreempt
              ? "the machine's settings, to tell PREEMPT from PREEMPT_VANILLA and find the clause"
              : "the machine's settings");
  }
  if (verdict.may(StopCause::SystemPolicy) && inquiry.pool.daemons(pool::DaemonKind::Schedd).empty()) {
    fetch("condor_config_val -schedd -dump", "schedd.conf",
          "the submit host's settings, to tell which of its policies it was");
  }
  if (verdict.match != nullptr && !verdict.cause() && history.ad == nullptr) {
    const std::string id = history.job.text();
    fetch(cat("(condor_q -long ", id, "; condor_history -long -limit 1 ", id, ")"), "job.ad",
          "the job's attributes, to work out how the machine ranked it");
  }
}

}  // namespace condor_policy::eviction
