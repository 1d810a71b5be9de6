#include "explain/eviction/settings.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/universes.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/citation.h"
#include "explain/eviction/slot_knobs.h"

namespace condor_policy::eviction {
namespace {

using pool::Daemon;
using pool::Knob;

// The value is the same for every job and slot, and no file that we lack can change it.
bool isFixed(const Daemon& daemon, const Knob& knob) {
  if (!knob.isKnown() || knob.mayBeChangedBy() != nullptr) return false;
  if (knob.isDefault() && !daemon.host().statesItsDaemons()) return false;
  const auto isPerSlot = [&](const std::string& name) {
    return startsWithIgnoreCase(name, "SLOT") && endsWithIgnoreCase(name, cat('_', knob.name()));
  };
  if (std::ranges::any_of(daemon.config().assignedNames(), isPerSlot)) return false;
  return !knob.isSet() ||
         (classad::references(knob.expr()).empty() && !classad::evaluate(knob.expr()).isUnknown());
}

bool isNeverTrue(const Daemon& daemon, std::string_view name) {
  const Knob& knob = daemon.knob(name);
  return isFixed(daemon, knob) && (!knob.isSet() || !classad::evaluate(knob.expr()).isTrue());
}

class Consultation {
 public:
  Consultation(const LogInquiry& inquiry, const JobHistory& history, const Run& run, RunVerdict& verdict)
      : inquiry_(inquiry),
        history_(history),
        run_(run),
        verdict_(verdict),
        startd_(startdOf(inquiry, run)),
        negotiators_(startd_ != nullptr
                         ? inquiry.pool.daemonsWith(startd_->host(), pool::DaemonKind::Negotiator)
                         : inquiry.pool.daemons(pool::DaemonKind::Negotiator)),
        replay_(inquiry, history, run, startd_) {}

  void run() {
    if (!verdict_.cause()) compareRanks();
    if (!verdict_.cause()) eliminate();
    if (verdict_.may(StopCause::SystemPolicy) && (verdict_.cause() || !verdict_.reason.empty())) {
      citeSystemPolicy(inquiry_.pool, history_, replay_, verdict_);
    }
    if (!verdict_.cause()) return;
    switch (*verdict_.cause()) {
      case StopCause::RankPreemption: citeRank(); break;
      case StopCause::PriorityPreemption: citePriority(); break;
      case StopCause::StartdPreempt: citeCondition(verdict_.knob = preemptKnob()); break;
      case StopCause::StartdHold:
        if (verdict_.code != code::kOutOfResources) citeCondition(verdict_.knob = "WANT_HOLD");
        break;
      case StopCause::JobPolicy: citeJobPolicy(history_, replay_, verdict_); break;
      case StopCause::Drain:
        citeDefrag();
        citeRetirement();
        break;
      default: break;
    }
  }

 private:
  const Knob& slotKnob(std::string_view name) const {
    const Knob*& knob = slotKnobs_[std::string(name)];
    if (knob == nullptr) knob = &knobOfSlot(*startd_, run_.slot, replay_.recordedSlot(), name);
    return *knob;
  }

  // When slots are merged the negotiator logs the newcomer's rank, but not the victim's.
  void compareRanks() {
    const history::LoggedMatch* match = verdict_.match;
    if (match == nullptr || !match->merged || !match->contest) return;
    if (const classad::Ad* slot = replay_.recordedSlot()) {
      verdict_.ownRank = classad::evaluateAttribute("CurrentRank", *slot).toNumber();
    }
    if (!verdict_.ownRank && startd_ != nullptr && slotKnob("RANK").isSet()) {
      const classad::Value rank = replay_.onSlot(slotKnob("RANK").expr()).value();
      if (!rank.isUnknown() && !slotKnob("RANK").isDefault()) verdict_.ownRank = rank.toNumber().value_or(0);
    }
    constexpr double kLoggedPrecision = 0.005;
    if (verdict_.ownRank && match->contest->rank > *verdict_.ownRank + kLoggedPrecision) {
      verdict_.possible = {StopCause::RankPreemption};
    } else if (verdict_.ownRank ? match->contest->rank >= *verdict_.ownRank - kLoggedPrecision
                                : match->stated.has_value()) {
      verdict_.possible = {StopCause::PriorityPreemption};
    }
  }

