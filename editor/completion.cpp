#include <algorithm>
#include <map>
#include <utility>

#include "editor/hover.h"
#include "editor/requests.h"
#include "engine/config/detected.h"
#include "engine/config/macro_syntax.h"
#include "engine/facts/defaults.h"
#include "engine/facts/policy.h"
#include "engine/repository/common/tags.h"
#include "engine/schedd/submit_vocabulary.h"
#include "engine/schedd/transform.h"
#include "rules/all_rules.h"
#include "rules/knobs/name_use.h"

namespace condor_policy::editor {
namespace {

// The protocol's CompletionItemKind.
enum class CompletionIcon {
  Function = 3,
  Field = 5,
  Variable = 6,
  Module = 9,
  Property = 10,
  Value = 12,
  Keyword = 14
};

std::string_view lineBefore(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return withoutByteOrderMark(before.substr(before.rfind('\n') + 1));
}

// The statement up to the cursor, with the lines that it continues.
std::string statementBefore(std::string_view text, std::size_t offset) {
  std::string_view line = lineBefore(text, offset);
  std::string statement(line);
  while (line.data() > text.data() && line.data()[-1] == '\n') {
    line = trimRight(lineBefore(text, line.data() - text.data() - 1));
    if (!line.ends_with('\\')) break;
    if (!trimLeft(line).starts_with('#')) statement.insert(0, line.substr(0, line.size() - 1));
  }
  return statement;
}

// The name whose `@=` block is open at the cursor; empty outside one.
std::string_view openBlockAt(std::string_view text, std::size_t offset) {
  std::string_view name;
  std::string end;
  for (const std::string_view line :
       splitAny(text.substr(0, offset - lineBefore(text, offset).size()), "\n")) {
    const std::size_t sign = line.find("@=");
    if (!name.empty()) {
      if (trim(line) == end) name = {};
    } else if (sign != std::string_view::npos && config::isLegalName(trim(line.substr(0, sign)))) {
      name = trim(line.substr(0, sign));
      end = cat('@', trim(line.substr(sign + 2)));
    }
  }
  return name;
}

bool endsInString(std::string_view text) {
  bool isInside = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') isInside = !isInside;
    if (text[at] == '\\' && isInside) ++at;
  }
  return isInside;
}

// After `$(`, `$INT(` and their kin.
bool opensMacro(std::string_view before) {
  if (!before.ends_with('(')) return false;
  before.remove_suffix(1);
  if (before.ends_with("$ENV")) return false;
  while (!before.empty() && isLetter(before.back())) before.remove_suffix(1);
  return before.ends_with('$');
}

class CompletionList {
 public:
  CompletionList(const Cursor& known, std::string_view typed)
      : known_(known), version_(known.version()), typed_(typed) {}

  // `before` is the statement up to the word that is being typed.
  void inConfig(std::string_view before, std::string_view block) {
    const std::vector<std::string_view> words = splitAny(before, " \t!");
    const std::size_t sign = before.find_first_of("=:");
    if (trimLeft(before).starts_with('#')) return inComment(before);
    if (opensMacro(before) || (words.size() == 2 && equalsIgnoreCase(words.back(), "defined")))
      return addMacros(false);
    if (before.ends_with('@') || before.ends_with("@=")) return;
    if (holdsTransform(withoutPrefix(block))) return inTransform(before);
    if (!block.empty()) return inValue(withoutPrefix(block), before);
    if (!words.empty() && equalsIgnoreCase(words.front(), "use")) return afterUse(trimLeft(before).substr(3));
    if (sign != std::string_view::npos) {
      if (!equalsIgnoreCase(textBefore(words.front(), ":"), "include"))
        inValue(withoutPrefix(trim(before.substr(0, sign))), before.substr(sign + 1));
    } else if (words.empty()) {
      addKeywords("use include if elif else endif");
      addMacros(true);
    } else if (words.size() == 1 && before.ends_with('.')) {
      addMacros(true);
    } else if (words.size() == 1 && facts::isListedIn("if elif", words.front())) {
      addKeywords("defined version");
    }
  }

  void inSubmitFile(std::string_view before) {
    const std::size_t sign = before.find('=');
    const std::string_view command = trim(before.substr(0, sign));
    if (command.starts_with('#')) return inComment(before);
    if (before.ends_with("$$(")) return addAttributes({facts::Carrier::Slot});
    if (opensMacro(before)) return addSubmitMacros();
    if (command.empty()) {
      addKeywords("queue include if elif else endif");
      for (const std::string& name : schedd::submitCommandNames(version_))
        add(name, CompletionIcon::Property, "submit command");
    } else if (sign != std::string_view::npos &&
               (command.starts_with('+') || schedd::takesExpression(command))) {
      inExpression(before.substr(sign + 1), {facts::Carrier::Job, facts::Carrier::Slot});
    }
  }

