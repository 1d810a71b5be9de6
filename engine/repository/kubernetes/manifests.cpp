#include "engine/repository/kubernetes/manifests.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::kubernetes {
namespace {

constexpr std::string_view kArmMark = "#condor-policy-arm ";

std::size_t indentOf(std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); }

std::optional<std::size_t> armNumberIn(std::string_view line) {
  line = trim(line);
  return line.starts_with(kArmMark) ? parseInteger(line.substr(kArmMark.size())) : std::nullopt;
}

bool holdsStatements(const TracedText& text) {
  return hasText(text.str(), kArmMark) ||
         hasMatch(text.str(), R"(^[ \t]*([\w.]+[ \t]*@?=|use[ \t]+\w+[ \t]*:))", "mi").value_or(false);
}

bool holdsKeys(const TracedText& text) {
  return hasMatch(text.str(), R"(^[ \t]*(- |[\w./-]+:\s))", "m").value_or(true);
}

}  // namespace

std::string Manifest::name() const {
  std::string name =
      withReplaced(object["metadata"]["name"].asText(), config::kHoleText, madeAt(chart)).str();
  while (!chart.empty() && name.starts_with(cat(chart, '-', chart))) name.erase(0, chart.size() + 1);
  return name.empty() ? chart : name;
}

class SetAside::Flattener {
 public:
  Flattener(const std::vector<Output::Event>& events, SetAside& owner) : events_(events), owner_(owner) {}

  // Stops at the event that ends the arm.
  TracedText readArm(bool startsLine) {
    using Kind = OutputEventKind;
    TracedText text;
    for (; next_ < events_.size() && events_[next_].kind != Kind::Arm && events_[next_].kind != Kind::Close;
         ++next_) {
      const std::size_t last = text.str().find_last_not_of(" \t\r");
      const bool isAtStart = last == std::string::npos ? startsLine : text.str()[last] == '\n';
      text.append(events_[next_].kind == Kind::Text ? events_[next_].text : readChoice(isAtStart));
    }
    return text;
  }

 private:
  bool lineEndsNext() const {
    if (next_ + 1 >= events_.size() || events_[next_ + 1].kind != OutputEventKind::Text) return true;
    return trim(textBefore(events_[next_ + 1].text.str(), "\n")).empty();
  }

  TracedText readChoice(bool startsLine) {
    const Span tag = events_[next_].tag;
    shell::BranchArm turn{.choice = shell::newChoice(),
                          .dormant = events_[next_].kind == OutputEventKind::Dormant};
    std::vector<std::pair<Span, TracedText>> arms;
    do {
      const Span own = events_[next_++].tag;
      arms.emplace_back(own, readArm(startsLine));
    } while (next_ < events_.size() && events_[next_].kind == OutputEventKind::Arm);

    TracedText result;
    bool isWithinLine = false;
    for (const auto& [place, text] : arms) {
      const std::string_view chars = text.str();
      if (trim(chars).empty()) continue;
      const std::string_view before = chars.substr(0, chars.size() - trimLeft(chars).size());
      const std::string_view after = chars.substr(trimRight(chars).size());
      // One that is all of what `include` gives may yet stand within a line.
      const bool isLines = (hasText(chars, "\n") || holdsStatements(text)) &&
                           (startsLine || hasText(before, "\n")) && (lineEndsNext() || hasText(after, "\n"));
      turn.tag = place;
      if (isLines && !turn.dormant && result.empty() && holdsKeys(text)) {
        // Objects need some shape, and the first arm gives it.
        result = text;
      } else if (isLines && (holdsStatements(text) || (!turn.dormant && !holdsKeys(text)))) {
        if (!result.empty()) result.append(madeAt("\n", place));
        result.append(owner_.standIn(text, turn));
      } else {
        isWithinLine = isWithinLine || (!isLines && !turn.dormant);
      }
      ++turn.arm;
    }
    return isWithinLine ? holeFor(tag) : result;
  }

  const std::vector<Output::Event>& events_;
  SetAside& owner_;
  std::size_t next_ = 0;
};

TracedText SetAside::standIn(const TracedText& text, shell::BranchArm turn) {
  const std::string_view chars = text.str();
  const std::size_t first = chars.size() - trimLeft(chars).size();
  const std::size_t line = chars.substr(0, first).rfind('\n') + 1;
  const std::size_t end = trimRight(chars).size();
  arms_.push_back({text.slice({line, end}), turn, first - line});
  return joinTexts(
      {text.slice({0, first}), madeAt(cat(kArmMark, arms_.size() - 1), turn.tag), sliceFrom(text, end)}, "");
}

