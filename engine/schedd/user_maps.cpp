#include "engine/schedd/user_maps.h"

#include <algorithm>
#include <utility>

#include "engine/config/file_locator.h"

namespace condor_policy::schedd {
namespace {

constexpr CondorVersion kPrefixMaps{23, 1, 0};

struct MapField {
  std::string text;
  bool isPattern = false;
  std::string options;
};

// A word, a "quoted text" or, where one may stand, a /pattern/. It is taken off the front of the line.
MapField takeMapField(std::string_view& line, bool mayBePattern = false) {
  line = trimLeft(line);
  MapField field{.isPattern = mayBePattern && line.starts_with('/')};
  if (!field.isPattern && !line.starts_with('"')) {
    field.text = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(field.text.size());
    return field;
  }
  std::size_t at = 1;
  for (; at < line.size() && line[at] != line.front(); ++at) {
    if (line[at] == '\\' && at + 1 < line.size()) {
      ++at;
      if (line[at] != line.front() && line[at] != '\\') field.text += '\\';
    }
    field.text += line[at];
  }
  line.remove_prefix(std::min(at + 1, line.size()));
  for (; field.isPattern && (line.starts_with('i') || line.starts_with('U')); line.remove_prefix(1)) {
    if (line.front() == 'i') field.options = "i";
    if (line.front() == 'U') field.text.insert(0, "(?U)");
  }
  return field;
}

}  // namespace

class UserMaps::Loader {
 public:
  Loader(const pool::Pool& pool, Map& map)
      : sources_(pool.sources()), locator_(sources_.fileSystem(), pool.layout().roots), map_(map) {}

  // These give the reason if they could not read it all.
  std::optional<std::string> readFile(const std::string& name, const std::string& from, bool mayInclude) {
    const auto exists = [this](const std::string& path) {
      return sources_.fileSystem().kind(path) != PathKind::Missing;
    };
    const std::optional<std::string> path = locator_.map(name, from, exists);
    if (!path) return cat(name, " is not among the files");
    if (!mayInclude && sources_.fileSystem().kind(*path) == PathKind::Folder) return readFolder(*path);
    if (sources_.fileSystem().kind(*path) != PathKind::File) return cat(name, " is not a file");
    const Result<const SourceFile*> file = sources_.open(*path);
    if (!file) return file.error().message;
    return readText((*file)->text(), *path, mayInclude);
  }

