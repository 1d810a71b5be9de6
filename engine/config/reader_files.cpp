#include <algorithm>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/classad/functions.h"
#include "engine/classad/parser.h"
#include "engine/config/config_limits.h"
#include "engine/config/reader.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

constexpr std::string_view kNeverRun = "it is a command, which is never run";

struct IncludeOptions {
  bool ifExists = false;
  bool command = false;
  // `include command into FILE : ...` reads FILE instead, if that exists.
  std::optional<TracedText> cache;
};

Result<IncludeOptions, std::string> parseIncludeOptions(const TracedText& written, const Dialect& dialect) {
  const std::vector<TracedText> words = written.split(" \t");
  std::size_t at = 0;
  const auto take = [&](std::string_view one, std::string_view other) {
    const bool found = at < words.size() && (words[at].str() == one || words[at].str() == other);
    at += found ? 1 : 0;
    return found;
  };
  IncludeOptions options{.ifExists = take("ifexist", "ifexists")};
  if (!dialect.includeOptions && (options.ifExists || words.size() > 1))
    return std::string("'include' has the options 'ifexist' and 'into' only from HTCondor 8.5.7");
  if (at == words.size()) return options;
  options.command = take("command", "output");
  if (!options.command) {
    return cat("'", words[at].str(), "' is not an option of 'include'; there are 'ifexist' and 'command'");
  }
  if (take("into", "into")) {
    if (at == words.size()) return std::string("'into' needs the name of a file");
    options.cache = words[at];
  }
  return options;
}

// Where the administrator asked for the file.
Span placeOf(const FileRequest& request) {
  if (request.via == nullptr) return {};
  const Span written = request.name.span();
  return request.via->valueSpan.contains(written) ? written : request.via->valueSpan;
}

bool isExcluded(const std::string& name, const std::string& pattern) {
  static const classad::Expr kMatches = classad::parseBuiltIn("regexp(Pattern, Name)");
  return evaluate(kMatches,
                  classad::AdBuilder().setString("Pattern", pattern).setString("Name", name).build())
      .isTrue();
}

// "cannot read x: no such file" without its start.
std::string causeOf(const Diagnostic& error) { return error.message.substr(error.message.rfind(": ") + 2); }

}  // namespace

std::optional<Diagnostic> Reader::readGiven(const std::string& path, int depth) {
  if (sources_.fileSystem().kind(path) != PathKind::Folder || !locator_.permits(path) ||
      (locator_.isRepository() && !sources_.fileSystem().list(path)))
    return readGivenFile(path, depth);
  if (depth == 0)
    return Diagnostic{cat("cannot read ", path, ": it is a folder, and a root config is a file")};
  const Result<std::vector<std::string>> files = filesIn(path);
  if (!files) return files.error();
  for (const std::string& file : *files) {
    if (std::optional<Diagnostic> error = readGivenFile(file, depth)) return error;
  }
  return std::nullopt;
}

std::optional<Diagnostic> Reader::readGivenFile(const std::string& path, int depth) {
  const std::string identity = locator_.identity(path);
  if (stopped_ || read_.contains(identity)) return std::nullopt;
  const FileRequest request{.name = {path, {}}, .depth = depth};
  // What a search of folders met may be passed over; what the user named may not.
  const bool wasMet = locator_.isRepository() && !hasItem(options_.roots, path);
  const PathKind kind = sources_.fileSystem().kind(path);
  if (wasMet && (kind == PathKind::Missing || kind == PathKind::Other)) {
    leaveUnread(request, UnreadReason::Unreadable,
                kind == PathKind::Missing ? "it is a broken link" : "it is not a regular file");
    return std::nullopt;
  }
  if ((kind == PathKind::File || wasMet) && !locator_.permits(path)) {
    leaveUnread(request, UnreadReason::OutsideRoots, "it leads outside the paths given");
    return std::nullopt;
  }
  const Result<const SourceFile*> file = sources_.open(path);
  if (!file && !wasMet) return file.error();
  if (!file) {
    leaveUnread(request, UnreadReason::Unreadable, causeOf(file.error()));
    return std::nullopt;
  }
  readAsGiven_.insert(identity);
  readSource(**file, request);
  return std::nullopt;
}

