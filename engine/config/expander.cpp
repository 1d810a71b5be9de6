#include "engine/config/expander.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/config/config_limits.h"
#include "engine/config/dialect.h"
#include "engine/config/macro_functions.h"
#include "engine/config/rewriter.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

// One fault can be met many times in one value.
constexpr std::size_t kMaxFailures = 16;

bool isDollar(const MacroCall& call) {
  return call.function == MacroFunction::None && equalsIgnoreCase(call.body(), "DOLLAR");
}

bool isSameDefinition(const Setting& one, const Setting& other) {
  return one.defined() && one.provider == other.provider && one.statement == other.statement &&
         one.name == other.name;
}

// The same text, all of it brought in by this reference.
TracedText broughtInBy(int reference, const TracedText& text) {
  TracedText result;
  for (Segment segment : text.segments()) {
    segment.reference = reference;
    result.append(segment.range.of(text.str()), segment);
  }
  return result;
}

// Gives each reference the range of its segments, and drops the empty segments that marked places.
void placeReferences(const TracedText& marked, Expansion& result) {
  std::vector<Reference>& references = result.references;
  constexpr Range kUnplaced{SIZE_MAX, 0};
  const auto widen = [&references](int index, Range part) {
    if (index == kNoReference) return;
    Range& range = references[index].range;
    range = {std::min(range.begin, part.begin), std::max(range.end, part.end)};
  };
  for (Reference& reference : references) reference.range = kUnplaced;
  for (const Segment& segment : marked.segments()) {
    widen(segment.reference, segment.range);
    result.text.append(segment.range.of(marked.str()), segment);
  }
  for (auto inner = references.rbegin(); inner != references.rend(); ++inner)
    widen(inner->parent, inner->range);
  for (Reference& reference : references) {
    if (reference.range != kUnplaced) continue;
    reference.range = reference.parent != kNoReference ? references[reference.parent].range : Range();
  }
}

Premise premiseOfHole(const Segment& segment, const Expansion& value) {
  const Reference* const reference =
      segment.reference == kNoReference ? nullptr : &value.references[segment.reference];
  const std::string holder = reference != nullptr ? reference->name : value.setting.name;
  const auto clause = [&]() -> std::string {
    switch (segment.hole) {
      case Hole::SiteTemplate: return cat("part of ", holder, " is filled in when the template is rendered");
      case Hole::Conditional: return cat(holder, " is assigned under a condition that we cannot decide");
      case Hole::Environment: return "$ENV() is not read; --use-environment allows it";
      case Hole::HostDetail: {
        const bool isCall = reference != nullptr && reference->kind == ReferenceKind::Function;
        return cat("only the running host knows ", isCall ? "the result of $" : "", holder);
      }
      default: return cat(holder, " cannot be expanded");
    }
  };
  return {segment.hole == Hole::Failure ? PremiseKind::Failure : PremiseKind::Hole, holder, clause(),
          value.spanOf(segment.range)};
}

class Expander {
 public:
  Expander(const MacroTable& table, const Branch* viewpoint, const LocalMacros* locals = nullptr)
      : table_(table), viewpoint_(viewpoint), locals_(locals) {}

  TracedText valueOfRoot(const MacroDefinition& definition) {
    result_.setting = definition.setting;
    note(definition.setting);
    if (!definition.setting.conditional) return valueOf(definition, kNoReference);
    const Statement* statement = definition.setting.statement;
    return holeAt({.span = statement->valueSpan, .provider = statement->provider, .statement = statement},
                  Hole::Conditional);
  }

  TracedText expand(TracedText text) {
    const bool hasEval = Dialect(table_.viewer().version).evalFunction;
    const auto isOrdinary = [hasEval](const MacroCall& call) {
      return !isDollar(call) && (hasEval || call.function != MacroFunction::Eval);
    };
    text = rewrite(std::move(text), {.accept = isOrdinary});
    return rewrite(std::move(text), {.accept = isDollar});
  }

  Expansion finish(const TracedText& text) {
    if (!stopped_) {
      placeReferences(text, result_);
    } else {
      result_.references = {};
      result_.text = holeAt({.span = result_.failures.front().span}, Hole::Failure);
    }
    for (const Segment& segment : result_.text.segments()) {
      // A macro that an unread file may define has that file for its premise.
      if (segment.hole != Hole::None && segment.hole != Hole::UnreadFile)
        result_.grounds.add(premiseOfHole(segment, result_));
    }
    return std::move(result_);
  }