  // Why the configuration does not allow the cause, or "".
  std::string objection(StopCause cause) const {
    const auto everyNegotiatorHasFalse = [this](const char* name) {
      return !negotiators_.empty() && std::ranges::all_of(negotiators_, [&](const Daemon* daemon) {
        return daemon->knob(name).isSet() && isNeverTrue(*daemon, name);
      });
    };
    const auto because = [](const Daemon& daemon, const char* name, const char* fact) {
      return cat(name, " on ", daemon.host().name(), ' ', fact, " (", daemon.knob(name).origin(), ")");
    };
    if (isPreemption(cause) && everyNegotiatorHasFalse("NEGOTIATOR_CONSIDER_PREEMPTION")) {
      return because(*negotiators_.front(), "NEGOTIATOR_CONSIDER_PREEMPTION", "is false");
    }
    if (cause == StopCause::PriorityPreemption && everyNegotiatorHasFalse("PREEMPTION_REQUIREMENTS")) {
      return because(*negotiators_.front(), "PREEMPTION_REQUIREMENTS", "is false");
    }
    if (cause == StopCause::RankPreemption && verdict_.code == code::kPriorityUser &&
        everyNegotiatorHasFalse("ALLOW_PSLOT_PREEMPTION")) {
      return because(*negotiators_.front(), "ALLOW_PSLOT_PREEMPTION", "is false, so no slots were merged");
    }
    if (startd_ == nullptr) return {};
    if (cause == StopCause::RankPreemption && isFixed(*startd_, slotKnob("RANK"))) {
      return because(*startd_, "RANK", "is the same for every job");
    }
    const auto neverTrue = [this](const char* name) { return isNeverTrue(*startd_, name); };
    if (cause == StopCause::StartdPreempt && neverTrue("PREEMPT") && neverTrue("PREEMPT_VANILLA") &&
        neverTrue("PREEMPT_VM")) {
      return because(*startd_, "PREEMPT", "is false");
    }
    return {};
  }

  void eliminate() {
    Causes left;
    std::vector<std::string> remarks;
    for (const StopCause cause : verdict_.possible) {
      const std::string why = objection(cause);
      if (why.empty()) left.push_back(cause);
      if (!why.empty()) remarks.push_back(cat("It cannot have been ", causeName(cause), ": ", why, "."));
    }
    if (left.empty()) {
      verdict_.remarks.emplace_back(
          "The given configuration allows none of these causes, so it has changed since, or HTCondor stopped "
          "the job for a reason that it did not pass on.");
      return;
    }
    addAll(verdict_.remarks, remarks);
    verdict_.possible = left;
    verdict_.byElimination = left.size() == 1;
  }

  CitedSetting* citeIfSet(const Daemon* daemon, std::string_view name, std::string_view remark = {}) {
    if (daemon == nullptr) return nullptr;
    const Knob& knob = daemon == startd_ ? slotKnob(name) : daemon->knob(name);
    if (!knob.isSet()) return nullptr;
    if (verdict_.knob == name && !equalsIgnoreCase(knob.name(), name)) verdict_.knob = knob.name();
    CitedSetting& setting = verdict_.settings.emplace_back(cite(*daemon, knob));
    if (!remark.empty()) setting.remarks.emplace_back(remark);
    return &setting;
  }

  // Which of several decided is not logged.
  const Daemon* negotiator() const { return negotiators_.size() == 1 ? negotiators_.front() : nullptr; }

  void describeRank(CitedSetting& setting, std::string_view whose, const classad::Ad* job) {
    const Knob& rank = slotKnob("RANK");
    const classad::Trace trace = replay_.onSlot(rank.expr(), job);
    if (trace.value().isUnknown()) return;
    const double value = trace.value().toNumber().value_or(0);
    std::string remark = cat("It scores ", whose, " at ", value, replay_.describeInputs(trace), ".");
    if (!trace.value().isNumber())
      remark += cat(" (", toUpper(classad::unparse(trace.value())), " counts as 0.)");
    setting.remarks.push_back(std::move(remark));
    if (job == nullptr) return;
    std::vector<classad::SumTerm> terms = classad::sumTerms(rank.expr());
    std::erase_if(terms, [&](const classad::SumTerm& term) {
      return replay_.onSlot(term.expr, job).value().toNumber().value_or(0) == 0;
    });
    if (terms.size() != 1 || !rank.spanOf(terms.front().expr)) return;
    setting.clause = classad::unparse(terms.front().expr);
    setting.span = rank.spanOf(terms.front().expr);
  }

