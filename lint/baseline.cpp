#include "lint/baseline.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "lint/rule.h"

namespace condor_policy::lint {
namespace {

constexpr int kBaselineVersion = 1;

}  // namespace

std::string fingerprint(const Rule& rule, const Span& statement) {
  return digest(cat(rule.name, ":", join(splitAny(statement.text(), " \t\r\n\\"), "")));
}

Result<Baseline> Baseline::read(const SourceFile& file) {
  const auto refuse = [&file](const std::string& why) {
    return Diagnostic{cat(file.name(), " is not a baseline that this release reads: ", why),
                      {},
                      {{{}, "'condor-policy lint --write-baseline FILE' writes one"}}};
  };
  if (file.text().find('\0') != std::string_view::npos)
    return refuse("it is binary or UTF-16; save it as UTF-8");
  const Result<Json> json = Json::parse(file.text());
  if (!json) return refuse(json.error().message);
  if ((*json)["baseline_version"].integer() != kBaselineVersion) {
    return refuse(cat("its baseline_version is not ", kBaselineVersion));
  }
  if ((*json)["findings"].kind() != Json::Kind::Array) return refuse("it has no list of findings");
  Baseline baseline;
  for (const Json& entry : (*json)["findings"].items()) {
    baseline.entries_.push_back({entry["fingerprint"].string(), entry["file"].string()});
    if (baseline.entries_.back().fingerprint.empty()) {
      return refuse(cat("finding ", baseline.size(), " has no fingerprint"));
    }
  }
  return baseline;
}

std::string Baseline::write(const std::vector<Report>& reports) {
  // Sorted without regard to lines, so that the file changes only when the findings do.
  std::vector<std::tuple<std::string, std::string_view, std::string, std::string>> rows;
  for (const Report& report : reports) {
    for (const Place& place : report.places) {
      rows.emplace_back(place.fileName(), report.rule->name, report.knob,
                        fingerprint(*report.rule, place.statement));
    }
  }
  std::sort(rows.begin(), rows.end());
  const Json findings = Json::array(rows, [](const auto& row) {
    const auto& [file, rule, knob, print] = row;
    return Json::object({{"file", file}, {"rule", rule}, {"knob", knob}, {"fingerprint", print}});
  });
  return Json::object({{"baseline_version", kBaselineVersion}, {"findings", findings}}).dump() + "\n";
}

std::vector<bool> Baseline::accepts(const std::vector<Entry>& findings) const {
  std::map<std::string_view, std::size_t> left;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> leftInFile;
  for (const Entry& entry : entries_) {
    ++left[entry.fingerprint];
    ++leftInFile[{entry.fingerprint, entry.file}];
  }
  std::vector<bool> accepted(findings.size());
  for (const bool needsSameFile : {true, false}) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      std::size_t& inFile = leftInFile[{findings[i].fingerprint, findings[i].file}];
      std::size_t& anywhere = left[findings[i].fingerprint];
      if (accepted[i] || anywhere == 0 || (needsSameFile && inFile == 0)) continue;
      accepted[i] = true;
      --anywhere;
      if (needsSameFile) --inFile;
    }
  }
  return accepted;
}

}  // namespace condor_policy::lint
