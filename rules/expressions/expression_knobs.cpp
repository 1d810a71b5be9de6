#include "rules/expressions/expression_knobs.h"

#include "engine/classad/functions.h"
#include "engine/startd/hardware.h"
#include "rules/expressions/attribute_lists.h"
#include "rules/knobs/arm_values.h"

namespace condor_policy::rules {
namespace {

using facts::Carrier;
using pool::DaemonKind;

// How a daemon reads some knobs. A '*' in a name stands for anything, and "<LIST>" for each item of that
// list.
struct KnobUse {
  DaemonKind daemon;
  Purpose purpose;
  std::optional<Carrier> my;
  std::optional<Carrier> target;
  bool mustParse;
  std::string_view knobs;
};

constexpr bool kExits = true;
constexpr bool kGoesOn = false;

constexpr KnobUse inSlot(DaemonKind daemon, Purpose purpose, bool mustParse, std::string_view knobs) {
  return {daemon, purpose, Carrier::Slot, Carrier::Job, mustParse, knobs};
}
constexpr KnobUse inJob(Purpose purpose, std::string_view knobs) {
  return {DaemonKind::Schedd, purpose, Carrier::Job, {}, kGoesOn, knobs};
}
constexpr KnobUse elsewhere(DaemonKind daemon, Purpose purpose, bool mustParse, std::string_view knobs) {
  return {daemon, purpose, {}, {}, mustParse, knobs};
}

constexpr std::array kReadings = {
    inSlot(DaemonKind::Startd, Purpose::Start, kExits,
           "START <SLOT_REQUIREMENTS_CLAUSES> <PSLOT_REQUIREMENTS_CLAUSES> <DSLOT_REQUIREMENTS_CLAUSES>"),
    inSlot(DaemonKind::Startd, Purpose::IsOwner, kExits, "IS_OWNER IsOwner"),
    inSlot(DaemonKind::Startd, Purpose::WantVacate, kExits, "WANT_VACATE"),
    inSlot(DaemonKind::Startd, Purpose::SlotRank, kExits, "RANK"),
    inSlot(DaemonKind::Startd, Purpose::Condition, kExits,
           "PREEMPT SUSPEND CONTINUE KILL WANT_SUSPEND WANT_HOLD PREEMPT_VANILLA SUSPEND_VANILLA "
           "CONTINUE_VANILLA KILL_VANILLA WANT_SUSPEND_VANILLA WANT_VACATE_VANILLA PERIODIC_CHECKPOINT "
           "RunBenchmarks START_BACKFILL EVICT_BACKFILL Unhibernate CpuBusy"),
    inSlot(DaemonKind::Startd, Purpose::Number, kExits,
           "MaxJobRetirementTime MachineMaxVacateTime CLAIM_WORKLIFE WANT_HOLD_SUBCODE FetchWorkDelay "
           "SlotWeight"),
    inSlot(DaemonKind::Startd, Purpose::Reason, kExits, "WANT_HOLD_REASON"),
    inSlot(DaemonKind::Startd, Purpose::Other, kExits, "HIBERNATE"),
    inSlot(DaemonKind::Startd, Purpose::Number, kGoesOn,
           "SLOT_WEIGHT CONSUMPTION_CPUS CONSUMPTION_MEMORY CONSUMPTION_DISK"),
    elsewhere(DaemonKind::Startd, Purpose::Number, kGoesOn, "MODIFY_REQUEST_EXPR_* JOB_RENICE_INCREMENT"),
    elsewhere(
        DaemonKind::Startd, Purpose::Condition, kGoesOn,
        "DEFAULT_DRAINING_START_EXPR STARTD_CRON_*_CONDITION SINGULARITY_JOB DOCKER_VOLUME_DIR_*_MOUNT_IF"),

    inSlot(DaemonKind::Negotiator, Purpose::Condition, kExits, "PREEMPTION_REQUIREMENTS"),
    inSlot(DaemonKind::Negotiator, Purpose::NegotiatorRank, kExits,
           "NEGOTIATOR_PRE_JOB_RANK NEGOTIATOR_POST_JOB_RANK PREEMPTION_RANK"),
    elsewhere(DaemonKind::Negotiator, Purpose::Other, kExits,
              "NEGOTIATOR_SLOT_CONSTRAINT NEGOTIATOR_SUBMITTER_CONSTRAINT"),
    elsewhere(DaemonKind::Negotiator, Purpose::Other, kGoesOn,
              "NEGOTIATOR_JOB_CONSTRAINT NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT GROUP_DYNAMIC_MACH_CONSTRAINT "
              "GROUP_SORT_EXPR"),

    inJob(Purpose::PeriodicHold, "SYSTEM_PERIODIC_HOLD SYSTEM_PERIODIC_HOLD_<SYSTEM_PERIODIC_HOLD_NAMES>"),
    inJob(Purpose::PeriodicRemove,
          "SYSTEM_PERIODIC_REMOVE SYSTEM_PERIODIC_REMOVE_<SYSTEM_PERIODIC_REMOVE_NAMES>"),
    inJob(Purpose::PeriodicRelease,
          "SYSTEM_PERIODIC_RELEASE SYSTEM_PERIODIC_RELEASE_<SYSTEM_PERIODIC_RELEASE_NAMES>"),
    inJob(Purpose::Reason, "SYSTEM_PERIODIC_*_REASON"),
    inJob(Purpose::Number, "SYSTEM_PERIODIC_*_SUBCODE"),
    KnobUse{DaemonKind::Schedd, Purpose::SubmitRequirement, Carrier::Schedd, Carrier::Job, kGoesOn,
            "SUBMIT_REQUIREMENT_<SUBMIT_REQUIREMENT_NAMES>"},
    KnobUse{DaemonKind::Schedd, Purpose::Reason, Carrier::Schedd, Carrier::Job, kGoesOn,
            "SUBMIT_REQUIREMENT_<SUBMIT_REQUIREMENT_NAMES>_REASON"},
    KnobUse{DaemonKind::Schedd, Purpose::Other, Carrier::Job, Carrier::Slot, kGoesOn,
            "APPEND_REQUIREMENTS APPEND_REQ_VANILLA APPEND_RANK APPEND_RANK_VANILLA DEFAULT_RANK "
            "DEFAULT_RANK_VANILLA"},
    KnobUse{DaemonKind::Schedd, Purpose::Other, Carrier::Job, Carrier::Slot, kGoesOn, "JOB_DEFAULT_REQUEST*"},
    elsewhere(DaemonKind::Schedd, Purpose::Condition, kGoesOn,
              "START_LOCAL_UNIVERSE START_SCHEDULER_UNIVERSE START_VANILLA_UNIVERSE CURB_MATCHMAKING "
              "SCHEDD_PREEMPTION_REQUIREMENTS SCHEDD_COLLECT_STATS_FOR_*"),
    elsewhere(
        DaemonKind::Schedd, Purpose::Other, kGoesOn,
        "SCHEDD_PREEMPTION_RANK SCHEDD_SLOT_WEIGHT SCHEDD_COLLECT_STATS_BY_* SYSTEM_ON_VACATE_COOL_DOWN "
        "TRANSFER_QUEUE_USER_EXPR"),

    elsewhere(DaemonKind::Defrag, Purpose::Other, kExits,
              "DEFRAG_REQUIREMENTS DEFRAG_WHOLE_MACHINE_EXPR DEFRAG_RANK"),
    elsewhere(DaemonKind::Defrag, Purpose::Other, kGoesOn,
              "DEFRAG_CANCEL_REQUIREMENTS DEFRAG_DRAINING_START_EXPR"),
    elsewhere(DaemonKind::Collector, Purpose::Other, kGoesOn, "COLLECTOR_REQUIREMENTS ABSENT_REQUIREMENTS"),
};

std::vector<std::string> knobsMatching(std::string_view pattern, const pool::Daemon& daemon,
                                       const std::vector<std::string>& assigned) {
  std::vector<std::string> names;
  if (const std::size_t open = pattern.find('<'); open != std::string_view::npos) {
    const std::size_t close = pattern.find('>');
    const pool::Knob& list = daemon.knob(pattern.substr(open + 1, close - open - 1));
    const auto known = list.isSet() ? facts::findKnob(list.name(), daemon.version()) : std::nullopt;
    if (known && !known->isRead()) return names;
    return mapEach(list.list(), [&](const std::string& item) {
      return cat(pattern.substr(0, open), item, pattern.substr(close + 1));
    });
  }
  for (const std::string& name : assigned) {
    const bool isForSlotType =
        daemon.kind() == DaemonKind::Startd && startsWithIgnoreCase(name, "SLOT_TYPE_");
    if (matchesWildcard(isForSlotType ? withoutSlotPrefix(name) : name, pattern)) names.push_back(name);
  }
  // A default may use a macro that the site sets.
  if (!hasText(pattern, "*")) names.emplace_back(pattern);
  return names;
}

bool hasWrittenText(const pool::Knob& knob, classad::Range range) {
  return std::ranges::any_of(knob.expansion().text.segments(), [range](const config::Segment& segment) {
    return segment.range.begin < range.end && range.begin < segment.range.end &&
           (segment.provider == config::Provider::File || segment.provider == config::Provider::Override);
  });
}

// Any other knob that the table of knobs calls an expression, and that this daemon or its helpers read.
bool isOtherExpression(const std::string& name, const pool::Daemon& daemon) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(name, daemon.version());
  if (!known || known->type != facts::KnobType::Expression || !known->isRead() || known->loose) return false;
  // These are read only if a list names them, or are advertised.
  if (matchesAnyWildcard(name, {"SUBMIT_REQUIREMENT_*", "SYSTEM_PERIODIC_*", "DedicatedScheduler",
                                "ParallelSchedulingGroup"}))
    return false;
  // These take what does not parse for a plain string.
  const bool mayBeText = matchesAnyWildcard(name, {"SINGULARITY_*_EXPR", "GANGLIAD_DEFAULT_*"});
  if (mayBeText && daemon.knob(name).text().find('"') == std::string::npos) return false;
  if (known->readers.empty()) return daemon.kind() == DaemonKind::Master;
  if (daemon.kind() == DaemonKind::Startd && known->mayBeReadBy("STARTER")) return true;
  const bool isSubmitHosts =
      known->mayBeReadBy("SUBMIT") || known->mayBeReadBy("SHADOW") || known->mayBeReadBy("JOB_ROUTER");
  return known->mayBeReadBy(daemon.subsystem()) || (daemon.kind() == DaemonKind::Schedd && isSubmitHosts);
}

bool isWorthChecking(const pool::Knob& knob) {
  if (startsWithIgnoreCase(knob.name(), "JOB_DEFAULT_REQUEST") && startd::parseSize(knob.text(), 1))
    return false;
  return knob.isSet() && (knob.isWritten() || hasWrittenText(knob, {0, knob.expansion().text.size()}));
}

}  // namespace