  void citeRank() {
    verdict_.knob = "RANK";
    if (CitedSetting* setting = citeIfSet(startd_, "RANK")) {
      if (const auto rival = rivalAd(inquiry_, verdict_)) {
        describeRank(*setting, cat("job ", verdict_.byJob->text()), &*rival);
      }
      describeRank(*setting, "this job", nullptr);
      if (isFixed(*startd_, slotKnob("RANK"))) {
        setting->remarks = {"It is the same for every job, so it has changed since or is another machine's."};
      }
    }
    if (negotiator() != nullptr && negotiator()->knob("PREEMPTION_REQUIREMENTS").isWritten()) {
      citeIfSet(negotiator(), "PREEMPTION_REQUIREMENTS",
                "It had no say: it limits only preemption for user priority, never for RANK.");
    }
    for (const char* name : {"PREEMPT", "PREEMPT_VANILLA"}) {
      if (startd_ == nullptr || !slotKnob(name).isWritten() || !isNeverTrue(*startd_, name)) continue;
      citeIfSet(startd_, name, "It had no say: it is only the machine's own rule, and does not limit RANK.");
    }
    const history::PreemptionFigures* contest = verdict_.contest();
    if (contest != nullptr && !verdict_.tookMergedSlots() && contest->priority > contest->victimPriority) {
      verdict_.remarks.push_back(cat("The newcomer's user priority was worse (", contest->priority,
                                     " against ", contest->victimPriority,
                                     "; lower is better), but RANK ignores that."));
    }
    citeMerging();
    citeRetirement();
  }

  void citePriority() {
    verdict_.knob = "PREEMPTION_REQUIREMENTS";
    CitedSetting* setting = citeIfSet(negotiator(), verdict_.knob);
    if (setting != nullptr && verdict_.contest() != nullptr && !verdict_.tookMergedSlots()) {
      const Knob& knob = negotiator()->knob(verdict_.knob);
      const std::optional<classad::Ad> rival = rivalAd(inquiry_, verdict_);
      markTrueClause(*setting, &knob, knob.expr(), replay_, [&](const classad::Expr& clause) {
        return replay_.onMatch(clause, *verdict_.contest(), rival ? &*rival : nullptr);
      });
    }
    citeMerging();
    citeRetirement();
  }

  void citeMerging() {
    if (!verdict_.tookMergedSlots()) return;
    citeIfSet(negotiator(), "ALLOW_PSLOT_PREEMPTION",
              "It lets one large job take the slots of several small ones, which are killed at once, with no "
              "time to stop.");
  }

  void citeRetirement() {
    if (startd_ == nullptr || slotKnob("MaxJobRetirementTime").isDefault() || verdict_.tookMergedSlots())
      return;
    const auto seconds = [this](const char* name) {
      return slotKnob(name).isSet() ? replay_.onSlot(slotKnob(name).expr()).value().toInteger()
                                    : std::nullopt;
    };
    const std::int64_t retirement = seconds("MaxJobRetirementTime").value_or(0);
    if (retirement <= 0) return;
    std::string remark = cat("It protects a job for the first ", formatDuration(retirement), " of its run");
    const std::int64_t vacate = seconds("MachineMaxVacateTime").value_or(0);
    const std::optional<std::int64_t> own = history_.adInteger("MaxJobRetirementTime");
    if (own && *own < retirement) {
      remark += cat(", but this job asked for only ", formatDuration(*own));
    } else if (run_.seconds() >= retirement) {
      remark += ", which had passed";
    } else if (vacate > 0 && run_.seconds() && *run_.seconds() + 2 >= retirement - vacate) {
      remark += cat(". But the job is told to stop ", formatDuration(vacate),
                    " (MachineMaxVacateTime) before that ends",
                    vacate >= retirement ? ", which leaves no protection at all" : "");
    }
    citeIfSet(startd_, "MaxJobRetirementTime", remark + ".");
  }

