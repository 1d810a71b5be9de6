#include "engine/classad/ad_file.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <utility>

#include "engine/classad/ad_formats.h"
#include "engine/classad/ad_index.h"
#include "engine/source/collections.h"
#include "engine/source/parallel.h"

namespace condor_policy::classad {
namespace {

constexpr std::size_t kLeastStretch = 2 << 20;
constexpr std::size_t kMostStretches = 16;

// All that the ads of a file point into.
struct IndexedFile {
  IndexedFile(const SourceFile& file, AdFormat format, CondorVersion version)
      : store(file, format, version) {}

  ValueStore store;
  std::vector<std::unique_ptr<AdIndex>> stretches;
};

std::optional<std::string> whyNotText(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "is UTF-16; save it as UTF-8";
  if (text.starts_with("\x1F\x8B")) return "is compressed; unpack it with gunzip";
  if (text.substr(0, 4096).find('\0') != std::string_view::npos) return "is a binary file, not ClassAds";
  return std::nullopt;
}

// The form of a file whose first ad, or list of ads, starts the text.
std::optional<AdFormat> formatStarting(std::string_view text) {
  if (text.starts_with("<?xml") || text.starts_with("<classads") || text.starts_with("<c>")) {
    return AdFormat::Xml;
  }
  const std::string_view inside = trimLeft(text.substr(1));
  if (text.front() == '{') return inside.starts_with('[') ? AdFormat::New : AdFormat::Json;
  if (text.front() == '[') {
    if (inside.empty() || inside.front() == '{' || inside.front() == ']') return AdFormat::Json;
    // Not "[ann@submit ~]$ condor_q -long", pasted with its output.
    const std::string_view line = lineFrom(inside, 0);
    const bool isPrompt = nameOfLine(line).empty() && line.find(']') < line.find('=');
    return isPrompt ? std::nullopt : std::optional(AdFormat::New);
  }
  return nameOfLine(lineFrom(text, 0)).empty() ? std::nullopt : std::optional(AdFormat::Long);
}

struct Opening {
  AdFormat format = AdFormat::Long;
  std::size_t offset = 0;
};

Opening findOpening(std::string_view text) {
  for (std::string_view rest = trimLeft(text); !rest.empty();
       rest = trimLeft(rest.substr(lineFrom(rest, 0).size()))) {
    const std::optional<AdFormat> format = formatStarting(rest);
    if (format == AdFormat::Long) break;
    if (format) return {*format, text.size() - rest.size()};
  }
  return {};
}

// Each stretch but the first starts at a guess. If the one before does not end just there, the guess was
// inside an ad, and the stretch is read again.
void indexStretches(std::string_view text, std::size_t begin, std::size_t count, IndexedFile& file) {
  const FormatRules rules = rulesOf(file.store.format());
  std::vector<std::size_t> bounds = {begin};
  for (std::size_t i = 1; i < count; ++i) {
    const std::size_t bound = rules.findBoundary(text, std::max(bounds.back(), text.size() / count * i));
    if (bound >= text.size()) break;
    bounds.push_back(bound);
  }
  bounds.push_back(text.size());

  std::vector<std::unique_ptr<AdIndex>> stretches(bounds.size() - 1);
  std::vector<std::size_t> ends(stretches.size());
  const auto scan = [&](std::size_t stretch, std::size_t from) {
    const std::string_view part = text.substr(bounds[stretch], bounds[stretch + 1] - bounds[stretch]);
    stretches[stretch] = std::make_unique<AdIndex>(file.store, part.size());
    ends[stretch] = rules.scan(text, from, bounds[stretch + 1], *stretches[stretch]);
    // Little of a large file is read again, and at exit one core would have all of it to unmap.
    if (stretches.size() > 1) file.store.file().dropPages(part);
  };
  forEachTask(stretches.size(), [&](std::size_t stretch) { scan(stretch, bounds[stretch]); });
  for (std::size_t stretch = 1; stretch < stretches.size(); ++stretch) {
    if (ends[stretch - 1] != bounds[stretch]) scan(stretch, std::min(ends[stretch - 1], text.size()));
  }
  std::move(stretches.begin(), stretches.end(), std::back_inserter(file.stretches));
}

// Whether the last ad has the first attributes of a large one before it, and no more.
bool lastAdStopsEarly(const std::vector<Ad>& ads) {
  constexpr std::size_t kAdsCompared = 200;
  constexpr std::size_t kLargeAd = 30;
  const std::vector<const StoredName*>& last = ads.back().stored()->shape().names();
  const auto sameName = [](const StoredName* a, const StoredName* b) { return a->name == b->name; };
  bool stopsEarly = false;
  for (std::size_t i = ads.size() - std::min(ads.size(), kAdsCompared); i + 1 < ads.size(); ++i) {
    const std::vector<const StoredName*>& other = ads[i].stored()->shape().names();
    if (other.size() < std::max(kLargeAd, last.size())) continue;
    if (!std::equal(last.begin(), last.end(), other.begin(), sameName)) continue;
    if (other.size() == last.size()) return false;
    stopsEarly = true;
  }
  return stopsEarly;
}

// -long has no closing bracket, and people leave out the last blank line, so this goes by other signs.
void noticeCutInLongForm(std::string_view text, const SourceFile& source, AdFile& file) {
  const StoredAd& last = *file.ads.back().stored();
  if (last.text().end() != text.end()) return;
  const std::size_t at = last.shape().names().size() - 1;
  const bool endsInValue = last.textAt(at).end() == text.end();
  if (!lastAdStopsEarly(file.ads) && !(endsInValue && !parse(last.textAt(at)) && file.ads.size() > 1)) return;
  file.warnings.push_back(
      {.message = "the file seems to end in the middle of an ad, which may lack attributes",
       .span = source.spanOf(last.textAt(at)),
       .severity = Severity::Warning});
  if (endsInValue) file.ads.back() = file.ads.back().without(last.nameAt(at).name);
}

Result<AdFile> collectAds(const std::shared_ptr<const IndexedFile>& indexed) {
  AdFile file = {.format = indexed->store.format()};
  std::size_t warnings = 0;
  std::size_t passedOver = 0;
  std::size_t attributes = 0;
  for (const std::unique_ptr<AdIndex>& stretch : indexed->stretches) {
    if (stretch->refusal()) return *stretch->refusal();
    // With a count of references for each stretch, threads that copy ads seldom contend for one.
    const auto owner = std::make_shared<std::shared_ptr<const IndexedFile>>(indexed);
    for (const StoredAd& ad : stretch->ads()) {
      // An ad that was cut off before its first attribute, or an empty list that reads as an ad.
      if (ad.shape().names().empty()) continue;
      file.ads.emplace_back(std::shared_ptr<const StoredAd>(owner, &ad));
      attributes += ad.shape().names().size();
    }
    addAll(file.warnings, stretch->warnings());
    warnings += stretch->warningCount();
    passedOver += stretch->passedOverCount();
  }
  if (passedOver > attributes) {
    return Diagnostic{"this is not a file of ClassAds",
                      file.warnings.front().span,
                      {{{}, "condor_q and condor_status print them with -long, -json or -xml"}}};
  }
  if (warnings > kMaxAdWarnings) {
    file.warnings.resize(kMaxAdWarnings);
    file.warnings.back().notes.push_back(
        {{}, cat("and ", counted(warnings - kMaxAdWarnings, "more warning"), " about this file")});
  }
  return file;
}

}  // namespace

FormatRules rulesOf(AdFormat format) {
  switch (format) {
    case AdFormat::Json: return jsonRules();
    case AdFormat::Xml: return xmlRules();
    case AdFormat::New: return newRules();
    default: return longRules();
  }
}

Result<AdFile> readAdsInStretches(const Span& part, CondorVersion version, std::size_t stretches) {
  if (!part) return AdFile();
  const std::string_view text = withoutByteOrderMark(part.text());
  if (const std::optional<std::string> why = whyNotText(text)) {
    return Diagnostic{cat(part.file->name(), ' ', *why)};
  }
  const Opening opening = findOpening(text);
  const auto indexed = std::make_shared<IndexedFile>(*part.file, opening.format, version);
  AdIndex& preamble = *indexed->stretches.emplace_back(std::make_unique<AdIndex>(indexed->store, 0));
  for (const std::string_view line : splitTrimmed(text.substr(0, opening.offset), "\n")) {
    if (!isBanner(line) && !line.starts_with('#') && !line.starts_with("//"))
      preamble.passOver(line, "this is no part of an ad");
  }
  indexStretches(text, opening.offset, stretches, *indexed);

  Result<AdFile> file = collectAds(indexed);
  if (file && !file->ads.empty() && opening.format == AdFormat::Long) {
    noticeCutInLongForm(text, *part.file, *file);
  }
  return file;
}

Result<AdFile> readAds(const Span& part, CondorVersion version) {
  return readAdsInStretches(part, version,
                            std::clamp<std::size_t>(part.text().size() / kLeastStretch, 1, kMostStretches));
}

Result<AdFile> readAds(const SourceFile& file, CondorVersion version) {
  return readAds(Span{&file, 0, file.text().size()}, version);
}

Result<AdFile> readAds(Sources& sources, const std::string& path, CondorVersion version) {
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return file.error();
  return readAds(**file, version);
}

std::vector<Diagnostic> unreadableAttributes(const AdFile& file) {
  if (file.ads.empty() || file.ads.front().stored() == nullptr) return {};
  return file.ads.front().stored()->store().errors();
}

Ad Ad::fromText(std::string_view lines) {
  AdBuilder builder;
  for (const std::string_view line : splitTrimmed(lines, "\n")) {
    const std::string_view name = nameOfLine(line);
    if (name.empty()) {
      std::fputs(cat("internal error: '", line, "' is not an attribute\n").c_str(), stderr);
      std::abort();
    }
    builder.set(name, parseBuiltIn(trim(textAfter(line, "="))));
  }
  return builder.build();
}

}  // namespace condor_policy::classad
