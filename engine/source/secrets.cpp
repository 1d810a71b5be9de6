#include "engine/source/secrets.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/json.h"
#include "engine/source/secret_search.h"
#include "engine/source/text.h"

namespace condor_policy {

using TextParts = std::vector<std::string_view>;

// A shorter value is hidden only beside its name, since it could be any number or word of a report.
constexpr std::size_t kShortestSought = 4;
// A larger file is a dump of ads. Its secrets are told by the names beside them in the report.
constexpr std::size_t kLargestNoted = std::size_t{1} << 20U;

// Where a text that was noted is taken for the secret.
enum class Sighting : std::uint8_t { InQuotes, AsAWord, Anywhere };

bool continuesWord(std::string_view text, std::size_t at, std::size_t beyond) {
  if (at >= text.size()) return false;
  const bool joins = std::string_view("-./").find(text[at]) != std::string_view::npos;
  return isWordCharacter(text[at]) || (joins && beyond < text.size() && isWordCharacter(text[beyond]));
}

// Texts to look for, by their first bytes.
class SoughtTexts {
 public:
  void add(std::string_view text, Sighting sighting) {
    if (text.size() < kShortestSought) return;
    Sighting& kept = byStart_[text.substr(0, kShortestSought)].try_emplace(text, sighting).first->second;
    kept = std::max(kept, sighting);
  }

  TextParts findIn(std::string_view text) const {
    TextParts found;
    for (std::size_t at = 0; !byStart_.empty() && at + kShortestSought <= text.size(); ++at) {
      const auto alike = byStart_.find(text.substr(at, kShortestSought));
      if (alike == byStart_.end()) continue;
      std::size_t length = 0;
      for (const auto& [sought, sighting] : alike->second)
        length = std::max(length, lengthAt(text, at, sought, sighting));
      if (length == 0) continue;
      found.push_back(text.substr(at, length));
      at += length - 1;
    }
    return found;
  }

 private:
  static std::size_t lengthAt(std::string_view text, std::size_t at, std::string_view sought,
                              Sighting sighting) {
    const std::string_view rest = text.substr(at);
    const auto length = static_cast<std::size_t>(std::ranges::mismatch(rest, sought).in1 - rest.begin());
    // A message may have cut it short.
    const bool isCut = trimLeft(rest.substr(length)).starts_with("...");
    if (length < sought.size() && !(isCut && sighting == Sighting::Anywhere)) return 0;
    if (sighting == Sighting::Anywhere) return length;
    if (sighting == Sighting::InQuotes)
      return at > 0 && text[at - 1] == '\'' && rest.substr(length).starts_with('\'') ? length : 0;
    return continuesWord(text, at - 1, at - 2) || continuesWord(rest, length, length + 1) ? 0 : length;
  }

  std::unordered_map<std::string_view, std::map<std::string_view, Sighting>> byStart_;
};

namespace {

// In order, with those that overlap made one.
TextParts merged(TextParts parts) {
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.data(); });
  TextParts apart;
  for (const std::string_view part : parts) {
    if (apart.empty() || apart.back().end() < part.begin()) {
      apart.push_back(part);
    } else {
      apart.back() = {apart.back().begin(), std::max(apart.back().end(), part.end())};
    }
  }
  return apart;
}

}  // namespace

struct SecretKeeper::Memory {
  // To be called with the mutex held.
  TextParts secretsIn(std::string_view text, bool isFile) {
    const auto hasSecret = [this](std::string_view one) {
      return !findSecrets(one, searchFor(true)).empty();
    };
    if (std::ranges::any_of(unseen, hasSecret)) learn();
    unseen.clear();
    TextParts found = findSecrets(text, searchFor(isFile));
    std::erase_if(found, [](std::string_view value) { return partsOfSecret(value).literals.empty(); });
    addAll(found, sought.findIn(text));
    return merged(std::move(found));
  }

