#include "explain/diff/report.h"
#include "explain/diff/wording.h"
#include "explain/replay/report.h"

namespace condor_policy::diff {
namespace {

Json hostJson(const HostPair& pair) {
  const auto name = [](const pool::Host* host) { return host == nullptr ? Json() : Json(host->name()); };
  return Json::object({{"before", name(pair.before)}, {"after", name(pair.after)}});
}

Json valueJson(const ValueChange& change, const KnobValue& value) {
  return Json::object({{"value", value.text ? Json(shownValue(change, value)) : Json()},
                       {"origin", value.origin},
                       {"variables", Json::array(value.variables)},
                       {"span", toJson(value.span)}});
}

Json behaviourJson(const prove::Equivalence& behaviour) {
  const char* const verdict = behaviour.isSame() ? "same" : behaviour.differs() ? "differs" : "unknown";
  return Json::object({{"verdict", verdict},
                       {"example", textOrNull(behaviour.example)},
                       {"before", textOrNull(behaviour.before)},
                       {"after", textOrNull(behaviour.after)},
                       {"reason", textOrNull(behaviour.reason)}});
}

Json changeJson(const ValueChange& change) {
  const ChangedParts parts = changedPartsOf(change);
  return Json::object({{"knob", change.knob},
                       {"hosts", Json::array(change.hosts)},
                       {"daemons", Json::array(change.daemons)},
                       {"before", valueJson(change, change.before)},
                       {"after", valueJson(change, change.after)},
                       {"through", textOrNull(change.through)},
                       {"removed", Json::array(parts.removed)},
                       {"added", Json::array(parts.added)},
                       {"may_have_changed", textOrNull(change.doubt)},
                       {"needs_restart", change.needsRestart},
                       {"behaviour", change.behaviour ? behaviourJson(*change.behaviour) : Json()}});
}

Json layoutJson(const LayoutChange& layout) {
  return Json::object({{"host", layout.host},
                       {"before", layout.before},
                       {"after", layout.after},
                       {"assumed_machine", textOrNull(layout.assumedMachine)}});
}

Json findingJson(const ListedFinding& finding) {
  return toJson(finding.diagnostic)
      .set("rule", finding.rule)
      .set("hosts", Json::array(finding.hosts))
      .set("evidence", Json::array(finding.evidence))
      .set("fix", textOrNull(finding.fix));
}

Json promiseJson(const PromiseChange& promise) {
  return Json::object({{"name", promise.name}, {"before", promise.before}, {"after", promise.after}});
}

std::string_view fateName(FateKind kind) {
  switch (kind) {
    case FateKind::Starts: return "starts";
    case FateKind::KeepsRunning: return "keeps-running";
    case FateKind::IsEvicted: return "evicted";
    case FateKind::Waits: break;
  }
  return "waits";
}

Json jobJson(const ChangedJob& job) {
  const auto fateJson = [](const Fate& fate) {
    return Json::object(
        {{"fate", fateName(fate.kind)}, {"machine", textOrNull(fate.machine)}, {"evicts", fate.evicts}});
  };
  return Json::object({{"job", job.job},
                       {"submitter", job.submitter},
                       {"before", fateJson(job.before)},
                       {"after", fateJson(job.after)}});
}

Json beforeAndAfter(Json before, Json after) {
  return Json::object({{"before", std::move(before)}, {"after", std::move(after)}});
}

Json replayJson(const Replay& replay) {
  return Json::object({{"waiting", replay.waiting},
                       {"placed", beforeAndAfter(replay.startsBefore, replay.startsAfter)},
                       {"evictions", beforeAndAfter(replay.evictionsBefore, replay.evictionsAfter)},
                       {"placed_differently", Json::array(replay.placedDifferently, jobJson)},
                       {"evicted_differently", Json::array(replay.evictedDifferently, jobJson)},
                       {"assumptions", Json::array(replay.assumptions)}});
}

}  // namespace

Json toJson(const Difference& difference) {
  return Json::object(
      {{"summary", headline(difference)},
       {"condor_versions", beforeAndAfter(difference.versionBefore.text(), difference.versionAfter.text())},
       {"hosts", Json::array(difference.hosts, hostJson)},
       {"values", Json::array(difference.values, changeJson)},
       {"slots", Json::array(difference.layouts, layoutJson)},
       {"upgrade", toJson(difference.upgrade)},
       {"unread", Json::array(difference.leftOut.all(),
                              [](const config::UnreadFile* file) { return config::toJson(*file); })},
       {"findings_gained", Json::array(difference.findingsGained, findingJson)},
       {"findings_lost", Json::array(difference.findingsLost, findingJson)},
       {"promises", Json::array(difference.promises, promiseJson)},
       {"replay", difference.replay ? replayJson(*difference.replay) : Json()},
       {"history", difference.history ? replay::toJson(*difference.history) : Json()}});
}

}  // namespace condor_policy::diff