  Json finish(const Json& range) const {
    Json items = Json::array();
    for (const auto& [label, item] : items_) {
      const bool isSnippet = hasText(label, "<");
      items.push(
          Json::object({{"label", label},
                        {"kind", static_cast<int>(item.icon)},
                        {"detail", item.detail},
                        {"sortText", cat(startsWithIgnoreCase(label, typed_) ? 0 : 1, item.isSites ? 0 : 1,
                                         toLower(label))},
                        {"insertTextFormat", isSnippet ? 2 : 1},
                        {"textEdit", Json::object({{"range", range}, {"newText", snippetOf(label)}})}}));
    }
    // A number that is typed next changes the names that patterns give.
    return Json::object({{"isIncomplete", hasNumbered_}, {"items", std::move(items)}});
  }

 private:
  struct Offered {
    CompletionIcon icon;
    std::string detail;
    bool isSites;
  };

  // "JOB_TRANSFORM_${1:name}"
  static std::string snippetOf(std::string_view label) {
    std::string text;
    int count = 0;
    for (const char c : label)
      text += c == '<' ? cat("${", ++count, ':') : std::string(1, c == '>' ? '}' : c);
    return text;
  }

  // Editors narrow the list further, each in its own way. None wants a name that lacks these letters, or has
  // the first only in the middle of a word.
  bool fits(std::string_view label) const {
    std::size_t matched = 0;
    for (std::size_t at = 0; at < label.size() && matched < typed_.size(); ++at) {
      const bool startsWord = at == 0 || !isLetter(label[at - 1]) ||
                              (label[at] == toUpper(label[at]) && label[at - 1] == toLower(label[at - 1]));
      if (toLower(label[at]) == toLower(typed_[matched]) && (matched > 0 || startsWord)) ++matched;
    }
    return matched == typed_.size();
  }

  void add(std::string_view label, CompletionIcon icon, std::string detail, bool isSites = false) {
    if (!label.empty() && fits(label))
      items_.try_emplace(std::string(label), Offered{icon, std::move(detail), isSites});
  }

  void addKeywords(std::string_view words) {
    for (const std::string_view word : splitAny(words)) add(word, CompletionIcon::Keyword, "keyword");
  }

  // The site's assignments, but for the one that is being typed.
  NameSet siteNames() const {
    NameSet names;
    for (const pool::Host* host : known_.in.hosts.empty() ? known_.poolHosts() : known_.in.hosts) {
      for (const config::Statement& statement : host->config().statements()) {
        if (statement.kind == config::StatementKind::Assignment && !statement.nameUnknown &&
            !known_.touches(statement.nameSpan))
          names.emplace(withoutPrefix(statement.name));
      }
    }
    return names;
  }

  void addPattern(const facts::KnobFacts& knob) {
    const auto filled = [](std::string name, std::string_view placeholder, std::string_view word) {
      const std::size_t at = name.find(placeholder);
      return at == std::string::npos ? name : name.replace(at, placeholder.size(), word);
    };
    const std::string_view digits =
        typed_.substr(std::min(typed_.find_first_of("0123456789"), typed_.size()));
    const std::string_view number =
        digits.empty() ? "1" : digits.substr(0, digits.find_first_not_of("0123456789"));
    const std::string numbered = filled(std::string(knob.name), "<n>", number);
    for (const std::string_view daemon :
         splitAny("MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD STARTER SHADOW")) {
      const std::string name = filled(numbered, "<subsys>", daemon);
      const bool isOpen = hasText(name, "<");
      if (name.starts_with('<') || (isOpen && !known_.revision.settings().takesSnippets)) return;
      if (fits(name)) {
        hasNumbered_ |= numbered != knob.name;
        add(name, CompletionIcon::Property, summariseKnob(knob));
      }
      if (name == numbered) return;
    }
  }

