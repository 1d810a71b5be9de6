#include "explain/match/citations.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kMostCitations = 3;
constexpr std::size_t kMostInputs = 4;

// A slot in which the attributes that agree with its host's config have the config's own trees, whose ranges
// lead to its lines. Where the two differ the recorded ad stands, and no line is cited.
struct ConfiguredSlot {
  classad::Ad ad;
  const pool::Daemon* startd = nullptr;
  std::map<std::string, const pool::Knob*, LessIgnoreCase> knobs = {};

  ConfiguredSlot(const Scene& scene, const classad::Ad& slot) : ad(slot), startd(scene.startdOf(slot)) {
    if (startd == nullptr) return;
    classad::AdBuilder configured(slot);
    for (const startd::SlotAttribute& attribute :
         startd::configuredAttributes(*startd, startd::SlotIdentity::of(slot))) {
      const classad::Expr recorded = slot.find(attribute.name);
      if (!recorded || attribute.knob == nullptr || !attribute.expr) continue;
      const bool isUnknown = recorded.hasUnknown() && attribute.expr.hasUnknown();
      if (!isUnknown && !classad::sameExpression(recorded, attribute.expr)) continue;
      configured.set(attribute.name, attribute.expr);
      knobs[attribute.name] = attribute.knob;
    }
    ad = configured.build();
  }

  const pool::Knob* knobOf(std::string_view attribute) const {
    const auto found = knobs.find(attribute);
    return found != knobs.end() ? found->second : nullptr;
  }
};

// The attributes that a term names. One that stands for a test, as IsAlert may, gives way to what it reads.
std::vector<classad::Input> readsOf(const classad::Trace& trace, std::size_t term) {
  std::vector<classad::Input> inputs;
  for (std::vector<std::size_t> pending = {term}; !pending.empty() && inputs.size() < kMostInputs;) {
    const classad::Step& step = trace.steps[pending.back()];
    pending.pop_back();
    const bool standsForTest = step.value.type() == classad::Type::Boolean && !step.children.empty() &&
                               trace.steps[step.children.back()].expr.kind() != classad::Kind::Literal;
    if (step.expr.kind() != classad::Kind::Attribute || standsForTest) {
      pending.insert(pending.end(), step.children.rbegin(), step.children.rend());
      continue;
    }
    const bool isRepeat = std::ranges::any_of(inputs, [&](const classad::Input& input) {
      return equalsIgnoreCase(input.name, step.expr.name()) && input.side == step.foundIn;
    });
    if (!isRepeat && (step.foundIn || step.value.isUndefined())) {
      inputs.push_back({std::string(step.expr.name()), step.foundIn, step.value});
    }
  }
  return inputs;
}

std::string briefly(const classad::Value& value) {
  const bool isLargeReal =
      value.type() == classad::Type::Real && (std::abs(value.asReal()) >= 1 || value.isFalse());
  return isLargeReal ? rounded(value.asReal()) : classad::unparse(value);
}

// A time since the epoch means little to a reader, so a comparison with the clock gives its two sides.
std::optional<std::string> sidesOfClockTest(const classad::Trace& trace, const classad::Step& step) {
  if (!classad::isComparison(step.expr.op()) || step.children.size() != 2) return std::nullopt;
  const auto isClock = [](const classad::Expr& node) {
    return node.isCall("time") || node.isAttribute("CurrentTime");
  };
  if (!classad::hasNode(step.expr, isClock)) return std::nullopt;
  return cat("now ", briefly(trace.steps[step.children.front()].value), " against ",
             briefly(trace.steps[step.children.back()].value));
}

std::string describeRead(const classad::Input& input, const std::vector<classad::Input>& all) {
  const bool bothHaveIt = std::ranges::any_of(all, [&](const classad::Input& other) {
    return other.side != input.side && equalsIgnoreCase(other.name, input.name);
  });
  const char* whose = input.side == kSlotSide ? "the slot's " : "the job's ";
  return cat(bothHaveIt && input.side ? whose : "",
             input.side ? cat(input.name, " is ", briefly(input.value)) : classad::describe(input));
}

