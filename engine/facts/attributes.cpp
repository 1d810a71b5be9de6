#include "engine/facts/attributes.h"

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "engine/facts/pattern.h"
#include "engine/facts/speller.h"
#include "engine/facts/table.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

namespace attribute_column {
constexpr std::size_t kSides = 2;
constexpr std::size_t kType = 3;
constexpr std::size_t kUnit = 4;
constexpr std::size_t kRange = 5;
constexpr std::size_t kValues = 6;
}  // namespace attribute_column

constexpr std::array<std::string_view, 4> kSideNames{"slot", "job", "submitter", "schedd"};
constexpr std::array<std::string_view, 7> kAttributeTypeNames{"unknown", "boolean", "integer", "real",
                                                              "string",  "list",    "ad"};
constexpr std::array<std::string_view, 7> kUnitNames{"none",    "bytes",   "KiB",      "MiB",
                                                     "seconds", "minutes", "timestamp"};

const std::vector<NamePattern>& attributePatterns() {
  static const std::vector<NamePattern> patterns = patternsOf(data::attributes);
  return patterns;
}

Vocabulary attributeVocabulary(const std::vector<std::string>& resources) {
  std::vector<std::string_view> names{"Cpus", "Memory", "Disk", "Swap", "GPUs"};
  names.insert(names.end(), resources.begin(), resources.end());
  return {{"<resource>", std::move(names)}};
}

void addSides(Attribute& attribute, const Row& row) {
  for (const std::string_view word : splitAny(row.column(attribute_column::kSides), ",")) {
    if (word == "negotiator") {
      attribute.addedByNegotiator = true;
    } else if (const Carrier side = parseEnum<Carrier>(kSideNames, word); !attribute.isOn(side)) {
      attribute.sides.push_back(side);
    }
  }
}

Attribute toAttribute(const Row& row) {
  Attribute attribute{.name = row.name()};
  addSides(attribute, row);
  attribute.type = parseEnum<AttributeType>(kAttributeTypeNames, row.column(attribute_column::kType));
  attribute.unit = parseEnum<Unit>(kUnitNames, row.column(attribute_column::kUnit));
  std::tie(attribute.minimum, attribute.maximum) = parseRange(row.column(attribute_column::kRange));
  attribute.values = splitAny(row.column(attribute_column::kValues), ",");
  return attribute;
}

}  // namespace

bool Attribute::isOn(Carrier side) const { return hasItem(sides, side); }

std::optional<Attribute> findAttribute(std::string_view name, CondorVersion version,
                                       const std::vector<std::string>& resources) {
  if (name.size() > kLongestName || name.find('<') != std::string_view::npos) return std::nullopt;
  std::optional<Attribute> found;
  if (const std::optional<Row> row = findRow(data::attributes, name, version)) found = toAttribute(*row);
  if (found && !found->sides.empty()) return found;

  const Vocabulary vocabulary = attributeVocabulary(resources);
  const LetterCounts letters(name);
  for (const NamePattern& pattern : attributePatterns()) {
    if (!pattern.letters().fitsIn(letters, 0) || !pattern.row().holdsIn(version)) continue;
    std::optional<NameMatch> match = pattern.match(name, vocabulary, 0);
    if (!match) continue;
    if (!found) {
      found = toAttribute(pattern.row());
      found->parts = std::move(match->parts);
    }
    addSides(*found, pattern.row());
  }
  return found;
}

std::vector<Attribute> allAttributes(CondorVersion version) {
  return mapEach(rowsIn(data::attributes, version), toAttribute);
}

std::optional<Suggestion> nearestAttribute(std::string_view name, CondorVersion version,
                                           const std::vector<std::string>& resources) {
  if (findAttribute(name, version, resources)) return std::nullopt;
  static const Speller speller(data::attributes, attributePatterns());
  return speller.nearest(name, attributeVocabulary(resources), [version](const Row& row) {
    return !row.column(attribute_column::kSides).empty() && row.holdsIn(version);
  });
}

std::string_view nameOf(Carrier side) { return kSideNames[static_cast<std::size_t>(side)]; }
std::string_view nameOf(AttributeType type) { return kAttributeTypeNames[static_cast<std::size_t>(type)]; }
std::string_view nameOf(Unit unit) { return kUnitNames[static_cast<std::size_t>(unit)]; }

}  // namespace condor_policy::facts
