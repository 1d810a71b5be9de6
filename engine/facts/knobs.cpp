#include "engine/facts/knobs.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/facts/pattern.h"
#include "engine/facts/speller.h"
#include "engine/facts/table.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

namespace knob_column {
constexpr std::size_t kStatus = 2;
constexpr std::size_t kType = 3;
constexpr std::size_t kRange = 4;
constexpr std::size_t kFallback = 5;
constexpr std::size_t kReaders = 6;
constexpr std::size_t kSuccessor = 7;
}  // namespace knob_column

constexpr std::array<std::string_view, 8> kKnobTypeNames{"unknown",    "boolean", "integer", "real",
                                                         "expression", "list",    "path",    "string"};
constexpr std::array<std::string_view, 6> kKnobStatusNames{"current", "deprecated", "never-read",
                                                           "removed", "not-yet",    "add-on"};

const std::vector<NamePattern>& knobPatterns() {
  static const std::vector<NamePattern> patterns = patternsOf(data::knobs);
  return patterns;
}

KnobStatus statusIn(const Row& row) {
  return parseEnum<KnobStatus>(kKnobStatusNames, row.column(knob_column::kStatus));
}

bool isReadIn(const Row& row, CondorVersion version) {
  const KnobStatus status = statusIn(row);
  return (status == KnobStatus::Current || status == KnobStatus::Deprecated) && row.holdsIn(version);
}