 private:
  struct Nesting {
    // The nearest enclosing reference that is not a self-reference, of which there may be very many.
    int outer = kNoReference;
    int depth = 0;
    // The definition's own value took its place, and not a default or a hole.
    bool substituted = false;
  };

  TracedText rewrite(TracedText text, MacroSearch search) {
    if (stopped_ || !hasText(text.str(), "$")) return text;
    Rewriter rewriter(text, std::move(search));
    while (const std::optional<Rewriter::Found> found = rewriter.next()) {
      rewriter.replace(replacementFor(*found));
      if (rewriter.size() > kMaxValueBytes) stopAtSize();
      if (stopped_) return {};
    }
    charge(rewriter.work());
    return std::move(rewriter).finish();
  }

  TracedText replacementFor(const Rewriter::Found& found) {
    const MacroCall call = found.call();
    Segment place = found.place();
    if (isDollar(call)) return {"$", place};

    const bool isMacro = call.function == MacroFunction::None;
    place.reference = addReference({.kind = isMacro ? ReferenceKind::Macro : ReferenceKind::Function,
                                    .name = std::string(isMacro ? call.name() : call.functionName()),
                                    .span = place.span,
                                    .statement = place.statement,
                                    .parent = place.reference,
                                    .hasDefault = isMacro && call.defaultRange().has_value()});
    TracedText text;
    text.appendEvenIfEmpty({}, place);
    if (!stopped_) text.append(isMacro ? macroValue(found, place) : functionValue(found, place));
    return text;
  }

  TracedText macroValue(const Rewriter::Found& found, const Segment& place) {
    const MacroCall call = found.call();
    const Hole inName = found.text.slice({0, call.name().size() + 2}).firstHole();
    if (inName != Hole::None) {
      result_.references[place.reference].nameUnknown = true;
      return holeAt(place, inName);
    }
    if (const std::optional<LocalMacros::Macro> local = findLocal(call.name())) {
      const TracedText text = substituteLocal(*local, place);
      return text.empty() && call.defaultRange() ? defaultOf(found.text, place.reference) : text;
    }
    const MacroDefinition definition = table_.find(call.name(), viewpoint_);
    if (definition.empty() && call.defaultRange() && !definition.setting.conditional) {
      result_.references[place.reference].setting = definition.setting;
      note(definition.setting);
      return defaultOf(found.text, place.reference);
    }
    return substitute(definition, place);
  }

  std::optional<LocalMacros::Macro> findLocal(std::string_view name) const {
    return locals_ != nullptr ? locals_->find(name) : std::nullopt;
  }

  TracedText substituteLocal(const LocalMacros::Macro& local, const Segment& place) {
    Reference& reference = result_.references[place.reference];
    if (!local.defined) return {};
    reference.setting = {.provider = Provider::File, .name = toUpper(reference.name)};
    if (closesCycle(place.reference)) return holeAt(place, Hole::Failure);
    nesting_[place.reference].substituted = true;
    return broughtInBy(place.reference, local.text);
  }

  TracedText substitute(const MacroDefinition& definition, const Segment& place) {
    result_.references[place.reference].setting = definition.setting;
    note(definition.setting);
    if (definition.hole() != Hole::None) return holeAt(place, definition.hole());
    if (closesCycle(place.reference)) return holeAt(place, Hole::Failure);
    nesting_[place.reference].substituted = true;
    return valueOf(definition, place.reference);
  }

  TracedText functionValue(const Rewriter::Found& found, const Segment& place) {
    Hole hole = found.text.firstHole();
    if (hole != Hole::None) return holeAt(place, hole);
    const auto readKnob = [&](std::string_view name) { return argumentValue(name, place, hole); };
    const Result<FunctionValue, FunctionFault> value =
        callFunction(found.call(), table_.viewer(), readKnob, locals_);
    if (hole == Hole::None && value) hole = value->hole;
    if (hole != Hole::None) return holeAt(place, hole);
    if (!value) {
      fail({FailureKind::Function, cat(found.text.str(), ": ", value.error().cause),
            writtenSpan(place.reference)});
      return holeAt(place, Hole::Failure);
    }
    if (value->varies) {
      result_.grounds.add({PremiseKind::RandomChoice, found.text.str(),
                           cat("each daemon draws its own value for ", found.text.str()),
                           writtenSpan(place.reference)});
    }
    return {value->text, place};
  }

