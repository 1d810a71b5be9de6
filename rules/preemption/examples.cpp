#include "rules/preemption/examples.h"

namespace condor_policy::rules {
namespace {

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
  return allThat(host.daemons(),
                 [](const pool::Daemon* daemon) { return daemon->kind() == pool::DaemonKind::Startd; });
}

struct NegotiatorContests {
  NegotiatorContests(lint::RuleContext& context, const pool::Daemon& daemon) {
    const auto& negotiator = context.shared<prove::Negotiator>(daemon);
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

}  // namespace

Contests::Contests(lint::RuleContext& context, const pool::Daemon& startd) {
  if (!context.isAskedAbout(startd.host())) return;
  for (const pool::Daemon* negotiator : negotiatorsOver(context.pool(), startd)) {
    if (const auto* own = valueAt(context.shared<NegotiatorContests>(*negotiator).byStartd, &startd))
      addAll(all, *own);
  }
}

SlotsByKind::SlotsByKind(lint::RuleContext& context, const std::vector<const pool::Daemon*>& startds,
                         const std::function<bool(const prove::SampleSlot&)>& isWanted) {
  std::map<std::string, std::size_t> kinds;
  for (const pool::Daemon* startd : startds) {
    if (!context.isAskedAbout(startd->host())) continue;
    for (const prove::SampleSlot& sample : context.shared<SampleSlots>(*startd)) {
      if (!isWanted(sample)) continue;
      const auto [kind, isNew] = kinds.try_emplace(sample.fingerprint(), firstOfKind.size());
      if (isNew) firstOfKind.push_back(&sample);
      all.emplace_back(&sample, kind->second);
    }
  }
}

std::vector<const prove::SampleSlot*> knownSlotsUnder(lint::RuleContext& context,
                                                      const pool::Daemon& negotiator) {
  std::vector<const prove::SampleSlot*> kinds;
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const prove::SampleSlot& sample : context.shared<SampleSlots>(*startd)) {
      if (sample.plan().known()) kinds.push_back(&sample);
    }
  }
  return kinds;
}

const prove::SampleSlot* findPartitionable(lint::RuleContext& context, const pool::Daemon& negotiator) {
  for (const prove::SampleSlot* sample : knownSlotsUnder(context, negotiator)) {
    if (sample->isPartitionable()) return sample;
  }
  return nullptr;
}

classad::Ad onAnotherMachine(const classad::Ad& slot, const prove::SampleSlot& kind) {
  return prove::onMachine(slot, "another-" + kind.startd().host().name());
}

std::vector<const prove::Contest*> contestsUnder(lint::RuleContext& context, const pool::Daemon& negotiator) {
  std::vector<const prove::Contest*> contests;
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const prove::Contest& contest : context.shared<Contests>(*startd)) {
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