void Reader::readInclude(Statement& statement, const Frame& frame) {
  const Result<IncludeOptions, std::string> options = parseIncludeOptions(statement.words, dialect_);
  if (!options && !statement.words.hasHole()) {
    return refuse(
        statement,
        {.kind = SyntaxErrorKind::BadInclude, .message = options.error(), .span = statement.words.span()});
  }
  FileRequest request{expand(statement.value, statement), &statement, options && !options->ifExists,
                      frame.depth + 1};
  if (!options) return leaveUnread(request, UnreadReason::UnknownName, "its options are unknown");
  if (!options->command) return readFile(request);

  if (const std::optional<TracedText>& cache = options->cache) {
    const FileRequest cached{expand(*cache, statement), &statement, false, request.depth};
    if (const std::optional<std::string> path = locate(cached, PathKind::File))
      return readLocated(*path, cached);
  }
  leaveUnread(request, UnreadReason::Command, kNeverRun);
}

std::optional<std::string> Reader::locate(const FileRequest& request, PathKind wanted) {
  const FileSystem& fileSystem = sources_.fileSystem();
  const std::string& name = request.name.str();
  if (name.empty()) return std::nullopt;
  if (!locator_.isRepository()) {
    // "-" would be standard input.
    const std::string path = name == "-" ? "./-" : name;
    return !request.name.hasHole() && fileSystem.kind(path) == wanted ? std::optional(path) : std::nullopt;
  }
  const bool hasPlace =
      request.via != nullptr && request.via->span && request.via->provider != Provider::Override;
  const auto suits = [&](const std::string& path) {
    // A file that includes /etc/x/its-own-name means another file.
    const bool isOpen = hasItem(openFiles_, locator_.identity(path));
    return path != "-" && fileSystem.kind(path) == wanted &&
           (!isOpen || !name.starts_with('/') || path == name);
  };
  return locator_.map(name, hasPlace ? request.via->span.file->name() : currentFile_, suits);
}

void Reader::readFile(const FileRequest& request) {
  const std::string& name = request.name.str();
  if (stopped_ || name == "/dev/null") return;
  if (name.ends_with('|')) return leaveUnread(request, UnreadReason::Command, kNeverRun);
  if (hasText(name, "|")) {
    if (!request.required && request.isInclude()) return;
    return report({.kind = SyntaxErrorKind::BadInclude,
                   .message = "a name with '|' is taken for a command, and then the '|' must come last",
                   .span = placeOf(request),
                   .statement = request.via});
  }
  if (readInstalledAt(request, PathKind::File)) return;
  // A repository may hold another host's local file under the same name.
  const bool mayBeAnywhere = options_.installed.empty() || request.isInclude();
  if (const std::optional<std::string> path = mayBeAnywhere ? locate(request, PathKind::File) : std::nullopt)
    return readLocated(*path, request);
  if (request.name.hasHole() || locator_.isRepository()) return leaveUnfound(request);
  const PathKind kind = name.empty() ? PathKind::Missing : sources_.fileSystem().kind(name);
  if (kind == PathKind::Missing) leaveUnread(request, UnreadReason::Missing, "there is no such file");
  if (kind == PathKind::Other) leaveUnread(request, UnreadReason::Unreadable, "it is not a regular file");
  // HTCondor opens a folder without complaint, and reads nothing from it.
}

