#include "engine/history/live/save.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "engine/history/gzip.h"
#include "engine/history/log_text.h"
#include "engine/source/file_writer.h"
#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy::live {
namespace {

// A log that is larger is left out.
constexpr std::size_t kMaxSavedLogBytes = std::size_t{512} << 20;

bool isPrivateAttribute(std::string_view name) {
  static const std::vector<std::string> kPatterns = {
      "*Environment", "Env",        "*_Env",       "OrigEnv",       "*ClaimId",  "*ClaimIds",
      "ClaimIdList",  "Capability", "TransferKey", "_condor_priv*", "ANCESTOR_*"};
  return matchesAnyWildcard(name, kPatterns);
}

// In a nested ad, or in submit commands that an attribute holds as text, as a DAG's arguments may.
bool holdsEnvironment(std::string_view value) {
  for (std::size_t at = value.find('='); at != std::string_view::npos; at = value.find('=', at + 1)) {
    const std::string_view before = trimRight(value.substr(0, at));
    const bool compares = value.substr(at + 1).find_first_of("=?!") == 0;
    const bool isShortName = endsWithIgnoreCase(before, "env") &&
                             (before.size() == 3 || !isWordCharacter(before[before.size() - 4]));
    if (!compares && (isShortName || endsWithIgnoreCase(before, "environment"))) return true;
  }
  return false;
}

// The line's own attribute, in the long, JSON or XML form, gives way to one that says nothing.
std::optional<std::string> standInFor(std::string_view line) {
  std::string_view rest = trimLeft(line);
  const std::string_view indent = line.substr(0, line.size() - rest.size());
  const bool xml = history::consume(rest, "<a n=\"");
  const bool json = !xml && history::consume(rest, "\"");
  const std::string_view name = rest.substr(0, rest.find_first_of(" \t\"="));
  const std::string_view next = trimLeft(rest.substr(name.size()));
  if (!next.starts_with(xml || json ? '"' : '=') || !(isPrivateAttribute(name) || holdsEnvironment(next)))
    return std::nullopt;
  if (xml) return cat(indent, "<a n=\"Withheld\"><b v=\"t\"/></a>");
  return json ? cat(indent, "\"Withheld\": true", trimRight(line).ends_with(',') ? "," : "")
              : cat(indent, "Withheld = true");
}

// A secret may span lines, as a key does.
std::string withoutPasswords(std::string_view text) {
  std::string safe;
  std::size_t copied = 0;
  for (const std::string_view secret : secretsInFile(text)) {
    const auto at = static_cast<std::size_t>(secret.data() - text.data());
    if (at >= copied) safe.append(text.substr(copied, at - copied)).append(kHiddenSecret);
    safe.append(static_cast<std::size_t>(std::ranges::count(secret, '\n')), '\n');
    copied = std::max(copied, at + secret.size());
  }
  return safe.append(text.substr(copied));
}

// The logs that hold something of the jobs, with their rotated parts.
std::set<std::size_t> seriesThatMatter(const history::Logs& all) {
  std::set<std::size_t> series;
  const auto add = [&](const history::Line& line) { series.insert(all.files[line.file].series); };
  for (const auto& [job, records] : all.jobs) {
    for (const history::JobEvent& event : records.events) add(event.line);
    for (const history::RunSighting& sighting : records.sightings) add(sighting.start);
    if (records.lastRejection) add(records.lastRejection->line);
  }
  for (const auto& [machine, matches] : all.matches) {
    for (const history::LoggedMatch& match : matches.all()) add(match.line);
  }
  for (const history::DefragRequest& request : all.defragRequests) add(request.line);
  return series;
}

class LogCopier {
 public:
  LogCopier(const PoolQuery& query, std::string folder, std::vector<FileWrite>& writes)
      : query_(query), folder_(std::move(folder)), writes_(writes) {}