ExpressionKnobs::ExpressionKnobs(lint::RuleContext& context, const pool::Host& host) {
  std::set<const pool::Knob*> seen;
  const auto add = [&](ExpressionKnob found) {
    std::vector<const pool::Knob*> values = context.shared<ArmValues>(*found.daemon).of(found.knob->name());
    values.insert(values.begin(), found.knob);
    for (const pool::Knob* value : values) {
      found.knob = value;
      if (isWorthChecking(*value) && seen.insert(value).second) knobs_.push_back(found);
    }
  };
  const std::vector<const pool::Daemon*> daemons = possibleDaemons(host);
  for (const pool::Daemon* daemon : daemons) {
    const std::vector<std::string> assigned = assignedKnobs(*daemon);
    for (const KnobUse& reading : kReadings) {
      if (reading.daemon != daemon->kind()) continue;
      for (const std::string_view pattern : splitAny(reading.knobs)) {
        for (const std::string& name : knobsMatching(pattern, *daemon, assigned)) {
          add({daemon, &daemon->knob(name), reading.purpose, reading.my, reading.target, reading.mustParse});
        }
      }
    }
    for (const char* name : {"DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST"}) {
      add({daemon, &daemon->knob(name), Purpose::Condition});
    }
  }
  for (const ListedAttribute& listed : context.shared<AttributeLists>(host).entries()) {
    ExpressionKnob found = {.daemon = listed.daemon, .purpose = Purpose::Advertised};
    if (listed.ad == Carrier::Slot || listed.ad == Carrier::Job) {
      found.my = listed.ad;
      found.target = listed.ad == Carrier::Slot ? Carrier::Job : Carrier::Slot;
    }
    for (const pool::Knob* value : listed.values) {
      found.knob = value;
      add(found);
    }
  }
  for (const std::string& name : assignedKnobs(*host.daemons().front())) {
    for (const pool::Daemon* daemon : daemons) {
      if (!isOtherExpression(name, *daemon)) continue;
      const auto isSame = [&name](const ExpressionKnob& other) {
        return equalsIgnoreCase(other.knob->name(), name);
      };
      if (std::ranges::none_of(knobs_, isSame)) add({daemon, &daemon->knob(name)});
    }
  }
}