  SecretSearch searchFor(bool isFile) {
    return {isFile, [this](std::string_view name) {
              if (feeders.contains(name.substr(name.rfind('.') + 1))) return Secrecy::Password;
              // Numbered names, of which condor_userprio prints thousands, are all alike.
              while (!name.empty() && isDigit(name.back())) name.remove_suffix(1);
              const auto known = secrecies.find(name);
              return known != secrecies.end() ? known->second
                                              : secrecies.emplace(name, secrecyOfName(name)).first->second;
            }};
  }

  void learn() {
    TextParts literals;
    TextParts open;
    // Each pass follows the macros one step further.
    constexpr int kLongestChain = 16;
    for (int pass = 0; pass < kLongestChain; ++pass) {
      const std::size_t before = feeders.size();
      literals.clear();
      open.clear();
      for (const auto& [name, contents] : texts) {
        open.push_back(name);
        const auto* from = contents.text.begin();
        for (const std::string_view value : findSecrets(contents.text, searchFor(true))) {
          open.emplace_back(std::exchange(from, value.end()), value.begin());
          const SecretParts parts = partsOfSecret(value);
          addAll(literals, parts.literals);
          feeders.insert(parts.variables.begin(), parts.variables.end());
        }
        open.emplace_back(from, contents.text.end());
      }
      if (feeders.size() == before) break;
    }
    seek(literals, open);
  }

  // `open` is all the other text. A word that stands there too, as a password "condor" would, is no secret
  // inside a path or a name, and hiding it there would only give it away.
  void seek(const TextParts& literals, const TextParts& open) {
    constexpr std::size_t kShortestAnywhere = 6;
    std::set<std::string_view> wholes;
    std::set<std::string_view> pieces;
    for (const std::string_view literal : literals) {
      wholes.insert({trim(literal), trim(textBefore(literal, " #"))});
      for (const std::string_view line : splitAny(literal, "\\\r\n")) wholes.insert(trim(line));
      for (const std::string_view piece : splitAny(literal, " \t\r\n!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"))
        pieces.insert(piece);
    }
    SoughtTexts candidates;
    for (const std::string_view piece : pieces) candidates.add(piece, Sighting::Anywhere);
    std::set<std::string_view> common;
    for (const std::string_view text : open) {
      for (const std::string_view word : candidates.findIn(text)) common.insert(word);
    }
    sought = {};
    for (const std::string_view whole : wholes) {
      const bool isDistinct = whole.size() >= kShortestAnywhere && !common.contains(whole);
      sought.add(whole, isDistinct ? Sighting::Anywhere : Sighting::AsAWord);
    }
    // A message about a value that does not parse may quote any piece of it.
    for (const std::string_view piece : pieces) {
      if (!common.contains(piece))
        sought.add(piece, std::ranges::all_of(piece, isLetter) ? Sighting::InQuotes : Sighting::AsAWord);
    }
  }

  std::mutex mutex;
  std::multimap<std::string, Contents> texts;
  // Those that have come since the last search.
  TextParts unseen;
  // The macros and variables that secrets are made of.
  std::set<std::string_view, LessIgnoreCase> feeders;
  std::map<std::string, Secrecy, std::less<>> secrecies;
  SoughtTexts sought;
};

namespace {

std::atomic<SecretKeeper::Memory*> keeperMemory = nullptr;
std::atomic<int> reasonsToShow = 0;

TextParts secretsToHide(std::string_view text, bool isFile) {
  SecretKeeper::Memory* const memory = keeperMemory;
  if (memory == nullptr || reasonsToShow > 0) return {};
  const std::lock_guard lock(memory->mutex);
  return memory->secretsIn(text, isFile);
}

// A secret may span lines, so a line is searched with those around it.
std::string_view linesAround(const Span& line) {
  constexpr std::size_t kReach = 4096;
  const std::size_t begin = line.file->lineAt(line.begin - std::min(line.begin, kReach)).begin;
  return line.file->text().substr(begin, line.end - begin);
}

}  // namespace

SecretKeeper::SecretKeeper() : memory_(std::make_unique<Memory>()) { keeperMemory = memory_.get(); }
SecretKeeper::~SecretKeeper() { keeperMemory = nullptr; }

SecretsShown::SecretsShown() { ++reasonsToShow; }
SecretsShown::~SecretsShown() { --reasonsToShow; }