void Reader::readFolder(const FileRequest& request) {
  if (stopped_) return;
  FileRequest folder = request;
  folder.required = false;
  if (readInstalledAt(request, PathKind::Folder)) return;
  const std::optional<std::string> path =
      options_.installed.empty() ? locate(request, PathKind::Folder) : std::nullopt;
  if (!path) {
    if (request.name.hasHole() || locator_.isRepository()) return leaveUnfound(folder);
    return leaveUnread(folder, UnreadReason::Missing, "there is no such folder");
  }
  const Result<std::vector<std::string>> files = filesIn(*path);
  if (!files) return leaveUnread(folder, UnreadReason::Unreadable, causeOf(files.error()));
  for (const std::string& file : *files) {
    const FileRequest each{{file, {.span = placeOf(request)}}, request.via, request.required, request.depth};
    if (locator_.permits(file)) {
      readLocated(file, each);
    } else {
      const bool isBroken = sources_.fileSystem().kind(file) == PathKind::Missing;
      leaveUnread(each, UnreadReason::OutsideRoots,
                  isBroken ? "it is a broken link" : "it leads outside the paths given");
    }
  }
}

Result<std::vector<std::string>> Reader::filesIn(const std::string& folder) {
  const Result<std::vector<std::string>> names = sources_.fileSystem().list(folder);
  if (!names) return names.error();
  std::vector<std::string> files;
  for (const std::string& name : *names) {
    const std::string path = name == "-" ? cat(folder, "/-") : joinPath(folder, name);
    const PathKind kind = sources_.fileSystem().kind(path);
    // A link that is broken in a repository may well lead somewhere on the host.
    if (kind == PathKind::File || (kind == PathKind::Missing && locator_.isRepository()))
      files.push_back(path);
  }
  return withoutExcluded(std::move(files));
}

