#include "rules/preemption/examples.h"

#include <map>
#include <utility>

namespace condor_policy::rules {
namespace {

// One negotiator's contests. Each kind of slot is searched once, however many hosts have it.
class NegotiatorExamples {
 public:
  NegotiatorExamples(lint::RuleContext& /*context*/, const pool::Daemon& daemon) : negotiator_(daemon) {}

  const prove::Negotiator& negotiator() const { return negotiator_; }

  std::vector<prove::Contest> contestsOn(const prove::SampleSlot& sample) const {
    if (!sample.knob("RANK").isSet() && !negotiator_.requirementsCanHold().found()) return {};
    const auto [entry, isNew] = byFingerprint_.try_emplace(sample.fingerprint());
    if (isNew) entry->second = prove::findContests(negotiator_, sample, effort_);
    std::vector<prove::Contest> contests = entry->second;
    for (prove::Contest& contest : contests) {
      contest.sample = &sample;
      if (!isNew) contest.idle = prove::onMachine(contest.idle, sample.startd().host().name());
    }
    return contests;
  }

 private:
  prove::Negotiator negotiator_;
  mutable prove::ContestEffort effort_;
  mutable std::map<std::string, std::vector<prove::Contest>> byFingerprint_;
};

struct HostSamples {
  HostSamples(lint::RuleContext& /*context*/, const pool::Daemon& startd)
      : all(prove::sampleSlotsOf(startd)) {}
  std::vector<prove::SampleSlot> all;
};

struct HostContests {
  HostContests(lint::RuleContext& context, const pool::Daemon& startd) {
    if (!context.isAskedAbout(startd.host())) return;
    std::vector<const pool::Daemon*> negotiators =
        context.pool().daemonsWith(startd.host(), pool::DaemonKind::Negotiator);
    if (negotiators.empty() && startd.knob("DedicatedScheduler").isSet())
      negotiators.push_back(&startd.host().viewAs(pool::DaemonKind::Negotiator));
    for (const pool::Daemon* negotiator : negotiators) {
      const auto& examples = context.shared<NegotiatorExamples>(*negotiator);
      if (!examples.negotiator().preemptionIsOn()) continue;
      for (const prove::SampleSlot& sample : sampleSlots(context, startd)) {
        for (prove::Contest& contest : examples.contestsOn(sample)) all.push_back(std::move(contest));
      }
    }
  }

  std::vector<prove::Contest> all;
};

}  // namespace

const prove::Negotiator& negotiatorOf(lint::RuleContext& context, const pool::Daemon& negotiator) {
  return context.shared<NegotiatorExamples>(negotiator).negotiator();
}

const std::vector<prove::SampleSlot>& sampleSlots(lint::RuleContext& context, const pool::Daemon& startd) {
  return context.shared<HostSamples>(startd).all;
}

const prove::SampleSlot* findPartitionable(lint::RuleContext& context, const pool::Daemon& negotiator) {
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const prove::SampleSlot& sample : sampleSlots(context, *startd)) {
      if (sample.isPartitionable() && sample.plan().known()) return &sample;
    }
  }
  return nullptr;
}

const std::vector<prove::Contest>& contestsOn(lint::RuleContext& context, const pool::Daemon& startd) {
  return context.shared<HostContests>(startd).all;
}

std::vector<const prove::Contest*> contestsUnder(lint::RuleContext& context, const pool::Daemon& negotiator) {
  std::vector<const prove::Contest*> contests;
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const prove::Contest& contest : contestsOn(context, *startd)) {
      if (&contest.negotiator->daemon() == &negotiator) contests.push_back(&contest);
    }
  }
  return contests;
}

CondorVersion scheddVersion(const lint::RuleContext& context, const prove::Contest& contest) {
  const pool::Daemon& startd = contest.sample->startd();
  const std::vector<const pool::Daemon*> schedds =
      context.pool().daemonsWith(startd.host(), pool::DaemonKind::Schedd);
  return schedds.size() == 1 ? schedds.front()->version() : startd.version();
}

}  // namespace condor_policy::rules
