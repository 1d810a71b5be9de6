#include "engine/repository/common/file_survey.h"

#include <algorithm>

#include "engine/facts/knobs.h"
#include "engine/repository/common/tags.h"

namespace condor_policy::repository {
namespace {

constexpr std::size_t kSurveyedBytes = std::size_t{256} * 1024;

constexpr std::string_view kConfigEndings = "conf config cfg txt";
constexpr std::string_view kTemplateEndings =
    "j2 jinja jinja2 erb epp template templ tmpl tpl tftpl in envsubst";
constexpr std::string_view kScriptEndings =
    "sh bash csh zsh py pyc pl pm rb pp ps1 bat cmd js jsx ts tsx go rs c cc cpp h hpp java php lua tcl mk "
    "cmake tf tfvars hcl ks env spec pan sls nix groovy sql css scss vue am ac m4 patch diff";
constexpr std::string_view kDocumentEndings =
    "md rst adoc bu html htm tex pdf json yaml yml toml xml csv tsv log ipynb t lock sum pem crt key pub png "
    "jpg jpeg gif svg ico woff woff2 ttf gz tgz bz2 xz zip rpm deb jar so o a service timer socket repo ini "
    "properties";
constexpr std::string_view kBackupEndings =
    "bak backup old orig save saved swp rej disabled off sample example";
constexpr std::string_view kEndingsThatHTCondorSkips = "pl py sh rpmnew rpmsave dpkg-old dpkg-dist cfsaved";

bool isOneOf(std::string_view word, std::string_view words) {
  for (std::size_t at = 0, end = 0; at < words.size(); at = end + 1) {
    end = std::min(words.find(' ', at), words.size());
    if (equalsIgnoreCase(words.substr(at, end - at), word)) return true;
  }
  return false;
}

std::string_view endingOf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? std::string_view() : name.substr(dot + 1);
}

FileKind kindByName(std::string_view name) {
  const std::string_view stem = configStem(name);
  if (isOneOf(endingOf(stem), kScriptEndings) ||
      isOneOf(textBefore(stem, "."), "Makefile Dockerfile Containerfile Vagrantfile Jenkinsfile")) {
    return FileKind::Script;
  }
  if (isOneOf(endingOf(stem), kDocumentEndings) || isOneOf(stem, "README LICENSE COPYING CHANGELOG")) {
    return FileKind::Document;
  }
  // In "condor_config.submit" it is a role.
  if (containsIgnoreCase(stem, "config")) return FileKind::Other;
  if (isOneOf(endingOf(stem), "dag")) return FileKind::Dag;
  return isOneOf(endingOf(stem), "sub submit jdl") ? FileKind::Submit : FileKind::Other;
}

constexpr std::string_view kTagOutput = "_";

// What the lines of a file add up to.
struct Tally {
  std::size_t statements = 0;
  std::size_t knobs = 0;
  std::size_t strangers = 0;
  // Statements as other languages write them: with no space around '=', or ending in ';'.
  std::size_t tight = 0;
  std::size_t terminated = 0;
  std::size_t lowerCase = 0;
  std::size_t sections = 0;
  std::size_t dagNodes = 0;
  bool exports = false;
  bool queues = false;
  bool isAd = false;
  // A kickstart file or an Apptainer definition, whose script may hold config.
  bool hasPostSection = false;
};

// One-word knobs such as LOG and USER are variables in any language, so they count only in HTCondor's own
// dialect.
bool pointsToCondor(std::string_view name, std::string_view value, bool isTight) {
  const std::optional<facts::KnobFacts> knob = facts::findKnob(name, {});
  if (!knob || knob->loose) return false;
  return hasText(name, "_") || name.size() > 12 || hasText(value, "$(") ||
         (name == knob->name && knob->type == facts::KnobType::Expression &&
          !(isTight && std::all_of(value.begin() + 1, value.end(), isLetter) &&
            !containsIgnoreCase("=true=false", value)));
}

void surveyLine(std::string_view line, FileSurvey& survey, Tally& tally) {
  const auto isNamePart = [](char c) { return isWordCharacter(c) || c == '.'; };
  const std::string_view word = line.substr(0, std::ranges::find_if_not(line, isNamePart) - line.begin());
  const std::string_view rest = trimLeft(line.substr(word.size()));

  if (!word.empty() && (rest.starts_with('=') || rest.starts_with("@=") || rest.starts_with("+="))) {
    ++tally.statements;
    tally.tight += line[word.size()] == '=' ? 1 : 0;
    tally.terminated += line.ends_with(';') ? 1 : 0;
    tally.lowerCase += word == toLower(word) ? 1 : 0;
    const bool extends = rest.starts_with('+') || containsIgnoreCase(rest, cat("$(", word));
    if (!extends) survey.replaces.emplace(word);
    survey.listsDaemons |= !extends && equalsIgnoreCase(word, "DAEMON_LIST");
    tally.isAd |= isOneOf(word, "MyType GlobalJobId");
    tally.queues |= isOneOf(word, "executable universe");
    if (tally.knobs < 100 && pointsToCondor(word, rest, line[word.size()] == '=')) ++tally.knobs;
  } else if (equalsIgnoreCase(word, "use") &&
             isOneOf(trim(textBefore(rest, ":")), "ROLE POLICY FEATURE SECURITY")) {
    ++tally.statements;
    ++tally.knobs;
    survey.usesRole |= startsWithIgnoreCase(rest, "ROLE");
  } else if (equalsIgnoreCase(word, "queue")) {
    tally.queues = true;
  } else if (!isOneOf(word, "if elif else endif include") && line != kTagOutput) {
    ++tally.strangers;
    tally.hasPostSection |= line == "%post" || line.starts_with("%post ");
    tally.sections += line.starts_with('[') && line.ends_with(']') ? 1 : 0;
    tally.dagNodes += isOneOf(word, "JOB PARENT SUBDAG SPLICE FINAL") && splitAny(line).size() > 2 ? 1 : 0;
    tally.exports |= word == "export" && hasText(rest, "=");
  }
}

// The text with a word for each tag that prints, and nothing for the others.
std::string withoutTags(std::string_view text) {
  std::string plain;
  for (const std::string_view tag : findTags(text)) {
    const std::size_t at = tag.data() - text.data();
    plain += text.substr(0, at);
    if (tag.starts_with("{{") || tag.starts_with("<%=") || tag.starts_with("${")) plain += kTagOutput;
    text.remove_prefix(at + tag.size());
  }
  return plain += text;
}

FileKind kindOf(std::string_view name, const FileSurvey& survey, const Tally& tally) {
  const bool isMostlyStatements = tally.strangers <= tally.statements;
  if (tally.isAd) return FileKind::Ads;
  if (tally.hasPostSection && kindByName(name) == FileKind::Other) return FileKind::Script;
  if (tally.dagNodes > 0 && tally.knobs == 0 && tally.dagNodes * 10 > tally.statements) return FileKind::Dag;
  if (tally.queues && isMostlyStatements && !survey.declaresRole()) return FileKind::Submit;
  if (kindByName(name) != FileKind::Other) return kindByName(name);
  if (tally.exports && tally.tight == tally.statements && !survey.usesRole) return FileKind::Script;
  const bool hasFewKnobs = tally.knobs * 2 < tally.statements || tally.knobs == 0;
  if (hasFewKnobs && tally.terminated * 2 > tally.statements) return FileKind::Script;
  if (hasFewKnobs && tally.sections > 0 && tally.lowerCase * 2 > tally.statements) return FileKind::Foreign;
  if (containsIgnoreCase(name, "condor_config")) return FileKind::Config;
  if (tally.knobs == 0) return FileKind::Other;
  if (!isMostlyStatements) return tally.knobs >= 3 ? FileKind::Doubtful : FileKind::Other;
  if (tally.knobs * 4 >= std::min<std::size_t>(tally.statements, 20)) return FileKind::Config;
  return tally.knobs * 10 >= std::min<std::size_t>(tally.statements, 30) ? FileKind::Doubtful
                                                                         : FileKind::Other;
}

// Read narrow, a UTF-16 config is still recognised, so that the reader can name the cause of its refusal.
bool isWideConfig(std::string_view name, std::string_view text) {
  if (!(text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) ||
      text.find('\0') == std::string_view::npos)
    return false;
  std::string narrow(text.substr(2));
  std::erase(narrow, '\0');
  return surveyFile(name, narrow).kind == FileKind::Config;
}

}  // namespace

