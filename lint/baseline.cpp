#include "lint/baseline.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>
#include <utility>

#include "lint/repository_paths.h"
#include "lint/rule.h"

namespace condor_policy::lint {
namespace {

constexpr int kBaselineVersion = 1;

// Where the names of a baseline's files start: its own folder, the top of its work tree, the working folder.
std::vector<std::string> foldersOfBaseline(const std::string& path, const FileSystem& files) {
  std::vector<std::string> folders;
  if (const std::optional<std::string> own = files.realPath(parentPath(path))) {
    folders = {*own, workTreeOf(*own, files).value_or(*own)};
  }
  folders.push_back(files.realPath(".").value_or("."));
  return folders;
}

std::string locateEntry(const std::string& name, const std::vector<std::string>& folders,
                        const FileSystem& files) {
  if (name.empty()) return name;
  for (const std::string& folder : folders) {
    if (std::optional<std::string> real = files.realPath(joinPath(folder, name))) return *std::move(real);
  }
  // The file is gone. The folder that held it tells where its name starts.
  const auto holdsItsFolder = [&](const std::string& folder) {
    return files.kind(parentPath(joinPath(folder, name))) == PathKind::Folder;
  };
  const std::string* const holder = firstThat(folders, holdsItsFolder);
  return normalPath(joinPath(holder != nullptr ? *holder : folders.front(), name));
}

std::string nameForEntry(const std::string& name, const std::vector<std::string>& folders,
                         const FileSystem& files) {
  const std::string path = joinPath(files.realPath(parentPath(name)).value_or(""), fileName(name));
  for (const std::string& folder : folders) {
    if (files.kind(name) == PathKind::File && isWithin(path, folder))
      return std::filesystem::path(path).lexically_relative(folder).string();
  }
  return name;
}

}  // namespace

std::string fingerprint(const Rule& rule, const Span& statement) { return fingerprint(rule.name, statement); }

std::string fingerprint(std::string_view rule, const Span& statement) {
  return digest(cat(rule, ":", join(splitAny(statement.text(), " \t\r\n\\"), "")));
}

Result<Baseline> Baseline::read(const SourceFile& file, const FileSystem& files) {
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
  if ((*json)["findings"].kind() != JsonKind::Array) return refuse("it has no list of findings");
  Baseline baseline;
  const std::vector<std::string> folders = foldersOfBaseline(file.name(), files);
  for (const Json& entry : (*json)["findings"].items()) {
    const std::string& name = entry["file"].string();
    baseline.entries_.push_back({entry["fingerprint"].string(), name, locateEntry(name, folders, files),
                                 entry["rule"].string(), entry["knob"].string()});
    if (baseline.entries_.back().fingerprint.empty()) {
      return refuse(cat("finding ", baseline.size(), " has no fingerprint"));
    }
    baseline.fingerprints_.insert(baseline.entries_.back().fingerprint);
  }
  return baseline;
}

std::string Baseline::write(const std::vector<Report>& reports, std::vector<AcceptedFinding> kept,
                            const std::string& path, const FileSystem& files) {
  const std::vector<std::string> folders = foldersOfBaseline(path, files);
  for (const Report& report : reports) {
    for (const FindingPlace& place : report.places) {
      kept.push_back({fingerprint(*report.rule, place.statement),
                      nameForEntry(place.fileName(), folders, files), "", std::string(report.rule->name),
                      report.knob});
    }
  }
  // Sorted without regard to lines, so that the file changes only when the findings do.
  std::ranges::sort(kept, {}, [](const AcceptedFinding& entry) {
    return std::tie(entry.file, entry.rule, entry.knob, entry.fingerprint);
  });
  const Json findings = Json::array(kept, [](const AcceptedFinding& entry) {
    return Json::object({{"file", entry.file},
                         {"rule", entry.rule},
                         {"knob", entry.knob},
                         {"fingerprint", entry.fingerprint}});
  });
  return Json::object({{"baseline_version", kBaselineVersion}, {"findings", findings}}).dump() + "\n";
}

std::vector<bool> Baseline::accepts(const std::vector<AcceptedFinding>& findings) const {
  std::map<std::string_view, std::size_t> left;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> leftInFile;
  for (const AcceptedFinding& entry : entries_) {
    ++left[entry.fingerprint];
    ++leftInFile[{entry.fingerprint, entry.path}];
  }
  std::vector<bool> accepted(findings.size());
  for (const bool needsSameFile : {true, false}) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      std::size_t& inFile = leftInFile[{findings[i].fingerprint, findings[i].path}];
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