// The releases of all the rows together, in order, with those that touch joined.
std::vector<ReleaseSpan> joinedReleases(const std::vector<Row>& rows) {
  std::vector<ReleaseSpan> spans;
  for (const Row& row : rows) addAll(spans, row.releases());
  std::sort(spans.begin(), spans.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<ReleaseSpan> joined;
  for (const ReleaseSpan& span : spans) {
    if (!joined.empty() && joined.back().end == span.first) {
      joined.back().end = span.end;
    } else {
      joined.push_back(span);
    }
  }
  return joined;
}

// The run of releases that KnobFacts::since describes.
ReleaseSpan tellingSpan(const std::vector<Row>& rows, CondorVersion version) {
  const std::vector<ReleaseSpan> spans = joinedReleases(rows);
  const auto next =
      std::ranges::find_if(spans, [version](const auto& span) { return !span.end || version < *span.end; });
  if (next == spans.end()) return spans.back();
  if (next == spans.begin() || next->contains(version)) return *next;
  // A knob backported in the middle of one series was not removed from the next; that came out first.
  const ReleaseSpan& previous = *(next - 1);
  const bool wasBackport = previous.first && previous.first->patch > 0 && previous.end->patch == 0;
  return wasBackport ? *next : previous;
}

void placeInTime(KnobFacts& knob, const ReleaseSpan& span, CondorVersion version) {
  knob.since = span.first;
  knob.removedIn = span.end;
  if (span.contains(version)) return;
  knob.status = span.first && version < *span.first ? KnobStatus::NotYet : KnobStatus::Removed;
}

// The row that holds at the end of `span` nearest to `version`.
const Row& tellingRow(const std::vector<Row>& rows, const ReleaseSpan& span, CondorVersion version) {
  return *std::ranges::find_if(rows, [&](const Row& row) {
    if (span.contains(version)) return row.holdsIn(version);
    if (span.first && version < *span.first) return row.holdsIn(*span.first);
    return hasItem(row.releases(), span.end, &ReleaseSpan::end);
  });
}

// The knob or pattern that the table spells `name`.
std::optional<KnobFacts> listedKnob(std::string_view name, CondorVersion version) {
  const std::vector<Row> rows = rowsNamed(data::knobs, name);
  if (rows.empty()) return std::nullopt;
  const ReleaseSpan span = tellingSpan(rows, version);
  const Row& row = tellingRow(rows, span, version);
  // Where a built-in macro such as CpuIdle is not built in, the name is the site's to use.
  if (row.column(knob_column::kStatus) == "macro" && !span.contains(version)) return std::nullopt;

  KnobFacts knob{.name = row.name(), .status = statusIn(row)};
  std::string_view type = row.column(knob_column::kType);
  knob.lenient = type.ends_with('?');
  type.remove_suffix(knob.lenient ? 1 : 0);
  knob.type = parseEnum<KnobType>(kKnobTypeNames, type);
  std::tie(knob.minimum, knob.maximum) = parseRange(row.column(knob_column::kRange));
  knob.fallback = row.column(knob_column::kFallback);
  knob.readers = splitAny(row.column(knob_column::kReaders), ",");
  if (knob.status == KnobStatus::AddOn) {
    knob.addOn = row.column(knob_column::kSuccessor);
  } else {
    knob.successor = row.column(knob_column::kSuccessor);
  }
  placeInTime(knob, span, version);
  return knob;
}

// With a version, only its subsystems; without, those of every release.
Vocabulary knobVocabulary(const SiteNames& site, std::optional<CondorVersion> version) {
  static const std::vector<Row> known = allRows(data::subsystems);
  std::vector<std::string_view> subsystems(site.daemons.begin(), site.daemons.end());
  for (const Row& row : known) {
    if (!version || row.holdsIn(*version)) subsystems.push_back(row.name());
  }
  return {{"<subsys>", std::move(subsystems)}, {"<attr>", {site.attributes.begin(), site.attributes.end()}}};
}

std::optional<KnobFacts> patternedKnob(const NamePattern& pattern, NameMatch match, CondorVersion version,
                                       const SiteNames& site) {
  std::optional<KnobFacts> knob = listedKnob(pattern.row().name(), version);
  if (!knob) return std::nullopt;
  knob->parts = std::move(match.parts);
  knob->loose = match.startsFree;
  const std::vector<std::string_view> placeholders = pattern.placeholders();
  for (std::size_t i = 0; i < placeholders.size(); ++i) {
    const std::string& part = knob->parts[i];
    if (const std::size_t at = knob->successor.find(placeholders[i]); at != std::string::npos) {
      knob->successor.replace(at, placeholders[i].size(), part);
    }
    // QUILL_LOG went when Quill did.
    const auto isPart = [&part](const std::string& daemon) { return equalsIgnoreCase(daemon, part); };
    if (placeholders[i] == "<subsys>" && knob->isRead() && !findSubsystem(part, version) &&
        std::ranges::none_of(site.daemons, isPart)) {
      placeInTime(*knob, tellingSpan(rowsNamed(data::subsystems, part), version), version);
    }
  }
  return knob;
}

bool isLive(const KnobFacts& knob) {
  return knob.status != KnobStatus::Removed && knob.status != KnobStatus::NotYet;
}

// Of several that match a name, the highest answers for it.
auto rankOf(const KnobFacts& knob, std::size_t fixedLength) {
  const std::optional<CondorVersion> lastRead =
      knob.status == KnobStatus::Removed ? knob.removedIn : std::nullopt;
  return std::tuple(!knob.loose, isLive(knob), lastRead, fixedLength);
}

std::optional<KnobFacts> searchTable(std::string_view name, CondorVersion version, const SiteNames& site) {
  std::optional<KnobFacts> best = listedKnob(name, version);
  if (best && isLive(*best)) return best;

  std::size_t bestLength = name.size() + 1;
  const Vocabulary vocabulary = knobVocabulary(site, std::nullopt);
  const LetterCounts letters(name);
  for (const NamePattern& pattern : knobPatterns()) {
    if (!pattern.letters().fitsIn(letters, 0)) continue;
    std::optional<NameMatch> match = pattern.match(name, vocabulary, 0);
    if (!match) continue;
    const std::size_t fixedLength = match->fixedLength;
    std::optional<KnobFacts> knob = patternedKnob(pattern, std::move(*match), version, site);
    if (!knob) continue;
    if (!best || rankOf(*knob, fixedLength) > rankOf(*best, bestLength)) {
      best = std::move(knob);
      bestLength = fixedLength;
    }
  }
  return best;
}

// Every rule asks about the same names, for every host.
std::optional<KnobFacts> findUnprefixed(std::string_view name, CondorVersion version, const SiteNames& site) {
  constexpr std::size_t kMostRemembered = 50'000;
  thread_local std::unordered_map<std::string, std::optional<KnobFacts>> answers;
  if (answers.size() >= kMostRemembered) answers.clear();
  std::string key = cat(name, '<', version.major, '.', version.minor, '.', version.patch);
  for (const std::string& daemon : site.daemons) key.append("<").append(daemon);
  for (const std::string& attribute : site.attributes) key.append(">").append(attribute);
  const auto [entry, isNew] = answers.try_emplace(std::move(key));
  if (isNew) entry->second = searchTable(name, version, site);
  return entry->second;
}

// Where the knob proper may start: "A.B.C" is a knob, or A's B.C, or the C of A's B.
std::vector<std::size_t> knobStarts(std::string_view name) {
  constexpr std::size_t kMostPrefixes = 2;
  std::vector<std::size_t> starts{0};
  while (starts.size() <= kMostPrefixes) {
    const std::size_t dot = name.find('.', starts.back());
    if (dot == std::string_view::npos) break;
    starts.push_back(dot + 1);
  }
  return starts;
}

Subsystem toSubsystem(const Row& row) { return {row.name(), row.column(2) == "daemon"}; }

}  // namespace