std::string_view describe(FileKind kind) {
  switch (kind) {
    case FileKind::Config: return "a configuration file";
    case FileKind::Doubtful: return "a file with too few of HTCondor's settings to be sure";
    case FileKind::Submit: return "a submit file";
    case FileKind::Dag: return "a DAG file";
    case FileKind::Foreign: return "another program's configuration";
    case FileKind::Unreachable: return "a file that cannot be read";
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
  if (isWideConfig(name, text)) return {FileKind::Config};
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    FileSurvey start = surveyFile(name, text.substr(0, zero));
    return start.kind == FileKind::Config && !start.replaces.empty() ? start : FileSurvey{FileKind::Binary};
  }
  if (text.starts_with("#!")) return {FileKind::Script};

  FileSurvey survey;
  Tally tally;
  bool continued = false;
  std::string blockEnd;
  const std::string plain = withoutTags(text);
  for (const std::string_view raw : splitAny(plain, "\r\n")) {
    constexpr std::size_t kEnoughStrangers = 100;
    if (tally.strangers > kEnoughStrangers + tally.statements && tally.knobs == 0) break;
    const std::string_view line = trim(raw);
    if (!blockEnd.empty()) {
      if (line.starts_with(blockEnd)) blockEnd.clear();
    } else if (line.starts_with('#')) {
      survey.listsDaemons |=
          line.starts_with("# condor_config_val $CondorVersion") || line.starts_with("# Configuration from ");
    } else if (!continued && !line.empty()) {
      surveyLine(line, survey, tally);
      if (hasText(line, " @=")) blockEnd = cat("@", trim(textAfter(line, " @=")));
    }
    continued = line.ends_with('\\');
  }

  survey.kind = kindOf(name, survey, tally);
  survey.isBeyondDoubt =
      survey.kind == FileKind::Config && tally.knobs >= 3 && tally.tight * 2 < tally.statements;
  survey.strayLines = tally.strangers;
  survey.isInCondorsStyle = tally.statements > tally.strangers * 4 &&
                            tally.lowerCase * 2 <= tally.statements && tally.tight * 2 <= tally.statements;
  return survey;
}

bool isOtherByName(std::string_view name) { return kindByName(name) != FileKind::Other; }

bool isProgramOrText(std::string_view name) {
  return kindByName(name) == FileKind::Script || configStem(name) == "README" ||
         isOneOf(endingOf(configStem(name)), "md rst adoc yaml yml");
}

bool isSkippedByHTCondor(std::string_view name) {
  return name.starts_with('.') || name.starts_with('#') || name.ends_with('~') ||
         isOneOf(endingOf(name), kEndingsThatHTCondorSkips);
}

std::string_view withoutTemplateEnding(std::string_view name) {
  return isOneOf(endingOf(name), kTemplateEndings) ? name.substr(0, name.rfind('.')) : name;
}

bool isBackupName(std::string_view name) { return isOneOf(endingOf(name), kBackupEndings); }

bool isRootName(std::string_view name) { return configStem(name) == "condor_config"; }

std::string_view configStem(std::string_view name) {
  while (isOneOf(endingOf(name), kConfigEndings) || isOneOf(endingOf(name), kTemplateEndings))
    name = name.substr(0, name.rfind('.'));
  return name;
}

}  // namespace condor_policy::repository