// Where a term stands in a text that may space and capitalise it otherwise.
Span findTerm(const Span& text, std::string_view term) {
  std::string letters;
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; at < text.text().size(); ++at) {
    if (isSpace(text.text()[at])) continue;
    letters += toLower(text.text()[at]);
    offsets.push_back(text.begin + at);
  }
  const std::string wanted = toLower(join(splitAny(term, " "), ""));
  const std::size_t found = letters.find(wanted);
  if (found == std::string::npos || wanted.empty()) return {};
  return {text.file, offsets[found], offsets[found + wanted.size() - 1] + 1};
}

Citation citeNode(const pool::Knob& knob, const classad::Expr& node) {
  const Span span = knob.spanOf(node);
  return {.name = knob.name(),
          .origin = span && !knob.isFromTemplate() ? span.place() : knob.origin(),
          .span = knob.isFromTemplate() ? Span() : span,
          .expression = classad::unparse(knob.expr()),
          .term = classad::unparse(node)};
}

class Citer {
 public:
  // `knob` is the one whose tree `expr` is, if any.
  Citer(Scene& scene, const classad::Expr& expr, const pool::Knob* knob, const Pair& pair)
      : scene_(scene),
        knob_(knob),
        slot_(scene, pair.slot),
        job_(pair.job),
        trace_(classad::trace(expr, slot_.ad, &job_, scene.context())) {}

  std::vector<Citation> cite() {
    std::vector<classad::DecidingTerm> terms = classad::decidingTerms(trace_);
    // The branch that a condition chose says nothing that the condition does not.
    const auto isConstant = [this](const classad::DecidingTerm& term) {
      return trace_.steps[term.step].expr.kind() == classad::Kind::Literal;
    };
    if (!std::ranges::all_of(terms, isConstant)) std::erase_if(terms, isConstant);
    // A sum of zeros has no deciding term, and so all of it is shown.
    if (terms.empty()) terms.push_back({classad::Reason::Value, knob_ != nullptr ? 0 : definitionOf(0)});

    std::vector<Citation> citations;
    for (const classad::DecidingTerm& term : terms) {
      const std::size_t step = isConfiguredConstant(term.step) ? definitionOf(term.step) : term.step;
      if (trace_.steps[step].owner.empty() && knob_ == nullptr) continue;
      citations.push_back(citeStep(step));
      if (citations.size() == kMostCitations) break;
    }
    return citations;
  }

 private:
  std::size_t definitionOf(std::size_t reference) const {
    const classad::Step& step = trace_.steps[reference];
    return step.children.empty() ? reference : step.children.back();
  }

  // As with START = False: the line to show is the definition, not the reference to it.
  bool isConfiguredConstant(std::size_t at) const {
    const classad::Step& step = trace_.steps[at];
    if (step.expr.kind() != classad::Kind::Attribute || !step.foundIn) return false;
    const bool isConfigured = step.foundIn == kSlotSide && slot_.knobOf(step.expr.name()) != nullptr;
    return isConfigured || (at == 0 && knob_ == nullptr);
  }

  Citation citeStep(std::size_t at) {
    const classad::Step& step = trace_.steps[at];
    const std::vector<classad::Input> reads = readsOf(trace_, at);
    Citation citation = locate(step, reads);
    for (const classad::Input& input : reads) citation.inputs.push_back(describeRead(input, reads));
    if (const std::optional<std::string> sides = sidesOfClockTest(trace_, step))
      citation.inputs.push_back(*sides);
    if (!step.cause.empty() && step.expr.kind() != classad::Kind::Attribute) {
      citation.inputs.push_back(step.expr.kind() == classad::Kind::Unknown ? whyUnknown(step) : step.cause);
    }
    return citation;
  }

