#include "engine/source/text.h"
#include "explain/match/report.h"

namespace condor_policy::explanation {
namespace {

std::string_view topicName(Topic topic) {
  switch (topic) {
    case Topic::Funnel: return "funnel";
    case Topic::Requirements: return "requirements";
    case Topic::Offer: return "offer";
    case Topic::Rank: return "rank";
    case Topic::Priority: return "priority";
    case Topic::Merge: return "merge";
    case Topic::Sorting: return "sorting";
    case Topic::Tie: return "tie";
    case Topic::Share: return "share";
    case Topic::Limit: return "limit";
    case Topic::Parallel: return "parallel";
    case Topic::Claim: return "claim";
    case Topic::Timing: break;
  }
  return "timing";
}

Json citationJson(const Citation& citation) {
  return Json::object({{"name", citation.name},
                       {"origin", citation.origin},
                       {"span", condor_policy::toJson(citation.span)},
                       {"expression", citation.expression},
                       {"term", citation.term},
                       {"inputs", Json::array(citation.inputs)}});
}

Json tableJson(const Table& table) {
  return Json::object(
      {{"columns", Json::array(table.columns)},
       {"rows", Json::array(table.rows, [](const std::vector<Json>& row) { return Json::array(row); })},
       {"rows_left_out", table.rowsLeftOut}});
}

Json evictionJson(const Victim& victim) {
  const auto ifKnown = [&victim](Json value) { return victim.times.cannotTell ? Json() : std::move(value); };
  return Json::object({{"slot", victim.slot},
                       {"user", textOrNull(victim.user)},
                       {"submitter", textOrNull(victim.submitter)},
                       {"job", textOrNull(victim.job)},
                       {"signal_after", ifKnown(victim.times.signalAfter)},
                       {"kill_after", ifKnown(victim.times.killAfter)},
                       {"graceful", ifKnown(victim.times.graceful)}});
}

Json askedSlotJson(const SlotAnswer& slot) {
  return Json::object(
      {{"taken", slot.taken},
       {"stop", slot.stop == negotiator::Stop::None ? Json() : Json(negotiator::stopName(slot.stop))},
       {"goes_to", textOrNull(slot.goesTo)}});
}

Json stageJson(const FunnelStage& stage) {
  return Json::object(
      {{"stop", negotiator::stopName(stage.stop)}, {"ruled_out", stage.ruledOut}, {"left", stage.left}});
}

Json shareJson(const negotiator::Turn& turn) {
  return Json::object({{"priority", turn.priority},
                       {"position", turn.position},
                       {"submitters", turn.submitters},
                       {"spin", turn.spin},
                       {"pie", turn.pie},
                       {"fraction", turn.share},
                       {"usage", turn.usage},
                       {"limit", turn.limit},
                       {"ceiling", turn.ceiling},
                       {"group", turn.group ? Json(turn.group->name) : Json()}});
}

Json remedyJson(const Remedy& remedy) {
  const auto asOption = [](const pool::Override& change) {
    return cat(change.host, change.host.empty() ? "" : ":", change.knob, "=", change.value);
  };
  return Json::object({{"goal", remedy.goal},
                       {"action", remedy.action},
                       {"lines", Json::array(remedy.lines)},
                       {"set", Json::array(remedy.settings, asOption)},
                       {"result", remedy.result},
                       {"side_effect", textOrNull(remedy.sideEffect)}});
}

}  // namespace

Json toJson(const ReasoningStep& step) {
  return Json::object({{"topic", topicName(step.topic)},
                       {"text", step.text},
                       {"citations", Json::array(step.citations, citationJson)},
                       {"table", step.table ? tableJson(*step.table) : Json()},
                       {"remarks", Json::array(step.remarks)}});
}

Json toJson(const Explanation& answer) {
  return Json::object(
      {{"condor_version", answer.version.text()},
       {"job", answer.job},
       {"submitter", answer.submitter},
       {"verdict", answer.verdict},
       {"outcome", answer.outcome ? negotiator::kindName(*answer.outcome) : "no-match"},
       {"slot", answer.outcome && !answer.slots.empty() ? Json(answer.slots.front()) : Json()},
       {"slots", Json::array(answer.slots)},
       {"victims", Json::array(answer.victims, [](const Victim& victim) { return victim.slot; })},
       {"evictions", Json::array(answer.victims, evictionJson)},
       {"reason", answer.idleReason ? Json(negotiator::reasonName(*answer.idleReason)) : Json()},
       {"tie", answer.tie},
       {"uncertain", answer.uncertain},
       {"asked_slot", answer.askedSlot ? askedSlotJson(*answer.askedSlot) : Json()},
       {"funnel", Json::array(answer.funnel, stageJson)},
       {"share", answer.turn ? shareJson(*answer.turn) : Json()},
       {"steps", Json::array(answer.steps, [](const ReasoningStep& step) { return toJson(step); })},
       {"remedies", Json::array(answer.remedies, remedyJson)},
       {"assumptions", Json::array(answer.assumptions)}});
}

}  // namespace condor_policy::explanation