  // The form for the job's universe replaces PREEMPT, unless it is undefined.
  std::string preemptKnob() {
    const std::optional<std::int64_t> universe = history_.adInteger("JobUniverse");
    std::string special = universe == facts::kVmUniverse ? "PREEMPT_VM" : "PREEMPT_VANILLA";
    if (startd_ == nullptr || !slotKnob(special).isSet()) return "PREEMPT";
    if (universe && universe != facts::kVanillaUniverse && universe != facts::kVmUniverse) return "PREEMPT";
    const classad::Value value = replay_.onSlot(slotKnob(special).expr()).value();
    if (isNeverTrue(*startd_, slotKnob(special).name()) || (!value.isNumber() && !value.isUnknown()))
      return "PREEMPT";
    if (!universe && !isNeverTrue(*startd_, "PREEMPT")) {
      verdict_.remarks.emplace_back(
          "This takes the job to be an ordinary (vanilla) one, for which PREEMPT_VANILLA replaces PREEMPT.");
    }
    return special;
  }

  void citeCondition(std::string_view general) {
    const std::string name(general);  // the verdict's knob may become the slot's own form
    if (CitedSetting* setting = citeIfSet(startd_, name)) {
      const Knob& knob = slotKnob(name);
      markTrueClause(*setting, &knob, knob.expr(), replay_,
                     [this](const auto& e) { return replay_.onSlot(e); });
    }
    citeRetirement();
  }

  void citeDefrag() {
    if (!verdict_.byDefrag) return;
    for (const Daemon* defrag : inquiry_.pool.daemons(pool::DaemonKind::Defrag)) {
      citeIfSet(defrag, "DEFRAG_DRAINING_MACHINES_PER_HOUR",
                "It sets how often condor_defrag empties a machine.");
    }
  }

  const LogInquiry& inquiry_;
  const JobHistory& history_;
  const Run& run_;
  RunVerdict& verdict_;
  const Daemon* startd_;
  std::vector<const Daemon*> negotiators_;
  RunReplay replay_;
  mutable std::map<std::string, const Knob*> slotKnobs_;
};

}  // namespace

const Daemon* startdOf(const LogInquiry& inquiry, const Run& run) {
  const pool::Host* host = inquiry.hostsAreMachines ? inquiry.pool.findHost(run.machine())
                                                    : inquiry.pool.hostOfMachine(run.machine());
  return host != nullptr ? host->daemon(pool::DaemonKind::Startd) : nullptr;
}

void consultSettings(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     RunVerdict& verdict) {
  Consultation(inquiry, history, run, verdict).run();
}

std::vector<std::string> knobsBehind(StopCause cause) {
  switch (cause) {
    case StopCause::RankPreemption:
    case StopCause::PriorityPreemption:
      return {"RANK",
              "PREEMPTION_REQUIREMENTS",
              "PREEMPTION_RANK",
              "NEGOTIATOR_CONSIDER_PREEMPTION",
              "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION",
              "NEGOTIATOR_PRE_JOB_RANK",
              "NEGOTIATOR_POST_JOB_RANK",
              "MaxJobRetirementTime",
              "MachineMaxVacateTime",
              "DedicatedScheduler",
              "PREEMPT",
              "PREEMPT_VANILLA"};
    case StopCause::StartdPreempt:
    case StopCause::StartdHold:
      return {"PREEMPT",
              "PREEMPT_VANILLA",
              "WANT_HOLD",
              "WANT_HOLD_REASON",
              "WANT_HOLD_SUBCODE",
              "WANT_SUSPEND",
              "SUSPEND",
              "CONTINUE",
              "WANT_VACATE",
              "KILL",
              "MaxJobRetirementTime",
              "MachineMaxVacateTime"};
    case StopCause::Drain: return {"DEFRAG_*", "MaxJobRetirementTime", "MachineMaxVacateTime"};
    case StopCause::SystemPolicy: return {"SYSTEM_PERIODIC_*"};
    default: return {};
  }
}

}  // namespace condor_policy::eviction