  // The expanded value of a function's argument, if that is the name of a knob. Sets `hole` if it has one.
  std::optional<KnobText> argumentValue(std::string_view name, Segment place, Hole& hole) {
    if (!isLegalName(name) || parseReal(name)) return std::nullopt;
    const MacroDefinition definition = table_.find(name, viewpoint_);
    // A knob that the table lists with no default is as good as absent here.
    const bool hasValue = definition.raw != nullptr || !definition.builtIn.empty();
    const std::optional<LocalMacros::Macro> local = findLocal(name);
    const bool isAbsent = !hasValue || (locals_ != nullptr && definition.empty());
    if (local ? !local->defined : isAbsent && definition.hole() == Hole::None) return std::nullopt;
    if (++functionDepth_ > kMaxFunctionDepth) stop(cat(kMaxFunctionDepth, " functions within functions"));
    place.reference = addReference({.kind = ReferenceKind::Argument,
                                    .name = std::string(name),
                                    .span = place.span,
                                    .statement = place.statement,
                                    .parent = place.reference});
    const TracedText raw = stopped_ ? TracedText()
                           : local  ? substituteLocal(*local, place)
                                    : substitute(definition, place);
    const TracedText value = expand(raw);
    --functionDepth_;
    charge(value.size());
    if (hole == Hole::None) hole = value.firstHole();
    return KnobText{value.str(), hasText(raw.str(), "$")};
  }

  void charge(std::size_t bytes) {
    work_ += bytes;
    if (work_ > kMaxScannedBytes) stop(cat(kMaxScannedBytes / kMebibyte, " MiB of text scanned"));
  }

  // The raw text, with earlier values linked in. It does not recurse: the chain may be very long.
  TracedText valueOf(const MacroDefinition& definition, int parent) {
    if (definition.raw == nullptr) {
      return {definition.builtIn, {.provider = Provider::BuiltIn, .reference = parent}};
    }
    if (definition.raw->size > kMaxValueBytes) stopAtSize();
    TracedText text;
    std::vector<Visit> visits = {enter(*definition.raw, parent)};
    while (!visits.empty() && !stopped_) {
      Visit& visit = visits.back();
      const RawValue& raw = *visit.raw;
      if (visit.nextSegment == raw.text.segments().size()) {
        visits.pop_back();
        continue;
      }
      Segment segment = raw.text.segments()[visit.nextSegment++];
      const int link = segment.reference;
      segment.reference = link == kNoReference ? visit.parent : visit.firstReference + link;
      segment.statement = segment.provider == Provider::BuiltIn ? nullptr : raw.statement;
      text.appendEvenIfEmpty(segment.range.of(raw.text.str()), segment);
      if (link != kNoReference && segment.range.begin == segment.range.end && raw.links[link] != nullptr) {
        visits.push_back(enter(*raw.links[link], segment.reference));
      }
      if (++segments_ > kMaxSegments) stop(cat(kMaxSegments, " pieces of text"));
    }
    return text;
  }

  struct Visit {
    const RawValue* raw;
    int parent;
    int firstReference;
    std::size_t nextSegment = 0;
  };

  Visit enter(const RawValue& raw, int parent) {
    const Visit visit{&raw, parent, static_cast<int>(result_.references.size())};
    for (const SelfReference& self : raw.statement->selfReferences) {
      note(self.earlier);
      addReference({.kind = ReferenceKind::Self,
                    .name = self.name,
                    .span = self.span,
                    .statement = raw.statement,
                    .parent = parent,
                    .setting = self.earlier,
                    .hasDefault = self.hasDefault});
    }
    return visit;
  }

  int addReference(Reference reference) {
    Nesting nesting = reference.parent != kNoReference ? nesting_[reference.parent] : Nesting();
    if (reference.parent != kNoReference &&
        result_.references[reference.parent].kind != ReferenceKind::Self) {
      nesting = {.outer = reference.parent, .depth = nesting.depth + 1};
    }
    nesting_.push_back(nesting);
    reference.insideFunction = functionDepth_ > 0;
    result_.references.push_back(std::move(reference));
    if (nesting.depth >= kMaxMacroDepth) stop(cat(kMaxMacroDepth, " macros within macros"));
    if (nesting_.size() > kMaxReferences) stop(cat(kMaxReferences, " macro references"));
    return static_cast<int>(nesting_.size()) - 1;
  }

