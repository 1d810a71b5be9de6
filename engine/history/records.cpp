#include "engine/history/records.h"

#include <algorithm>
#include <charconv>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {

std::optional<JobKey> JobKey::parse(std::string_view text) {
  JobKey job;
  const char* const end = text.data() + text.size();
  const auto [dot, error] = std::from_chars(text.data(), end, job.cluster);
  if (error != std::errc() || dot == end || *dot != '.') return std::nullopt;
  if (std::from_chars(dot + 1, end, job.proc).ec != std::errc()) return std::nullopt;
  return job.cluster >= 0 && job.proc >= 0 ? std::optional(job) : std::nullopt;
}

std::string JobKey::text() const { return cat(cluster, '.', proc); }

std::optional<JobFilter> JobFilter::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  const auto isNumber = [](std::string_view part) {
    return leadingNumber(part) && std::ranges::all_of(part, isDigit);
  };
  // An event log writes a third number, which is always 0.
  if (parts.empty() || parts.size() > 3 || !std::ranges::all_of(parts, isNumber)) return std::nullopt;
  return JobFilter{leadingNumber(parts[0]), parts.size() > 1 ? leadingNumber(parts[1]) : std::nullopt};
}

std::string JobFilter::text() const {
  if (!cluster) return "all";
  return proc ? JobKey{*cluster, *proc}.text() : cat(*cluster);
}

const Sign* RunSighting::find(SignKind kind) const {
  return lastThat(signs, [kind](const Sign& sign) { return sign.kind == kind; });
}

void MachineMatches::add(LoggedMatch match) {
  if (match.job) byCluster_.emplace_back(match.job->cluster, matches_.size());
  bySecond_.emplace_back(match.line.time.second, matches_.size());
  matches_.push_back(std::move(match));
}

void MachineMatches::sortIndexes() {
  std::ranges::sort(byCluster_);
  std::ranges::sort(bySecond_);
}

MachineMatches::Found MachineMatches::between(const MatchIndex& index, std::int64_t first,
                                              std::int64_t last) const {
  Found found;
  for (auto entry = std::ranges::lower_bound(index, std::pair(first, std::size_t{0}));
       entry != index.end() && entry->first <= last; ++entry)
    found.push_back(&matches_[entry->second]);
  return found;
}

MachineMatches::Found MachineMatches::ofCluster(int cluster) const {
  return between(byCluster_, cluster, cluster);
}

MachineMatches::Found MachineMatches::around(const LogTime& time, std::int64_t before,
                                             std::int64_t after) const {
  Found found;
  // The span may reach over midnight at either end.
  for (const std::int64_t shift : {-kSecondsPerDay, std::int64_t{0}, kSecondsPerDay})
    addAll(found, between(bySecond_, time.second + shift - before, time.second + shift + after));
  return found;
}

std::optional<std::int64_t> JobAd::integer(std::string_view name) const {
  const std::optional<double> number = numberIn(ad, name);
  return number ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

std::string JobAd::string(std::string_view name) const { return withoutSecrets(stringIn(ad, name)); }

classad::Ad JobAd::record(std::string_view name) const {
  classad::Expr expr = ad.find(name);
  // condor_adstash may write it as a string.
  if (const std::optional<std::string> written = classad::evaluateAttribute(name, ad).toString()) {
    const auto parsed = classad::parse(*written);
    expr = parsed ? *parsed : classad::Expr();
  }
  return expr && expr.kind() == classad::Kind::Record ? classad::Ad::fromRecord(expr) : classad::Ad();
}

Line JobAd::lineOf(std::string_view name) const {
  if (!has(name)) return {file, firstLine};
  const Span value = ad.spanOf(name);
  if (!value) return {file, firstLine, withoutSecrets(cat(name, " = ", classad::unparse(ad.find(name))))};
  // A whole ad may stand on one line, so the line is not quoted as it is.
  return {file, firstLine + value.position().line - 1, withoutSecrets(cat(name, " = ", value.text()))};
}

std::string_view kindName(LogKind kind) {
  constexpr std::array kNames = {"events", "ads", "negotiator", "startd", "schedd", "shadow", "defrag"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void JobCensus::add(JobKey job) {
  if (complete()) some.insert(job);
  if (!lowest || job < *lowest) lowest = job;
  if (!highest || job > *highest) highest = job;
}

}  // namespace condor_policy::history
