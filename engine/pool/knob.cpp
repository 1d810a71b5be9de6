#include "engine/pool/knob.h"

#include <algorithm>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/facts/knobs.h"
#include "engine/source/text.h"

namespace condor_policy::pool {
namespace {

// A template's variable holds a whole term, so it cannot make up for a fault that lies away from it.
std::optional<classad::ParseError> findFaultBesideHoles(const config::TracedText& text,
                                                        CondorVersion version) {
  const auto mayHoldAnything = [](const config::Segment& segment) {
    return segment.hole != config::Hole::None && segment.hole != config::Hole::SiteTemplate &&
           segment.hole != config::Hole::HostDetail;
  };
  if (std::ranges::any_of(text.segments(), mayHoldAnything)) return std::nullopt;
  // Each hole then reads as a name.
  const auto filled = classad::parse(text.str(), {.version = version});
  if (filled) return std::nullopt;
  const classad::Range at = filled.error().range;
  const std::string_view chars = text.str();
  const std::size_t begin = trimRight(chars.substr(0, at.begin)).size();
  const bool isOpenBracket = at.of(chars) == "(";
  const std::size_t end = isOpenBracket ? at.end : chars.size() - trimLeft(chars.substr(at.end)).size() + 1;
  const bool touchesHole = text.slice({begin == 0 ? 0 : begin - 1, std::min(end, chars.size())}).hasHole();
  // A variable may bring the quote that is missing.
  const bool lacksQuote = at.of(chars).starts_with('"') || at.of(chars).starts_with('\'');
  return touchesHole || lacksQuote ? std::nullopt : std::optional(filled.error());
}

}  // namespace

Knob::Knob(std::string name, config::Expansion expansion, CondorVersion version)
    : name_(std::move(name)),
      expansion_(std::move(expansion)),
      text_(trim(expansion_.text.display())),
      version_(version) {}

bool Knob::isWritten() const {
  const config::Provider provider = expansion_.setting.provider;
  return provider == config::Provider::File || provider == config::Provider::Override;
}

Span Knob::nameSpan() const { return isDefault() ? Span() : statement()->nameSpan; }

Span Knob::valueSpan() const { return isDefault() ? Span() : statement()->valueSpan; }

std::string Knob::origin() const {
  if (isFromTemplate()) {
    const Span use = statement()->span;
    return cat("use ", statement()->templateName, use ? " at " + use.place() : "");
  }
  if (isWritten()) return statement()->span.place();
  return expansion_.setting.defined() ? "built in" : "not set";
}

void Knob::parseOnce() const {
  std::call_once(parsed_, [this] {
    if (!isSet()) return;
    const config::TracedText& text = expansion_.text;
    const auto parsed = classad::parse(text.str(), {.version = version_, .holes = text.holes()});
    expr_ = parsed ? *parsed : classad::Expr::unknown({0, text.size()});
    if (!parsed) parseError_ = parsed.error();
    if (!parsed && parseError_->holeMayBeCause) {
      if (auto fault = findFaultBesideHoles(text, version_)) parseError_ = std::move(fault);
    }
  });
}

const classad::Expr& Knob::expr() const {
  parseOnce();
  return expr_;
}

const classad::ParseError* Knob::parseError() const {
  parseOnce();
  return parseError_ ? &*parseError_ : nullptr;
}

classad::Value Knob::constant() const {
  const classad::Context context{.version = version_};
  if (isSet()) {
    // The daemons try strtol first, which takes the leading zeros and the plus sign that ClassAds do not.
    const std::string_view digits = text_.starts_with('+') ? std::string_view(text_).substr(1) : text_;
    if (const std::optional<std::int64_t> whole = parseInteger(digits))
      return classad::Value::integer(*whole);
    return classad::evaluate(expr(), {}, nullptr, context);
  }
  const std::optional<facts::KnobFacts> known = facts::findKnob(name_, version_);
  const auto fallback = classad::parse(known ? known->fallback : "");
  return fallback ? classad::evaluate(*fallback, {}, nullptr, context) : classad::Value::undefined();
}

std::optional<bool> Knob::boolean() const { return constant().toBool(); }

std::optional<std::int64_t> Knob::integer() const { return constant().toInteger(); }

std::optional<double> Knob::number() const {
  // Likewise strtod, which takes "1." and ".5e1".
  const std::optional<double> real = parseReal(text_);
  return real ? real : constant().toNumber();
}

std::vector<std::string> Knob::list() const {
  std::vector<std::string> known;
  for (const config::TracedText& item : items()) {
    if (!item.hasHole()) known.push_back(item.str());
  }
  return known;
}

bool Knob::lists(std::string_view item) const {
  return std::ranges::any_of(splitAny(text_),
                             [item](std::string_view one) { return equalsIgnoreCase(one, item); });
}

}  // namespace condor_policy::pool