std::string ExpressionKnob::effectOfNoValue() const {
  const std::string& name = knob->name();
  switch (purpose) {
    case Purpose::Start: return name + " refuses the job";
    case Purpose::IsOwner:
    case Purpose::WantVacate: return name + " makes the startd exit";
    case Purpose::SubmitRequirement: return name + " refuses the submission";
    case Purpose::PeriodicHold:
    case Purpose::PeriodicRemove:
    case Purpose::PeriodicRelease:
    case Purpose::Condition: return name + " does not act";
    case Purpose::SlotRank: return name + " counts as 0";
    case Purpose::NegotiatorRank: return name + " puts the slot last";
    case Purpose::Reason: return name + " gives way to the stock text";
    case Purpose::TransformTest: return name + " matches no job";
    case Purpose::TransformValue:
    case Purpose::TransformSetting: return name + " gives no usable value";
    default: return name + " has no usable value";
  }
}

std::string ExpressionKnob::textOf(const classad::Expr& node) const {
  return knob->expansion().text.slice(node.range()).display();
}

lint::Fix ExpressionKnob::rewrite(classad::Range range, std::string replacement,
                                  std::string description) const {
  return lint::Fix::rewrite(knob->spanOf(range), range.of(knob->expansion().text.str()),
                            std::move(replacement), std::move(description));
}