  std::optional<std::string> readText(std::string_view text, const std::string& from, bool mayInclude) {
    for (std::string_view line : splitAny(withoutByteOrderMark(text), "\r\n")) {
      if (++map_.lines > kMaxUserMapLines || map_.patterns > kMaxUserMapPatterns)
        return cat("it has more than ", kMaxUserMapLines, " lines or ", kMaxUserMapPatterns, " patterns");
      if (trimLeft(line).starts_with('#')) continue;
      for (const std::string_view tag :
           {config::kHoleText, std::string_view("{{"), std::string_view("{%"), std::string_view("<%")}) {
        if (hasText(line, tag)) return "a part of it is filled in by a template";
      }
      const MapField method = takeMapField(line);
      if (method.text != "@include") {
        addLine(method.text, line);
      } else if (mayInclude) {
        const std::string name = joinPath(parentPath(from), takeMapField(line).text);
        if (std::optional<std::string> why = readFile(name, from, false)) return why;
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> readFolder(const std::string& folder) {
    const Result<std::vector<std::string>> names = sources_.fileSystem().list(folder);
    if (!names) return names.error().message;
    for (const std::string& name : *names) {
      const std::string path = joinPath(folder, name);
      const bool isLeftOut =
          matchesAnyWildcard(name, {".*", "#*", "*~", "*.rpmsave", "*.rpmnew", "*.dpkg-*"});
      if (isLeftOut || sources_.fileSystem().kind(path) != PathKind::File) continue;
      if (std::optional<std::string> why = readFile(path, path, false)) return why;
    }
    return std::nullopt;
  }

  void addLine(const std::string& method, std::string_view rest) {
    const MapField key = takeMapField(rest, !map_.byPrefix);
    const MapField value = takeMapField(rest);
    if (method.empty() || key.text.empty() || value.text.empty()) return;
    std::vector<MapEntry>& entries = map_.byMethod[method];
    if (key.isPattern) {
      ++map_.patterns;
      classad::Pattern pattern(key.text, key.options);
      if (!pattern.problem()) entries.push_back({std::move(pattern), {{"", value.text}}});
      return;
    }
    if (entries.empty() || entries.back().pattern) entries.emplace_back();
    entries.back().values.emplace(key.text, value.text);
  }

  Sources& sources_;
  config::FileLocator locator_;
  Map& map_;
};

UserMaps::UserMaps(const pool::Pool& pool, const pool::Daemon& daemon) {
  const pool::Knob& list = daemon.knob(daemon.subsystem() + "_CLASSAD_USER_MAP_NAMES");
  listIsKnown_ = list.isKnown();
  for (const std::string& name : list.list()) {
    const pool::Knob& file = daemon.knob("CLASSAD_USER_MAPFILE_" + name);
    const pool::Knob& source = file.isSet() ? file : daemon.knob("CLASSAD_USER_MAPDATA_" + name);
    if (!source.isSet() || maps_.contains(name)) continue;
    Map& map = maps_[name];
    map.byPrefix =
        daemon.version() >= kPrefixMaps && daemon.knob("CLASSAD_USER_MAP_PREFIX_" + name).boolean() == true;
    const Span span = source.valueSpan();
    const std::string from = span ? span.file->name() : "";
    Loader loader(pool, map);
    const std::optional<std::string> why = file.isSet()
                                               ? loader.readFile(file.text(), from, true)
                                               : loader.readText(source.expansion().text.str(), from, true);
    map.isPartial = why.has_value();
    if (why) {
      unread_.push_back(
          {config::PremiseKind::UnreadFile, name, cat("the user map ", name, " was not read: ", *why), span});
    }
  }
}

classad::Value UserMaps::map(std::string_view name, std::string_view key) const {
  using classad::Value;
  using Outcome = classad::PatternOutcome;
  const std::size_t dot = name.find('.');
  const auto map = maps_.find(name.substr(0, dot));
  if (map == maps_.end()) return listIsKnown_ ? Value::undefined() : Value::unknown();
  const auto method = map->second.byMethod.find(dot == std::string_view::npos ? "*" : name.substr(dot + 1));
  const auto mapped = [key](const std::string& value, const std::vector<classad::Range>& groups) {
    return Value::string(withGroups(value, key, groups));
  };
  static const std::vector<MapEntry> kNone;
  std::size_t work = 0;
  for (const MapEntry& entry : method == map->second.byMethod.end() ? kNone : method->second) {
    if (entry.pattern) {
      const classad::PatternMatch match = entry.pattern->match(key, 0, false, classad::kMaxPatternWork);
      work += match.work;
      if (match.outcome == Outcome::Found) return mapped(entry.values.begin()->second, match.groups);
      if (match.outcome == Outcome::TooMuchWork || work > classad::kMaxPatternWork) return Value::unknown();
      continue;
    }
    // The longest prefix wins.
    for (std::size_t size = key.size(); size > 0 && (map->second.byPrefix || size == key.size()); --size) {
      const auto found = entry.values.find(key.substr(0, size));
      if (found != entry.values.end()) return mapped(found->second, {{0, size}});
    }
  }
  return map->second.isPartial ? Value::unknown() : Value::undefined();
}

std::string withGroups(std::string_view replacement, std::string_view subject,
                       const std::vector<classad::Range>& groups) {
  std::string text;
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const bool isGroup = replacement[at] == '\\' && at + 1 < replacement.size() &&
                         isDigit(replacement[at + 1]) &&
                         static_cast<std::size_t>(replacement[at + 1] - '0') < groups.size();
    if (isGroup) {
      text += groups[replacement[++at] - '0'].of(subject);
    } else {
      text += replacement[at];
    }
  }
  return text;
}

}  // namespace condor_policy::schedd