TracedText SetAside::flatten(const Output& rendered) {
  return Flattener(rendered.events(), *this).readArm(true);
}

std::vector<Data> SetAside::parse(const TracedText& flattened, std::vector<Diagnostic>* errors) {
  std::vector<Data> documents;
  // Each with and without the comments, one of which may be indented so that it ends a block too early.
  std::vector<std::pair<TracedText, TracedText>> texts(1);
  for (const TracedText& line : linesOf(flattened)) {
    if (trimRight(line.str()) == "---") {
      texts.emplace_back();
    } else if (trim(line.str()) == config::kHoleText) {
      texts.back().first.append(standIn(line, {.choice = shell::newChoice(), .tag = line.trimmed().span()}));
    } else {
      texts.back().first.append(line);
      if (!armNumberIn(line.str())) texts.back().second.append(line);
    }
  }
  for (const auto& [marked, plain] : texts) {
    Result<std::vector<Data>> parsed = parseYaml(marked, {.typed = false});
    if (!parsed) parsed = parseYaml(plain, {.typed = false});
    if (parsed) documents.insert(documents.end(), parsed->begin(), parsed->end());
    if (!parsed && errors != nullptr && holdsStatements(plain)) errors->push_back(parsed.error());
  }
  return documents;
}

std::vector<Data> SetAside::parse(const Output& rendered, std::vector<Diagnostic>& errors) {
  const std::optional<Diagnostic>& failure = rendered.failure();
  if (failure) errors.push_back(*failure);
  return failure ? std::vector<Data>() : parse(flatten(rendered), &errors);
}

shell::Chunks SetAside::chunksOf(const TracedText& text, const Span& place) {
  shell::Chunks chunks;
  addChunks(text, place, {}, chunks);
  // One file has one source, so that a statement is not cut in two.
  const TracedText first = text.trimmed();
  const config::Segment* const placed = firstThat(first.segments(), &config::Segment::span);
  const Span origin = placed != nullptr ? placed->span : place;
  for (shell::Chunk& chunk : chunks) {
    chunk.source = origin ? origin.file->name() : "";
    if (chunk.span.file != origin.file && isYamlName(chunk.source)) chunk.span = origin;
  }
  return chunks;
}

void SetAside::addChunks(const TracedText& text, const Span& place, const shell::BranchPath& route,
                         shell::Chunks& chunks) {
  TracedText run;
  const auto flush = [&] {
    const Span span = route.empty() && place ? place : run.trimmed().span();
    if (!run.empty())
      chunks.push_back({.source = {}, .text = std::exchange(run, {}), .span = span, .route = route});
  };
  for (const TracedText& line : linesOf(text)) {
    const std::size_t number = armNumberIn(line.str()).value_or(arms_.size());
    if (number >= arms_.size()) {
      run.append(line);
      continue;
    }
    const KeptArm& arm = arms_[number];
    if (hasItem(route, arm.turn) || chunks.size() > kMaxRenderSteps / 100) continue;
    flush();
    returned_.insert(number);
    TracedText inner;
    for (const TracedText& own : linesOf(arm.text))
      inner.append(sliceFrom(own, std::min(indentOf(own.str()), arm.indent)));
    inner.append(madeAt("\n", arm.turn.tag));
    shell::BranchPath deeper = route;
    deeper.push_back(arm.turn);
    addChunks(inner, place, deeper, chunks);
  }
  flush();
}

std::vector<std::pair<Data, config::Taken>> SetAside::takeTheRest() {
  std::vector<std::pair<Data, config::Taken>> documents;
  for (std::size_t number = arms_.size(); number-- > 0;) {
    const KeptArm arm = arms_[number];
    if (returned_.contains(number) || !holdsKeys(arm.text)) continue;
    // An arm may start within one level of a map and go on in an outer one, so each block is parsed by
    // itself.
    const std::vector<TracedText> lines = linesOf(arm.text);
    for (std::size_t at = 0; at < lines.size();) {
      TracedText block = lines[at++];
      if (!hasMatch(block.str(), R"(:\s+\|[-+]?\s*$)").value_or(false)) continue;
      const std::size_t indent = indentOf(block.str());
      for (; at < lines.size() && (trim(lines[at].str()).empty() || indentOf(lines[at].str()) > indent); ++at)
        block.append(lines[at]);
      for (Data& document : parse(block))
        documents.emplace_back(std::move(document),
                               arm.turn.dormant ? config::Taken::No : config::Taken::Unknown);
    }
  }
  return documents;
}

}  // namespace condor_policy::repository::kubernetes
