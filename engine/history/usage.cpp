#include "engine/history/usage.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// Past this a number is damage, and sums of it would overflow.
constexpr double kLargestAmount = 1e15;

std::optional<double> believable(std::optional<double> number) {
  return number && std::abs(*number) <= kLargestAmount ? number : std::nullopt;
}

void takeIfGiven(std::optional<double>& mine, const std::optional<double>& later) {
  if (later) mine = later;
}

ResourceUse::Amounts* amountsNamed(ResourceUse& use, std::string_view name) {
  if (equalsIgnoreCase(name, "Cpus")) return &use.cpus;
  if (equalsIgnoreCase(name, "GPUs")) return &use.gpus;
  if (name == "Memory") return &use.memory;
  return name == "Disk" ? &use.disk : nullptr;
}

}  // namespace

std::optional<double> numberIn(const classad::Ad& ad, std::string_view name) {
  const classad::Value value = classad::evaluateAttribute(name, ad);
  return believable(value.type() == classad::Type::String ? parseReal(value.asString()) : value.toNumber());
}

std::string stringIn(const classad::Ad& ad, std::string_view name) {
  return classad::evaluateAttribute(name, ad).toString().value_or("");
}

void ResourceUse::update(const ResourceUse& later) {
  for (const auto member :
       {&ResourceUse::cpus, &ResourceUse::gpus, &ResourceUse::memory, &ResourceUse::disk}) {
    takeIfGiven((this->*member).used, (later.*member).used);
    takeIfGiven((this->*member).requested, (later.*member).requested);
    takeIfGiven((this->*member).allocated, (later.*member).allocated);
  }
  takeIfGiven(imageSize, later.imageSize);
  takeIfGiven(residentSetSize, later.residentSetSize);
}

ResourceUse ResourceUse::fromAd(const classad::Ad& ad) {
  ResourceUse use;
  const bool isJob = ad.has("ClusterId");
  for (const char* name : {"Cpus", "GPUs", "Memory", "Disk"}) {
    *amountsNamed(use, name) = {numberIn(ad, cat(name, "Usage")), numberIn(ad, cat("Request", name)),
                                numberIn(ad, cat(name, isJob ? "Provisioned" : ""))};
  }
  use.imageSize = numberIn(ad, isJob ? "ImageSize" : "Size");
  use.residentSetSize = numberIn(ad, "ResidentSetSize");
  return use;
}

bool UsageReader::read(std::string_view line, ResourceUse& use) {
  if (const std::string_view label = textAfter(line, "  -  "); !label.empty()) {
    if (opensWith(label, "MemoryUsage")) use.memory.used = believable(parseReal(textBefore(line, " ")));
    if (opensWith(label, "ResidentSetSize"))
      use.residentSetSize = believable(parseReal(textBefore(line, " ")));
    return true;
  }
  const std::string_view cells = textAfter(line, ":");
  if (opensWith(line, "Partitionable Resources")) {
    std::size_t column = 0;
    for (const std::string_view heading : {"Usage", "Request", "Allocated"}) {
      columnEnds_.at(column++) = hasText(cells, heading) ? cells.find(heading) + heading.size() : 0;
    }
    return true;
  }
  const std::string_view name = textBefore(line, " ");
  ResourceUse::Amounts* amounts = amountsNamed(use, name);
  if (amounts != nullptr && line.substr(name.size()).starts_with(" = ")) {
    amounts->allocated = believable(parseReal(textAfter(line, " = ")));
    return true;
  }
  if (columnEnds_[0] == 0 || !hasText(line, " :")) return false;
  if (amounts != nullptr) readRow(cells, *amounts);
  return true;
}

// An empty cell is blank, so the place of a number tells its column unless the row is full.
void UsageReader::readRow(std::string_view cells, ResourceUse::Amounts& amounts) const {
  std::vector<std::string_view> numbers = splitAny(cells, " \t");
  const std::size_t columns = columnEnds_[2] == 0 ? 2 : 3;
  const auto isWord = [](std::string_view cell) { return !parseReal(cell); };
  numbers.erase(std::ranges::find_if(numbers, isWord), numbers.end());
  numbers.resize(std::min(numbers.size(), columns));
  const std::array targets = {&amounts.used, &amounts.requested, &amounts.allocated};
  std::size_t column = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i, ++column) {
    const auto end = static_cast<std::size_t>(numbers[i].data() - cells.data()) + numbers[i].size();
    while (columns - column > numbers.size() - i &&
           end > (columnEnds_.at(column) + columnEnds_.at(column + 1)) / 2)
      ++column;
    *targets.at(column) = believable(parseReal(numbers[i]));
  }
}

void Pilot::learn(std::string_view name, std::string_view value) {
  if (value.size() >= 2 && value.front() == '"') value = value.substr(1, value.size() - 2);
  if (equalsIgnoreCase(name, "GLIDEIN_ToDie")) {
    if (const std::optional<double> time = believable(parseReal(value)); time > 0)
      toDie = static_cast<std::int64_t>(*time);
  } else if (site.empty() &&
             (equalsIgnoreCase(name, "GLIDEIN_Site") || equalsIgnoreCase(name, "GLIDEIN_ResourceName"))) {
    // A submit host fills these in with $$(GLIDEIN_Site:Unknown).
    if (!value.starts_with("$$") && !equalsIgnoreCase(value, "Unknown")) site = withoutSecrets(value);
  }
}

Pilot Pilot::fromAd(const classad::Ad& job, std::size_t matchesAgo) {
  Pilot pilot;
  for (const char* name : {"GLIDEIN_Site", "GLIDEIN_ResourceName", "GLIDEIN_ToDie"}) {
    std::vector<std::string> spellings = {cat("MachineAttr", name, matchesAgo)};
    if (matchesAgo == 0) {
      for (const char* prefix : {"MATCH_", "MATCH_EXP_JOB_", "MATCH_EXP_JOB", ""})
        spellings.push_back(cat(prefix, name));
    }
    for (const std::string& spelling : spellings) {
      if (!job.has(spelling)) continue;
      const classad::Value value = classad::evaluateAttribute(spelling, job);
      pilot.learn(name,
                  value.isNumber() ? cat(value.toInteger().value_or(0)) : value.toString().value_or(""));
    }
  }
  return pilot;
}

}  // namespace condor_policy::history
