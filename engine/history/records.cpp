#include "engine/history/records.h"

#include <algorithm>
#include <charconv>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/history/log_text.h"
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
    return leadingNumber(part) && std::all_of(part.begin(), part.end(), isDigit);
  };
  // An event log writes a third number, which is always 0.
  if (parts.empty() || parts.size() > 3 || !std::all_of(parts.begin(), parts.end(), isNumber))
    return std::nullopt;
  return JobFilter{leadingNumber(parts[0]), parts.size() > 1 ? leadingNumber(parts[1]) : std::nullopt};
}

std::string JobFilter::text() const {
  if (!cluster) return "all";
  return proc ? JobKey{*cluster, *proc}.text() : cat(*cluster);
}

const Sign* RunSighting::find(SignKind kind) const {
  const auto sign = std::find_if(signs.rbegin(), signs.rend(), [&](const Sign& s) { return s.kind == kind; });
  return sign == signs.rend() ? nullptr : &*sign;
}

std::optional<std::int64_t> JobAd::integer(std::string_view name) const {
  const std::optional<double> number = numberIn(ad, name);
  return number ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

std::string JobAd::string(std::string_view name) const {
  return withoutSecrets(classad::evaluateAttribute(name, ad).toString().value_or(""));
}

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
  const Span value = ad.spanOf(name);
  if (!value)
    return {file,
            firstLine,
            ad.has(name) ? withoutSecrets(cat(name, " = ", classad::unparse(ad.find(name)))) : "",
            {}};
  // A whole ad may stand on one line, so the line is not quoted as it is.
  return {file, firstLine + value.position().line - 1, withoutSecrets(cat(name, " = ", value.text())), {}};
}

std::string_view kindName(LogKind kind) {
  switch (kind) {
    case LogKind::Events: return "events";
    case LogKind::Ads: return "ads";
    case LogKind::Negotiator: return "negotiator";
    case LogKind::Startd: return "startd";
    case LogKind::Schedd: return "schedd";
    case LogKind::Shadow: return "shadow";
    case LogKind::Defrag: return "defrag";
  }
  return {};
}

void JobCensus::add(JobKey job) {
  if (complete()) some.insert(job);
  if (!lowest || job < *lowest) lowest = job;
  if (!highest || job > *highest) highest = job;
}

}  // namespace condor_policy::history