  // Reports the loop if this reference names a definition that is already being expanded.
  bool closesCycle(int index) {
    const Setting& setting = result_.references[index].setting;
    int start = nesting_[index].outer;
    while (start != kNoReference &&
           !(nesting_[start].substituted && isSameDefinition(result_.references[start].setting, setting))) {
      start = nesting_[start].outer;
    }
    if (start == kNoReference && !isSameDefinition(result_.setting, setting)) return false;

    std::vector<int> loop;
    for (int step = index; step != start; step = nesting_[step].outer) {
      if (result_.references[step].kind != ReferenceKind::Function) loop.push_back(step);
    }
    std::ranges::reverse(loop);
    std::string message = cat(setting.name, " refers to itself: ", setting.name);
    for (const int step : loop) message += cat(" -> ", result_.references[step].name);
    fail({FailureKind::Cycle, message, writtenSpan(index), loop});
    return true;
  }

  Span writtenSpan(int index) const {
    for (; index != kNoReference; index = result_.references[index].parent) {
      if (result_.references[index].span) return result_.references[index].span;
    }
    return result_.setting.statement != nullptr ? result_.setting.statement->valueSpan : Span();
  }

  void note(const Setting& setting) {
    if (setting.unread != nullptr) result_.grounds.add(setting.unread->premise());
    if (setting.statement != nullptr && setting.statement->assumed) {
      result_.grounds.add({PremiseKind::Hardware, setting.name,
                           cat(setting.name, " is assumed to be ", setting.statement->value.str())});
    }
    const CondorVersion version = table_.viewer().version;
    const bool isHTCondors = setting.provider == Provider::BuiltIn ||
                             setting.provider == Provider::Template || setting.provider == Provider::Nowhere;
    if (isHTCondors && version.isNewerThanFacts()) result_.grounds.add(newerRelease(version));
  }

  void fail(ExpansionFailure failure) {
    if (!stopped_ && result_.failures.size() < kMaxFailures &&
        !hasItem(result_.failures, failure.message, &ExpansionFailure::message)) {
      result_.failures.push_back(std::move(failure));
    }
  }

  void stopAtSize() { stop(cat(kMaxValueBytes / kMebibyte, " MiB")); }

  void stop(const std::string& limit) {
    if (std::exchange(stopped_, true)) return;
    const std::string subject = result_.setting.name.empty() ? "this text" : result_.setting.name;
    result_.failures = {{FailureKind::Limit, cat("expanding ", subject, " passes the limit of ", limit),
                         writtenSpan(kNoReference)}};
  }

  const MacroTable& table_;
  const Branch* viewpoint_;
  const LocalMacros* locals_;
  Expansion result_;
  // One for each reference.
  std::vector<Nesting> nesting_;
  int functionDepth_ = 0;
  std::size_t work_ = 0;
  std::size_t segments_ = 0;
  bool stopped_ = false;
};

}  // namespace

Expansion expandDefinition(const MacroDefinition& definition, const MacroTable& table,
                           const Branch* viewpoint) {
  Expander expander(table, viewpoint);
  return expander.finish(expander.expand(expander.valueOfRoot(definition)));
}

Expansion expandMacros(const TracedText& text, const MacroTable& table, const Branch* viewpoint,
                       const LocalMacros* locals) {
  Expander expander(table, viewpoint, locals);
  // The text may come from another expansion, whose references mean nothing here.
  return expander.finish(expander.expand(broughtInBy(kNoReference, text)));
}

Expansion flattenDefinition(const MacroDefinition& definition, const MacroTable& table) {
  Expander expander(table, nullptr);
  return expander.finish(expander.valueOfRoot(definition));
}

TracedText defaultOf(const TracedText& call, int reference) {
  const TracedText written =
      call.slice(MacroCall{MacroFunction::None, call.str()}.defaultRange().value_or(Range()));
  const int around = call.segmentAt(0)->reference;
  TracedText text;
  for (Segment segment : written.segments()) {
    if (segment.reference == around) segment.reference = reference;
    text.append(segment.range.of(written.str()), segment);
  }
  return text;
}

TracedText holeAt(Segment place, Hole hole) {
  place.hole = hole;
  place.verbatim = false;
  return {kHoleText, place};
}

}  // namespace condor_policy::config