  std::string whyUnknown(const classad::Step& step) {
    const pool::Knob* knob = knob_;
    if (!step.owner.empty()) knob = step.ownerSide == kSlotSide ? slot_.knobOf(step.owner) : nullptr;
    if (knob == nullptr) return "the input does not give this";
    if (!knob->expansion().failures.empty()) return knob->expansion().failures.front().message;
    const classad::ParseError* error = knob->parseError();
    return error != nullptr && !error->holeMayBeCause ? error->message : "the input does not give this";
  }

  Citation locate(const classad::Step& step, const std::vector<classad::Input>& reads) {
    if (step.owner.empty()) return citeNode(*knob_, step.inOwnerText ? step.expr : knob_->expr());
    const bool isSlots = step.ownerSide == kSlotSide;
    if (const pool::Knob* knob = isSlots ? slot_.knobOf(step.owner) : nullptr; knob && step.inOwnerText) {
      scene_.restOn(*slot_.startd, knob->name());
      return citeNode(*knob, step.expr);
    }
    const classad::Expr whole = (isSlots ? slot_.ad : job_).find(step.owner);
    Citation citation{.name = step.owner,
                      .origin = isSlots ? "the slot's ad" : "the job's ad",
                      .expression = classad::unparse(whole ? whole : step.expr),
                      .term = classad::unparse(step.expr)};
    if (!isSlots) citation.span = findInSubmitFile(citation, reads);
    if (citation.span) citation.origin = citation.span.place();
    return citation;
  }

  // A clause that condor_submit adds is the doing of the request that it reads.
  Span findInSubmitFile(const Citation& citation, const std::vector<classad::Input>& reads) const {
    if (const Span written = findTerm(scene_.submittedAt(citation.name), citation.term)) return written;
    for (const classad::Input& input : reads) {
      const Span request = input.side == kJobSide ? scene_.submittedAt(input.name) : Span();
      if (request) return request;
    }
    return {};
  }

  Scene& scene_;
  const pool::Knob* knob_;
  ConfiguredSlot slot_;
  classad::Ad job_;
  classad::Trace trace_;
};

}  // namespace

classad::Expr attributeOf(classad::Side side, std::string_view name) {
  return classad::Expr::attribute(name, side == kSlotSide ? classad::Scope::My : classad::Scope::Target);
}

std::vector<Citation> citeAttribute(Scene& scene, classad::Side side, std::string_view name,
                                    const Pair& pair) {
  return Citer(scene, attributeOf(side, name), nullptr, pair).cite();
}

std::vector<Citation> citeClause(Scene& scene, const classad::Expr& clause, const Pair& pair) {
  std::vector<Citation> citations =
      citeAttribute(scene, kJobSide, "Requirements", {pair.slot, pair.job.with("Requirements", clause)});
  for (Citation& citation : citations) {
    if (citation.name == "Requirements")
      citation.expression = classad::unparse(pair.job.find("Requirements"));
  }
  return citations;
}

std::vector<Citation> citeKnob(Scene& scene, std::string_view name, const Pair& pair) {
  const pool::Knob& knob = scene.negotiatorKnob(name);
  if (!knob.isSet() || knob.expr().kind() == classad::Kind::Literal) return citeSetting(knob);
  return Citer(scene, knob.expr(), &knob, pair).cite();
}

std::vector<Citation> citeSetting(const pool::Knob& knob) {
  if (knob.isDefault() || !knob.isSet()) return {};
  return {{.name = knob.name(),
           .origin = knob.origin(),
           .span = knob.isFromTemplate() ? Span() : knob.valueSpan(),
           .expression = knob.text(),
           .term = knob.text()}};
}

std::vector<Citation> citeSlotSetting(Scene& scene, std::string_view name, const classad::Ad& slot) {
  const ConfiguredSlot configured(scene, slot);
  const pool::Knob* knob = configured.knobOf(name);
  if (knob == nullptr) return {};
  scene.restOn(*configured.startd, knob->name());
  return citeSetting(*knob);
}

}  // namespace condor_policy::explanation
