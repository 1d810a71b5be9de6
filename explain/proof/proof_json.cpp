#include "engine/classad/unparse.h"
#include "engine/source/collections.h"
#include "explain/match/report.h"
#include "explain/proof/replay.h"
#include "explain/proof/report.h"

namespace condor_policy::explanation {
namespace {

Json attributesOf(const classad::Ad& ad) {
  Json attributes = Json::object();
  for (const std::string_view name : ad.names())
    attributes.set(std::string(name), classad::unparse(ad.find(name)));
  return attributes;
}

Json noteJson(const Note& note) {
  return Json::object({{"message", note.message}, {"span", toJson(note.span)}});
}

Json actorJson(const prove::Actor& actor) {
  return Json::object(
      {{"role", actor.role}, {"traits", Json::array(actor.traits)}, {"ad", attributesOf(actor.ad)}});
}

Json eventJson(const prove::StoryEvent& event) {
  return Json::object({{"text", event.text},
                       {"host", event.host != nullptr ? Json(event.host->name()) : Json()},
                       {"knob", event.knob != nullptr ? Json(event.knob->name()) : Json()},
                       {"span", toJson(event.span)},
                       {"inputs", Json::array(event.inputs)}});
}

Json counterexampleJson(const pool::Pool& pool, const prove::Counterexample& example) {
  const std::optional<Explanation> replayed = replay(pool, example);
  return Json::object({{"cause", prove::causeName(example.cause)},
                       {"summary", example.summary},
                       {"now", example.now},
                       {"evicted_after", example.evictedAfter},
                       {"actors", Json::array(example.actors, actorJson)},
                       {"events", Json::array(example.events, eventJson)},
                       {"culprit", example.culprit},
                       {"explanation", replayed ? toJson(*replayed) : Json()}});
}

Json selectorJson(const prove::Selector& selector) { return selector ? Json(selector.text.text()) : Json(); }

}  // namespace

Json toJson(const pool::Pool& pool, const prove::Proof& proof) {
  const prove::Property& property = proof.property;
  std::vector<std::string> assumptions = proof.assumptions;
  addAll(assumptions, proof.attributeAssumptions);
  const auto provedJson = [](const prove::RuledOut& each) {
    return Json::object({{"text", each.text}, {"hosts", Json::array(each.hosts)}});
  };
  return Json::object(
      {{"verdict", prove::verdictName(proof.verdict)},
       {"property", prove::propertyName(property.kind)},
       {"statement", property.inWords()},
       {"job", selectorJson(property.job)},
       {"by", selectorJson(property.by)},
       {"within", property.within},
       {"on", textOrNull(property.on)},
       {"counterexample", proof.counterexample ? counterexampleJson(pool, *proof.counterexample) : Json()},
       {"proved", Json::array(proof.ruledOut, provedJson)},
       {"assumptions", Json::array(assumptions)},
       {"doubts", Json::array(proof.doubts, noteJson)},
       {"remarks", Json::array(proof.remarks, noteJson)}});
}

}  // namespace condor_policy::explanation