  std::optional<Diagnostic> copy(const history::Logs& all) {
    const std::set<std::size_t> series = seriesThatMatter(all);
    for (const history::LogFile& file : all.files) {
      if (!series.contains(file.series) || file.kinds.empty() || !copied_.insert(file.path).second) continue;
      std::string text;
      std::optional<Diagnostic> error = history::readUnpackedBlocks(
          query_, file.path,
          [&](std::string_view block) { return text.append(block).size() <= kMaxSavedLogBytes; });
      if (error && error->severity == Severity::Error) return error;
      if (text.size() > kMaxSavedLogBytes)
        return Diagnostic{
            cat("cannot save ", file.path, ": it is larger than the limit of ", kMaxSavedLogBytes, " bytes")};
      writes_.push_back({placeFor(file.path), withoutPrivateParts(text)});
    }
    // Of a history file, which holds everyone's jobs, only the ads that were used.
    for (const auto& [job, records] : all.jobs) {
      for (const history::JobAd& ad : records.ads) keep(all, ad);
      for (const history::JobAd& ad : records.epochs) keep(all, ad);
    }
    for (const auto& [job, ad] : all.rivals) keep(all, ad);
    return std::nullopt;
  }

  void finish() {
    if (!ads_.empty()) writes_.push_back({joinPath(folder_, "local.ads"), withoutPrivateParts(ads_)});
  }

 private:
  void keep(const history::Logs& all, const history::JobAd& ad) {
    if (!isWithin(all.files[ad.file].path, query_.folder())) ads_ += classad::toLongForm(ad.ad) + '\n';
  }

  // Names stay as they are, since they tell rotated parts and a DAG's logs; so each folder gets a number.
  std::string placeFor(const std::string& path) {
    const std::size_t number = numbers_.emplace(parentPath(path), numbers_.size() + 1).first->second;
    return joinPath(joinPath(folder_, cat(number)), fileName(path));
  }

  const PoolQuery& query_;
  std::string folder_;
  std::vector<FileWrite>& writes_;
  std::set<std::string> copied_;
  std::map<std::string, std::size_t> numbers_;
  std::string ads_;
};

}  // namespace

std::string withoutPrivateParts(std::string_view text) {
  const std::string hidden = withoutPasswords(text);
  std::string safe;
  for (const std::string_view line : split(hidden, '\n'))
    safe += standInFor(line).value_or(history::withoutSecrets(line)) + '\n';
  safe.pop_back();
  return safe;
}

std::optional<Diagnostic> checkRoomToSave(const FileSystem& files, const std::string& folder) {
  if (files.kind(folder) == PathKind::Missing && !folder.empty()) return std::nullopt;
  if (const Result<std::vector<std::string>> names = files.list(folder); names && names->empty())
    return std::nullopt;
  return Diagnostic{cat("--save needs a new or empty folder, and '", folder, "' is neither")};
}

std::optional<Diagnostic> save(const PoolQuery& query, const std::string& job,
                               const std::vector<const history::Logs*>& read, const std::string& folder) {
  std::vector<FileWrite> writes = {{joinPath(folder, kManifestName), query.manifest(job).dump() + '\n'}};
  for (const ToolCall& call : query.calls()) {
    if (!call.printed) continue;
    const Result<Contents> output = query.read(joinPath(query.folder(), call.file));
    if (!output) return output.error();
    writes.push_back({joinPath(folder, call.file), withoutPrivateParts(output->text)});
  }
  LogCopier copier(query, joinPath(folder, kSavedLogsName), writes);
  for (const history::Logs* logs : read) {
    if (std::optional<Diagnostic> error = copier.copy(*logs)) return error;
  }
  copier.finish();
  for (const FileWrite& write : writes) {
    std::error_code error;
    std::filesystem::create_directories(parentPath(write.path), error);
    if (error)
      return Diagnostic{
          cat("cannot make the folder ", parentPath(write.path), ": ", toLower(error.message()))};
  }
  return writeFiles(writes);
}

}  // namespace condor_policy::live