void noteSecretsOf(const std::string& name, const Contents& contents) {
  SecretKeeper::Memory* const memory = keeperMemory;
  if (memory == nullptr || contents.text.size() > kLargestNoted) return;
  const std::lock_guard lock(memory->mutex);
  // A file is opened again for each fix that is tried, while "<command line>" names many texts.
  const auto [first, last] = memory->texts.equal_range(name);
  const auto isSame = [&](const auto& one) {
    return !name.starts_with('<') || one.second.text == contents.text;
  };
  if (std::any_of(first, last, isSame)) return;
  const auto noted =
      memory->texts.emplace(name, contents.owner ? contents : Contents::of(std::string(contents.text)));
  memory->unseen.push_back(noted->second.text);
}

void replaceSecretsOf(const std::string& name, std::string_view text) {
  SecretKeeper::Memory* const memory = keeperMemory;
  if (memory == nullptr || text.size() > kLargestNoted) return;
  const std::lock_guard lock(memory->mutex);
  const auto known = memory->texts.find(name);
  if (known != memory->texts.end() && known->second.text == text) return;
  // What was learnt points into the texts.
  memory->feeders.clear();
  memory->sought = {};
  memory->unseen.clear();
  memory->texts.erase(name);
  memory->texts.emplace(name, Contents::of(std::string(text)));
  for (const auto& [each, contents] : memory->texts) memory->unseen.push_back(contents.text);
}

std::string hideSecrets(std::string_view text) {
  std::string shown;
  const auto* from = text.begin();
  for (const std::string_view secret : secretsToHide(text, false))
    shown.append(std::exchange(from, secret.end()), secret.begin()).append(kHiddenSecret);
  return shown.append(from, text.end());
}

Json hideSecretsInJson(const Json& report) {
  if (report.kind() == JsonKind::String) return hideSecrets(report.string());
  if (report.kind() == JsonKind::Array) return Json::array(report.items(), hideSecretsInJson);
  if (report.kind() != JsonKind::Object) return report;
  static const std::set<std::string_view> kIdentifying = {"diff", "file", "files",    "group",  "host",
                                                          "knob", "rule", "severity", "verdict"};
  std::vector<Json::Member> members;
  members.reserve(report.members().size());
  for (const auto& [key, value] : report.members()) {
    // An ad is an object whose keys are the names of its attributes.
    members.emplace_back(key, kIdentifying.contains(key)         ? value
                              : value.kind() == JsonKind::String ? hideSecretValue(key, value.string())
                                                                 : hideSecretsInJson(value));
  }
  return Json::object(std::move(members));
}

std::string hideSecretValue(std::string_view name, std::string_view value) {
  const std::string lead = cat(name, " = ");
  const std::string shown = hideSecrets(cat(lead, value));
  return shown.starts_with(lead) ? shown.substr(lead.size()) : hideSecrets(value);
}

std::vector<std::string_view> secretsInFile(std::string_view text) { return secretsToHide(text, true); }

ShownLine shownLineOf(const Span& span) {
  const Span whole = span.file->lineAt(span.begin);
  const std::size_t begin = std::clamp(span.begin, whole.begin, whole.end);
  const std::size_t end = std::clamp(span.end, begin, whole.end);
  ShownLine shown{{}, begin - whole.begin, end - whole.begin};
  std::size_t copied = whole.begin;
  for (const std::string_view part : secretsInFile(linesAround(whole))) {
    const Span secret = span.file->spanOf(part);
    if (secret.end <= whole.begin) continue;
    const std::size_t from = std::max(secret.begin, whole.begin);
    shown.text.append(span.file->text().substr(copied, from - copied));
    const std::size_t start = shown.text.size();
    shown.text.append(kHiddenSecret);
    copied = secret.end;
    if (begin > from) shown.begin = begin < copied ? start : shown.text.size() + begin - copied;
    if (end > from) shown.end = shown.text.size() + std::max(end, copied) - copied;
  }
  shown.text.append(span.file->text().substr(copied, whole.end - copied));
  return shown;
}

}  // namespace condor_policy
