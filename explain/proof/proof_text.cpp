#include <algorithm>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/match/report.h"
#include "explain/proof/replay.h"
#include "explain/proof/report.h"

namespace condor_policy::explanation {
namespace {

using prove::Proof;
using prove::Verdict;

constexpr std::size_t kMostHostsNamed = 4;

std::string asSentence(std::string clause) { return withCapital(std::move(clause)) + '.'; }

std::string verdictWord(Verdict verdict, Palette palette) {
  const Colour colour = verdict == Verdict::Holds   ? Colour::Green
                        : verdict == Verdict::Fails ? Colour::Red
                                                    : Colour::Magenta;
  return palette(colour, prove::verdictName(verdict));
}

std::string bulleted(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = cat('\n', heading, '\n');
  for (const std::string& item : items) text += wrap(item, "  - ");
  return text;
}

std::string renderPlace(const Span& span, std::string_view indent, std::string_view label, Palette palette) {
  return cat(indent, palette(Colour::Bold, printable(span.place())), '\n',
             renderExcerpt(span, cat(indent, "| "), label, palette));
}

std::string renderNotes(std::string_view heading, const std::vector<Note>& notes, Palette palette) {
  if (notes.empty()) return "";
  std::string text = cat('\n', heading, '\n');
  for (const Note& note : notes) {
    text += wrap(note.message, "  - ");
    if (note.span) text += renderPlace(note.span, "    ", "", palette);
  }
  return text;
}

std::string renderEvent(const prove::StoryEvent& event, std::size_t number, Palette palette) {
  const std::string lead = cat("  ", number, ". ");
  const std::string indent(lead.size(), ' ');
  std::string text = wrap(asSentence(event.text), lead);
  if (event.span) {
    text += renderPlace(event.span, indent, "", palette);
  } else if (event.knob != nullptr && event.knob->isSet()) {
    text +=
        wrap(cat(event.knob->name(), " = ", event.knob->text(), "  (", event.knob->origin(), ')'), indent);
  }
  return event.inputs.empty() ? text : text + wrap("where " + listInWords(event.inputs), indent);
}

std::string renderCounterexample(const pool::Pool& pool, const prove::Counterexample& example, bool inFull,
                                 Palette palette) {
  std::string text = cat('\n', wrap(asSentence(example.summary)), '\n');
  std::size_t widest = 0;
  for (const prove::Actor& actor : example.actors) widest = std::max(widest, actor.role.size());
  for (const prove::Actor& actor : example.actors) {
    text += wrap(actor.traits.empty() ? "an ordinary one" : join(actor.traits, ", "),
                 cat("  ", actor.role, ':', std::string(widest - actor.role.size() + 1, ' ')));
  }
  text += '\n';
  for (std::size_t index = 0; index < example.events.size(); ++index)
    text += renderEvent(example.events[index], index + 1, palette);
  if (example.negotiation && !example.negotiation->standsAlone) {
    text +=
        '\n' +
        wrap("The usage and quotas above come from the rest of the pool, so these ads alone do not show it.");
  }
  if (const auto replayed = inFull ? replay(pool, example) : std::nullopt) {
    text += cat("\nReplayed on the matchmaker:\n", wrap(replayed->verdict), '\n',
                renderSteps(replayed->steps, palette));
  }
  return text;
}

std::string renderDetail(const pool::Pool& pool, const Proof& proof, bool inFull, Palette palette) {
  std::string text =
      proof.counterexample ? renderCounterexample(pool, *proof.counterexample, inFull, palette) : "";
  text += renderNotes("It could not be settled, because:", proof.doubts, palette);
  const auto proved = mapEach(proof.ruledOut, [](const prove::RuledOut& each) {
    return cat("on ", listInWords(each.hosts, "and", kMostHostsNamed), ", ", each.text);
  });
  text += bulleted(
      proof.verdict == Verdict::Holds ? "Proved for every such job:" : "Proved, as far as the files go:",
      proved);
  if (proof.verdict == Verdict::Holds) {
    std::vector<std::string> assumed = proof.assumptions;
    if (inFull) {
      addAll(assumed, proof.attributeAssumptions);
    } else if (!proof.attributeAssumptions.empty()) {
      assumed.emplace_back("standard attributes have their usual types and ranges (--verbose lists them)");
    }
    text += bulleted("Assuming that:", assumed);
  }
  return text + renderNotes("Note that:", proof.remarks, palette);
}

}  // namespace

std::string renderProof(const pool::Pool& pool, const Proof& proof, bool inFull, Palette palette) {
  return cat(verdictWord(proof.verdict, palette), ": ", printable(proof.property.inWords()), '\n',
             renderDetail(pool, proof, inFull, palette));
}

std::string renderPromises(const pool::Pool& pool, const std::vector<prove::CheckedPromise>& promises,
                           bool inFull, Palette palette) {
  std::string text;
  std::size_t kept = 0;
  for (const auto& [promise, proof] : promises) {
    const bool holds = proof->verdict == Verdict::Holds;
    kept += holds ? 1 : 0;
    text += cat(verdictWord(proof->verdict, palette), ": ", palette(Colour::Bold, printable(promise.name)),
                ": ", printable(proof->property.inWords()), '\n');
    if (!holds || inFull || !proof->remarks.empty())
      text += renderDetail(pool, *proof, inFull, palette) + '\n';
  }
  return cat(text, kept, " of ", promises.size(), " promises hold\n");
}

}  // namespace condor_policy::explanation