std::vector<std::string> Reader::withoutExcluded(std::vector<std::string> paths) {
  const Expansion exclusion = knob("LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
  std::string pattern = exclusion.known() ? exclusion.text.str() : "";
  if (const std::optional<std::string> problem = classad::patternProblem(pattern)) {
    report({.kind = SyntaxErrorKind::BadInclude,
            .message = cat("LOCAL_CONFIG_DIR_EXCLUDE_REGEXP is not a regular expression: ", *problem),
            .span = exclusion.spanOf({0, pattern.size()}),
            .statement = exclusion.setting.statement});
    pattern.clear();
  }
  std::erase_if(paths, [&pattern](const std::string& path) {
    return !pattern.empty() && isExcluded(std::string(fileName(path)), pattern);
  });
  return paths;
}

void Reader::readLocated(const std::string& path, const FileRequest& request) {
  if (!mayEnter(path, locator_.identity(path), request)) return;
  const Result<const SourceFile*> file = sources_.open(path);
  if (!file) return leaveUnread(request, UnreadReason::Unreadable, causeOf(file.error()));
  readSource(**file, request);
}

bool Reader::mayEnter(const std::string& path, const std::string& identity, const FileRequest& request) {
  if (stopped_) return false;
  const bool isOpen = hasItem(openFiles_, identity);
  // The user's naming it stands for one `include`, and for any LOCAL_CONFIG_ knob.
  if (options_.mode == Mode::Lenient && !isOpen &&
      (request.isInclude() ? readAsGiven_.erase(identity) > 0 : readAsGiven_.contains(identity))) {
    return false;
  }
  // With no condition on the way, the loop is certain, and going round it would only repeat every finding.
  const bool loops = isOpen && options_.mode == Mode::Lenient && request.isInclude() &&
                     (request.via->branch == nullptr || request.via->taken == Taken::Unknown);
  if (loops && request.via->taken == Taken::Unknown) return false;
  if (loops || request.depth >= kMaxIncludeDepth) {
    report({.kind = SyntaxErrorKind::BadInclude,
            .message = isOpen
                           ? cat(normalPath(path), " includes itself, and HTCondor gives up at ",
                                 kMaxIncludeDepth, " files deep")
                           : cat("includes are nested past HTCondor's limit of ", kMaxIncludeDepth, " files"),
            .span = placeOf(request),
            .statement = request.via});
    stopped_ |= !loops;
    return false;
  }
  return true;
}

void Reader::readInstalled(InstallStage last) {
  for (const InstalledFile& file : options_.installed) {
    if (file.stage > last || read_.contains(file.path)) continue;
    if (file.stage == InstallStage::Fragment && withoutExcluded({file.path}).empty()) continue;
    // An `include` or a LOCAL_CONFIG_ knob that comes later does not read it again.
    readAsGiven_.insert(file.path);
    readSource(*file.sources.front(),
               {.name = {file.path, {}}, .depth = file.stage == InstallStage::Root ? 0 : 1}, &file);
  }
}

void Reader::readElsewhere(bool last) {
  for (const Elsewhere& part : options_.elsewhere) {
    if (part.comesLast != last) continue;
    addUnread(part.unread);
    applyTemplate({"PACKAGE", part.unread.name, part.settings}, {}, nullptr, nullptr, 1);
  }
}

// Returns whether the request names any.
bool Reader::readInstalledAt(const FileRequest& request, PathKind wanted) {
  if (options_.installed.empty() || request.name.empty()) return false;
  const std::string name = normalPath(request.name.str());
  std::vector<std::string> paths;
  for (const InstalledFile& file : options_.installed) {
    if ((wanted == PathKind::File ? file.path : parentPath(file.path)) == name) paths.push_back(file.path);
  }
  for (const std::string& path : wanted == PathKind::File ? paths : withoutExcluded(paths)) {
    const InstalledFile* const file = firstWith(options_.installed, &InstalledFile::path, path);
    if (mayEnter(path, path, request)) readSource(*file->sources.front(), request, file);
  }
  return !paths.empty();
}

// An optional file is absent if it would lie in a folder that was given: /etc/condor/condor_config.local,
// when the file that names it came with its folder. Of /opt/site/policy we know nothing.
bool Reader::wouldBeAmongGiven(const FileRequest& request) {
  const std::string name = normalPath(request.name.str());
  const std::string folder = parentPath(name);
  const auto isInstalledBeside = [&folder](const InstalledFile& file) {
    return file.stage == InstallStage::Root && isWithin(folder, parentPath(file.path));
  };
  if (std::ranges::any_of(options_.installed, isInstalledBeside)) return true;
  if (!options_.installed.empty() || request.via == nullptr || !request.via->span) return false;
  const std::string& from = request.via->span.file->name();
  const std::string home = parentPath(from).ends_with(".d") ? parentPath(parentPath(from)) : parentPath(from);
  if (!locator_.permits(home) || locator_.hasEntryFor(name, home)) return false;
  const bool isConfigFolder = folder == "/etc/condor" || folder == "/etc/condor-ce";
  return isConfigFolder || (locator_.permits(folder) && (folder != "." || home == "."));
}

// A file or folder whose path has a hole, or that is not in the repository.
void Reader::leaveUnfound(const FileRequest& request) {
  if (request.name.hasHole()) return leaveUnread(request, UnreadReason::UnknownName, "its path is unknown");
  if (!request.required && wouldBeAmongGiven(request))
    return leaveUnread(request, UnreadReason::Missing,
                       "it is optional, and the folder given does not hold it");
  // HTCondor's packages make this folder and leave it empty.
  if (normalPath(request.name.str()) == "/usr/share/condor/config.d")
    return leaveUnread(request, UnreadReason::Missing, "HTCondor's packages leave it empty");
  leaveUnread(request, UnreadReason::OutsideRoots, "it is not among the paths given");
}

void Reader::leaveUnread(const FileRequest& request, UnreadReason reason, std::string_view why) {
  const bool isAbsent = reason == UnreadReason::Missing;
  const bool isRefused = request.required && (isAbsent || reason == UnreadReason::Unreadable);
  if (isRefused && options_.mode == Mode::Exact) {
    return report({.kind = SyntaxErrorKind::MissingFile,
                   .message = cat("cannot read '", request.name.str(), "': ", why),
                   .span = placeOf(request),
                   .statement = request.via,
                   .reportedFile = request.isInclude() ? "" : request.name.str()});
  }
  addUnread({.reason = reason,
             .name = request.name.display(),
             .why = std::string(why),
             .span = placeOf(request),
             .statement = request.via,
             .mayDefine = request.required || !isAbsent});
}

}  // namespace condor_policy::config