  // A pattern can be assigned to, but has no value to expand.
  void addMacros(bool isToAssign) {
    for (const std::string& name : siteNames()) {
      const std::optional<facts::KnobFacts> knob =
          fits(name) ? facts::findKnob(name, version_) : std::nullopt;
      if (knob && knob->isRead() && !knob->loose) {
        add(knob->isPattern() ? name : knob->name, CompletionIcon::Property, summariseKnob(*knob), true);
      } else if (!knob || knob->loose || !isToAssign) {
        add(name, CompletionIcon::Variable, "macro of the site", true);
      }
    }
    for (const facts::KnobFacts& knob : facts::allKnobs(version_)) {
      if (knob.status != facts::KnobStatus::Current) continue;
      if (!knob.isPattern()) {
        if (fits(knob.name)) add(knob.name, CompletionIcon::Property, summariseKnob(knob));
      } else if (isToAssign) {
        addPattern(knob);
      }
    }
    if (isToAssign) return;
    for (const facts::Default& builtIn : facts::allDefaults(version_)) {
      if (!builtIn.value.empty()) add(builtIn.name, CompletionIcon::Variable, "built-in macro");
    }
    for (const std::string_view name : config::detectedNames())
      add(name, CompletionIcon::Variable, "detected on the machine");
  }

  void addSubmitMacros() {
    for (const std::string_view name : splitAny("Cluster ClusterId Process ProcId Item ItemIndex Row Step"))
      add(name, CompletionIcon::Variable, "set by condor_submit");
    if (!known_.in.isSubmitFile) return;
    for (const Occurrence& one : occurrencesInSubmitFile(*known_.in.file, known_.in.checked->pool)) {
      if (one.isDefinition && one.kind != SymbolKind::Attribute)
        add(one.name, CompletionIcon::Variable, "macro of this file", true);
    }
  }

  void addAttributes(const AdsInReach& ads) {
    for (const facts::Attribute& attribute : facts::allAttributes(version_)) {
      const bool isInReach = ads.my ? attribute.isOn(*ads.my) || (ads.target && attribute.isOn(*ads.target))
                                    : !attribute.sides.empty();
      if (isInReach && !attribute.isPattern() && fits(attribute.name))
        add(attribute.name, CompletionIcon::Field, summariseAttribute(attribute));
    }
    const auto addOwn = [this](const std::vector<Occurrence>& all) {
      for (const Occurrence& one : all) {
        const bool isPublished = one.kind == SymbolKind::Macro && !one.isDefinition &&
                                 one.statement != nullptr &&
                                 rules::publishesMacros(one.statement->name, version_) &&
                                 !equalsIgnoreCase(one.name, one.statement->name);
        if ((one.kind == SymbolKind::Attribute || isPublished) && !known_.touches(one.span) &&
            fits(one.name) && !items_.contains(one.name) && !facts::findAttribute(one.name, version_))
          add(one.name, CompletionIcon::Field, "attribute of the site", true);
      }
    };
    constexpr std::size_t kMostHostsSearched = 50;
    const std::vector<const pool::Host*> hosts = known_.poolHosts();
    for (std::size_t i = 0; i < std::min(hosts.size(), kMostHostsSearched); ++i)
      addOwn(occurrencesOn(*hosts[i]));
    if (known_.in.isSubmitFile) addOwn(occurrencesInSubmitFile(*known_.in.file, known_.in.checked->pool));
  }

  void inExpression(std::string_view before, const AdsInReach& ads) {
    if (endsInString(before) || (!typed_.empty() && isDigit(typed_.front()))) return;
    if (endsWithIgnoreCase(before, "MY.")) return addAttributes({ads.my});
    if (endsWithIgnoreCase(before, "TARGET.")) return addAttributes({ads.target});
    if (before.ends_with('.') || before.ends_with('$')) return;
    addKeywords("True False UNDEFINED MY TARGET");
    for (const classad::Function& function : classad::allFunctions()) {
      if (function.releases.include(version_))
        add(function.name, CompletionIcon::Function, summariseFunction(function));
    }
    addAttributes(ads);
  }

  void inTransform(std::string_view before) {
    const std::vector<std::string_view> words = splitAny(before, " \t");
    if (words.empty()) {
      for (const std::string& word : schedd::transformKeywords())
        add(word, CompletionIcon::Keyword, "keyword");
    } else if (words.size() == 1 &&
               facts::isListedIn("SET DEFAULT EVALSET COPY RENAME DELETE", words.front())) {
      addAttributes({facts::Carrier::Job});
    } else {
      inExpression(before, {facts::Carrier::Job});
    }
  }

  void inValue(std::string_view name, std::string_view before) {
    const std::optional<facts::KnobFacts> knob = facts::findKnob(name, version_);
    if (const std::optional<ListedKnobs> listed = knobsListedBy(name, version_)) {
      for (const std::string& own : siteNames()) {
        const std::size_t around = listed->before.size() + listed->after.size();
        const bool isOfKind = around > 0 ? matchesWildcard(own, cat(listed->before, "*", listed->after))
                                         : !facts::findKnob(own, version_);
        if (isOfKind && !knobsListedBy(own, version_))
          add(own.substr(listed->before.size(), own.size() - around), CompletionIcon::Value, own, true);
      }
    } else if (equalsIgnoreCase(name, "DAEMON_LIST")) {
      for (const facts::Subsystem& subsystem : facts::allSubsystems(version_)) {
        if (subsystem.isDaemon) add(subsystem.name, CompletionIcon::Value, "daemon");
      }
    } else if (const std::optional<AdsInReach> ads = adsOfKnob(name)) {
      inExpression(before, *ads);
    } else if (knob && knob->type == facts::KnobType::Boolean) {
      addKeywords("True False");
    } else if (!knob || knob->loose || knob->type == facts::KnobType::Expression || holdsTransform(name)) {
      inExpression(before, {});
    }
  }