void ExpressionKnob::report(lint::RuleContext& context, lint::Finding finding) const {
  finding.restsOn.push_back(knob);
  if (finding.primary) context.addOncePerPlace(std::move(finding));
}

void ExpressionKnob::report(lint::RuleContext& context, const classad::Expr& node,
                            lint::Finding finding) const {
  finding.primary = knob->spanOf(node);
  if (hasWrittenText(*knob, node.range())) report(context, std::move(finding));
}

bool isUnquotedText(const ExpressionKnob& where) {
  if (where.purpose != Purpose::Reason && where.purpose != Purpose::Advertised) return false;
  const std::string& text = where.knob->text();
  if (classad::findFunction(trim(textBefore(text, "("))) != nullptr) return false;
  constexpr std::array<std::string_view, 7> kSignsOfCode = {"\"", "\u201C", "==", "=?=", "=!=", "&&", "||"};
  return !text.starts_with('(') &&
         std::ranges::none_of(kSignsOfCode, [&text](std::string_view sign) { return hasText(text, sign); });
}

classad::Range operatorRange(const ExpressionKnob& where, const classad::Expr& binary) {
  const std::string_view text = where.knob->expansion().text.str();
  const classad::Range between{binary.child(0).range().end, binary.child(1).range().begin};
  return lint::rangeOf(trim(between.of(text)), text);
}

}  // namespace condor_policy::rules
