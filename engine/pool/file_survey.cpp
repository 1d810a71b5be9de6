#include "engine/pool/file_survey.h"

#include <algorithm>

#include "engine/facts/knobs.h"

namespace condor_policy::pool {
namespace {

constexpr std::size_t kSurveyedBytes = std::size_t{256} * 1024;

constexpr std::string_view kConfigEndings =
    "conf config cfg txt j2 jinja jinja2 erb epp template tmpl tpl in";
constexpr std::string_view kScriptEndings =
    "sh bash csh zsh py pl pm rb pp ps1 bat cmd js ts go rs c cc cpp h hpp java php lua tcl mk cmake tf env "
    "spec";
constexpr std::string_view kDocumentEndings =
    "md rst adoc html tex pdf json yaml yml toml xml csv tsv log ipynb t";
constexpr std::string_view kBackupEndings =
    "bak backup old orig save saved swp rej disabled off sample example";
// HTCondor's own LOCAL_CONFIG_DIR_EXCLUDE_REGEXP passes over these.
constexpr std::string_view kPackageEndings = "rpmnew rpmsave dpkg-old dpkg-new dpkg-dist cfsaved";

bool isOneOf(std::string_view word, std::string_view words) {
  const std::vector<std::string_view> all = splitAny(words);
  return std::any_of(all.begin(), all.end(),
                     [word](std::string_view one) { return equalsIgnoreCase(one, word); });
}

std::string_view endingOf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? std::string_view() : name.substr(dot + 1);
}

FileKind kindByName(std::string_view name) {
  const std::string_view stem = configStem(name);
  if (isOneOf(endingOf(stem), kScriptEndings) ||
      isOneOf(stem, "Makefile Dockerfile Containerfile Vagrantfile")) {
    return FileKind::Script;
  }
  if (isOneOf(endingOf(stem), kDocumentEndings) || isOneOf(stem, "README LICENSE COPYING CHANGELOG")) {
    return FileKind::Document;
  }
  // In "condor_config.submit" it is a role.
  if (containsIgnoreCase(stem, "config")) return FileKind::Other;
  return isOneOf(endingOf(stem), "sub submit jdl dag") ? FileKind::Submit : FileKind::Other;
}

// What the lines of a file add up to.
struct Tally {
  std::size_t statements = 0;
  std::size_t knobs = 0;
  std::size_t strangers = 0;
  bool queues = false;
  bool isAd = false;
};

// One-word knobs such as LOG and USER are variables in any language, so they count only in HTCondor's own
// dialect.
bool pointsToCondor(std::string_view name, std::string_view value) {
  const std::optional<facts::Knob> knob = facts::findKnob(name, {});
  if (!knob || knob->loose) return false;
  return name.find('_') != std::string_view::npos || name.size() > 12 ||
         value.find("$(") != std::string_view::npos ||
         (name == knob->name && knob->type == facts::KnobType::Expression);
}

void surveyLine(std::string_view line, FileSurvey& survey, Tally& tally) {
  const auto isNamePart = [](char c) { return isWordCharacter(c) || c == '.'; };
  const std::string_view word =
      line.substr(0, std::find_if_not(line.begin(), line.end(), isNamePart) - line.begin());
  const std::string_view rest = trimLeft(line.substr(word.size()));

  if (!word.empty() && (rest.starts_with('=') || rest.starts_with("@="))) {
    ++tally.statements;
    const bool extends = containsIgnoreCase(rest, cat("$(", word));
    if (!extends) survey.replaces.insert(word);
    survey.listsDaemons |= !extends && equalsIgnoreCase(word, "DAEMON_LIST");
    tally.isAd |= isOneOf(word, "MyType GlobalJobId");
    tally.queues |= isOneOf(word, "executable universe");
    if (tally.knobs < 100 && pointsToCondor(word, rest)) ++tally.knobs;
  } else if (equalsIgnoreCase(word, "use") &&
             isOneOf(trim(rest.substr(0, rest.find(':'))), "ROLE POLICY FEATURE SECURITY")) {
    ++tally.statements;
    ++tally.knobs;
    survey.usesRole |= startsWithIgnoreCase(rest, "ROLE");
  } else if (equalsIgnoreCase(word, "queue")) {
    tally.queues = true;
  } else if (!isOneOf(word, "if elif else endif include") && !line.starts_with("{%") &&
             !line.starts_with("<%")) {
    ++tally.strangers;
  }
}

// Read narrow, a UTF-16 config is still recognised, so that the reader can name the cause of its refusal.
bool isWideConfig(std::string_view name, std::string_view text) {
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return false;
  std::string narrow(text.substr(2));
  std::erase(narrow, '\0');
  return surveyFile(name, narrow).kind == FileKind::Config;
}

}  // namespace

std::string_view describe(FileKind kind) {
  switch (kind) {
    case FileKind::Config: return "a configuration file";
    case FileKind::Submit: return "a submit file";
    case FileKind::Script: return "a program or script";
    case FileKind::Ads: return "a file of ClassAds";
    case FileKind::Document: return "a document or data file";
    case FileKind::Binary: return "a binary file";
    case FileKind::Other: break;
  }
  return "a file with no HTCondor settings";
}

FileSurvey surveyFile(std::string_view name, std::string_view text) {
  text = withoutByteOrderMark(text.substr(0, kSurveyedBytes));
  if (text.find('\0') != std::string_view::npos)
    return {isWideConfig(name, text) ? FileKind::Config : FileKind::Binary};
  if (text.starts_with("#!")) return {FileKind::Script};

  FileSurvey survey;
  Tally tally;
  bool continued = false;
  std::string blockEnd;
  for (const std::string_view raw : split(text, '\n')) {
    const std::string_view line = trim(raw);
    if (!blockEnd.empty()) {
      if (line.starts_with(blockEnd)) blockEnd.clear();
    } else if (line.starts_with('#')) {
      survey.listsDaemons |=
          line.starts_with("# condor_config_val $CondorVersion") || line.starts_with("# Configuration from ");
    } else if (!continued && !line.empty()) {
      surveyLine(line, survey, tally);
      if (const std::size_t at = line.find(" @="); at != std::string_view::npos)
        blockEnd = cat("@", trim(line.substr(at + 3)));
    }
    continued = line.ends_with('\\');
  }

  const bool isMostlyStatements = tally.strangers <= tally.statements;
  if (tally.isAd) {
    survey.kind = FileKind::Ads;
  } else if (tally.queues && isMostlyStatements && !survey.declaresRole()) {
    survey.kind = FileKind::Submit;
  } else if (kindByName(name) != FileKind::Other) {
    survey.kind = kindByName(name);
  } else if (containsIgnoreCase(name, "condor_config") ||
             (isMostlyStatements && tally.knobs > 0 &&
              tally.knobs * 10 >= std::min<std::size_t>(tally.statements, 30))) {
    survey.kind = FileKind::Config;
  }
  return survey;
}

bool isOtherByName(std::string_view name) {
  return kindByName(name) != FileKind::Other || name.starts_with('#') || name.ends_with('~') ||
         isOneOf(endingOf(name), kPackageEndings);
}

bool isBackupName(std::string_view name) { return isOneOf(endingOf(name), kBackupEndings); }

bool isRootName(std::string_view name) { return configStem(name) == "condor_config"; }

std::string_view configStem(std::string_view name) {
  while (isOneOf(endingOf(name), kConfigEndings)) name = name.substr(0, name.rfind('.'));
  return name;
}

}  // namespace condor_policy::pool