  void afterUse(std::string_view before) {
    const std::size_t colon = before.find(':');
    if (std::ranges::count(before, '(') > std::ranges::count(before, ')')) return;
    for (const facts::Template& each : facts::allTemplates(version_)) {
      if (colon == std::string_view::npos) {
        if (trim(before).empty()) add(each.category, CompletionIcon::Module, "category of templates");
      } else if (equalsIgnoreCase(each.category, trim(before.substr(0, colon)))) {
        add(each.name, CompletionIcon::Module, cat("use ", each.category, " : ", each.name));
      }
    }
  }

  void inComment(std::string_view before) {
    if (!matchesWildcard(before, "*condor-policy:*ignore* *") || hasText(before, "--")) return;
    for (const lint::Rule* rule : rules::allRules()) {
      add(rule->name, CompletionIcon::Value, std::string(rule->summary));
      add(rule->group->name, CompletionIcon::Module, std::string(rule->group->title));
    }
  }

  const Cursor& known_;
  CondorVersion version_;
  std::string_view typed_;
  std::map<std::string, Offered, LessIgnoreCase> items_;
  bool hasNumbered_ = false;
};

// In a file of another kind: the column from which the cursor's line is configuration, if it is. A line that
// is still empty belongs to the block beside it.
std::optional<std::size_t> columnOfEmbedded(const Cursor& known, std::string_view line, std::size_t number) {
  std::optional<std::size_t> column;
  for (const pool::Host* host : known.in.hosts) {
    for (const config::Statement& statement : host->config().statements()) {
      if (statement.span.file != known.in.file) continue;
      const Position begin = statement.span.position();
      const std::size_t last = known.in.file->position(statement.span.end).line;
      if (begin.line == number && begin.column <= line.size() + 1) return begin.column - 1;
      const bool isBeside = (last + 1 == number || begin.line == number + 1) && trim(line).empty() &&
                            line.size() + 1 == begin.column;
      if ((begin.line < number && number <= last) || isBeside) column = 0;
    }
  }
  return column;
}

}  // namespace

Json complete(const Cursor& cursor, const Json& params) {
  const OpenDocument& document = cursor.document;
  const std::string_view text = document.text;
  const CodeUnit unit = cursor.revision.settings().unit;
  const std::size_t offset = offsetOf(params["position"], text, unit);
  const bool isComment = trimLeft(lineBefore(text, offset)).starts_with('#');
  std::size_t begin = offset;
  while (begin > 0 && (isWordCharacter(text[begin - 1]) || (isComment && text[begin - 1] == '-'))) --begin;

  CompletionList list(cursor, text.substr(begin, offset - begin));
  const std::string_view line = lineBefore(text, begin);
  const std::string before = isComment ? std::string(line) : statementBefore(text, begin);
  const auto holdsCursor = [at = text.data() + offset](std::string_view tag) {
    return tag.data() < at && at < tag.data() + tag.size();
  };
  const std::size_t number = std::count(text.begin(), text.begin() + begin, '\n');
  const bool isAllConfig =
      document.isTypedAsOurs() || (!repository::isProgramOrText(fileName(document.path)) &&
                                   document.survey.kind == repository::FileKind::Config);
  if (document.isMeantAsSubmitFile()) {
    list.inSubmitFile(before);
  } else if (std::ranges::none_of(repository::findTags(text), holdsCursor)) {
    const std::optional<std::size_t> column = isAllConfig ? 0 : columnOfEmbedded(cursor, line, number + 1);
    if (column) list.inConfig(*column > 0 ? line.substr(*column) : before, openBlockAt(text, begin));
  }

  const std::size_t lineBegin = text.substr(0, begin).rfind('\n') + 1;
  const auto at = [&](std::size_t end) {
    return Json::object(
        {{"line", number}, {"character", countUnits(text.substr(lineBegin, end - lineBegin), unit)}});
  };
  return list.finish(Json::object({{"start", at(begin)}, {"end", at(offset)}}));
}

}  // namespace condor_policy::editor
