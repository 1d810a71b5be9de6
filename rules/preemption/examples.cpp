#include "rules/preemption/examples.h"

#include <map>
#include <utility>

namespace condor_policy::rules {
namespace {

struct SharedNegotiator {
  SharedNegotiator(lint::RuleContext& /*context*/, const pool::Daemon& daemon) : negotiator(daemon) {}
  prove::Negotiator negotiator;
};

struct HostSamples {
  HostSamples(lint::RuleContext& /*context*/, const pool::Daemon& startd)
      : all(prove::sampleSlotsOf(startd)) {}
  std::vector<prove::SampleSlot> all;
};

// With no negotiator given, the host's own files stand in for the sake of its parallel jobs.
std::vector<const pool::Daemon*> negotiatorsOver(const pool::Pool& pool, const pool::Daemon& startd) {
  std::vector<const pool::Daemon*> negotiators =
      pool.daemonsWith(startd.host(), pool::DaemonKind::Negotiator);
  if (negotiators.empty() && startd.knob("DedicatedScheduler").isSet())
    negotiators.push_back(&startd.host().viewAs(pool::DaemonKind::Negotiator));
  return negotiators;
}

std::vector<const pool::Daemon*> startdsUnder(const pool::Pool& pool, const prove::Negotiator& negotiator) {
  const pool::Host& host = negotiator.daemon().host();
  if (!negotiator.isAssumed()) return pool.daemonsWith(host, pool::DaemonKind::Startd);
  std::vector<const pool::Daemon*> own = host.daemons();
  std::erase_if(own, [](const pool::Daemon* daemon) { return daemon->kind() != pool::DaemonKind::Startd; });
  return own;
}

struct NegotiatorContests {
  NegotiatorContests(lint::RuleContext& context, const pool::Daemon& daemon) {
    const prove::Negotiator& negotiator = negotiatorOf(context, daemon);
    if (!negotiator.preemptionIsOn()) return;
    const SlotsByKind slots(context, startdsUnder(context.pool(), negotiator),
                            [&](const prove::SampleSlot& sample) {
                              return sample.knob("RANK").isSet() || negotiator.requirementsCanHold().found();
                            });
    const std::vector<std::vector<prove::Contest>> found = prove::findContests(negotiator, slots.firstOfKind);
    for (const auto& [sample, kind] : slots.all) {
      for (prove::Contest contest : found[kind]) {
        if (contest.sample != sample)
          contest.idle = prove::onMachine(contest.idle, sample->startd().host().name());
        contest.sample = sample;
        byStartd[&sample->startd()].push_back(std::move(contest));
      }
    }
  }

  std::map<const pool::Daemon*, std::vector<prove::Contest>> byStartd;
};

struct HostContests {
  HostContests(lint::RuleContext& context, const pool::Daemon& startd) {
    if (!context.isAskedAbout(startd.host())) return;
    for (const pool::Daemon* negotiator : negotiatorsOver(context.pool(), startd)) {
      const auto& byStartd = context.shared<NegotiatorContests>(*negotiator).byStartd;
      if (const auto own = byStartd.find(&startd); own != byStartd.end())
        all.insert(all.end(), own->second.begin(), own->second.end());
    }
  }

  std::vector<prove::Contest> all;
};

}  // namespace

SlotsByKind::SlotsByKind(lint::RuleContext& context, const std::vector<const pool::Daemon*>& startds,
                         const std::function<bool(const prove::SampleSlot&)>& isWanted) {
  std::map<std::string, std::size_t> kinds;
  for (const pool::Daemon* startd : startds) {
    if (!context.isAskedAbout(startd->host())) continue;
    for (const prove::SampleSlot& sample : sampleSlots(context, *startd)) {
      if (!isWanted(sample)) continue;
      const auto [kind, isNew] = kinds.try_emplace(sample.fingerprint(), firstOfKind.size());
      if (isNew) firstOfKind.push_back(&sample);
      all.emplace_back(&sample, kind->second);
    }
  }
}

const prove::Negotiator& negotiatorOf(lint::RuleContext& context, const pool::Daemon& negotiator) {
  return context.shared<SharedNegotiator>(negotiator).negotiator;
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