bool KnobFacts::mayBeReadBy(std::string_view subsystem) const {
  return readers.empty() || std::ranges::any_of(readers, [subsystem](std::string_view reader) {
           return equalsIgnoreCase(reader, subsystem);
         });
}

std::optional<KnobFacts> findKnob(std::string_view name, CondorVersion version, const SiteNames& site) {
  if (name.size() > kLongestName || name.find('<') != std::string_view::npos) return std::nullopt;
  std::optional<KnobFacts> loose;
  for (const std::size_t start : knobStarts(name)) {
    std::optional<KnobFacts> knob = findUnprefixed(name.substr(start), version, site);
    if (!knob) continue;
    knob->prefix = name.substr(0, start == 0 ? 0 : start - 1);
    if (!knob->loose) return knob;
    // The dot in "lab.matlab_LIMIT" is the limit's own; the one in "NEGOTIATOR.matlab_LIMIT" is not.
    if (!loose || findSubsystem(knob->prefix, version)) loose = std::move(knob);
  }
  return loose;
}

std::vector<KnobFacts> allKnobs(CondorVersion version) {
  std::vector<KnobFacts> all;
  for (const Row& row : allRows(data::knobs)) {
    if (!isReadIn(row, version)) continue;
    if (std::optional<KnobFacts> knob = listedKnob(row.name(), version)) all.push_back(std::move(*knob));
  }
  return all;
}

std::optional<Suggestion> nearestKnob(std::string_view name, CondorVersion version, const SiteNames& site) {
  if (const std::optional<KnobFacts> known = findKnob(name, version, site); known && !known->loose) {
    return std::nullopt;
  }
  static const Speller speller(data::knobs, knobPatterns());
  const Vocabulary vocabulary = knobVocabulary(site, version);
  const auto isWanted = [version](const Row& row) { return isReadIn(row, version); };
  std::optional<Suggestion> best;
  for (const std::size_t start : knobStarts(name)) {
    std::optional<Suggestion> found = speller.nearest(name.substr(start), vocabulary, isWanted);
    if (found && (!best || found->distance < best->distance)) {
      best = Suggestion{cat(name.substr(0, start), found->name), found->distance};
    }
  }
  return best;
}

std::optional<Subsystem> findSubsystem(std::string_view name, CondorVersion version) {
  const std::optional<Row> row = findRow(data::subsystems, name, version);
  return row ? std::optional(toSubsystem(*row)) : std::nullopt;
}

std::vector<Subsystem> allSubsystems(CondorVersion version) {
  return mapEach(rowsIn(data::subsystems, version), toSubsystem);
}

std::string_view nameOf(KnobType type) { return kKnobTypeNames[static_cast<std::size_t>(type)]; }
std::string_view nameOf(KnobStatus status) { return kKnobStatusNames[static_cast<std::size_t>(status)]; }

}  // namespace condor_policy::facts
