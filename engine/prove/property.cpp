#include "engine/prove/property.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::prove {
namespace {

struct Grammar {
  std::string_view name;
  std::string_view options;
  bool needsJob;
};

// By PropertyKind.
constexpr std::array<Grammar, 4> kGrammars = {{{"never-evicted", "--job --by --within --on", false},
                                               {"idle-first", "--job", false},
                                               {"never-starts", "--job --on", true},
                                               {"can-start", "--job --on", true}}};

constexpr std::array<std::pair<std::string_view, double>, 5> kTimeUnits = {{{"s sec secs second seconds", 1},
                                                                            {"m min mins minute minutes", 60},
                                                                            {"h hr hrs hour hours", 3600},
                                                                            {"d day days", 86400},
                                                                            {"w week weeks", 7 * 86400}}};

std::string_view takeWhile(std::string_view& text, bool (*test)(char)) {
  const std::string_view taken =
      text.substr(0, std::find_if_not(text.begin(), text.end(), test) - text.begin());
  text = trimLeft(text.substr(taken.size()));
  return taken;
}

Result<Selector> parseSelector(const std::string& option, const std::string& text, Sources& sources,
                               CondorVersion version) {
  const SourceFile* source = sources.add(cat('<', option, '>'), text, Origin::CommandLine);
  const Span whole = source->spanOf(source->text());
  const auto parsed = classad::parse(source->text(), {.version = version});
  if (!parsed) return parsed.error().toDiagnostic(whole);
  if (const auto ignored = classad::ignoredText(source->text(), *parsed)) {
    return Diagnostic{"this text follows a complete 'a ? b : c'",
                      source->spanOf(ignored->of(source->text()))};
  }
  for (const classad::Expr& reference : classad::references(*parsed)) {
    if (reference.isAttribute("Requirements") || reference.isAttribute("Rank")) {
      return Diagnostic{cat(option, " cannot test a job's ", reference.name(), ", which depends on the slot"),
                        source->spanOf(reference.range().of(source->text()))};
    }
  }
  // A condition copied from START names the job as TARGET.
  const classad::Expr own = classad::rewrite(*parsed, [](const classad::Expr& node) {
    const bool isTarget = node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::Target;
    return isTarget ? classad::Expr::attribute(node.name(), classad::Scope::My, node.range())
                    : classad::Expr();
  });
  return Selector{own, whole};
}

std::string jobsInWords(const Selector& selector) {
  return selector ? cat("job with ", trim(selector.text.text())) : "job";
}

}  // namespace

std::string_view propertyName(PropertyKind kind) { return kGrammars[static_cast<std::size_t>(kind)].name; }

bool Selector::reads(std::string_view attribute) const {
  return std::ranges::any_of(classad::referencedNames(expr),
                             [attribute](const auto& name) { return equalsIgnoreCase(name, attribute); });
}

std::string Property::inWords() const {
  const std::string place = on.empty() ? "" : cat(" on ", on);
  switch (kind) {
    case PropertyKind::NeverEvicted:
      return cat("no ", jobsInWords(job), " is evicted", place, by ? cat(" by a ", jobsInWords(by)) : "",
                 within ? cat(" within ", formatDuration(*within), " of its start") : "");
    case PropertyKind::IdleFirst:
      return cat("no ", jobsInWords(job), " is given a busy slot while it is offered an idle one that fits");
    case PropertyKind::NeverStarts: return cat("no ", jobsInWords(job), " starts", place);
    case PropertyKind::CanStart: break;
  }
  return cat("every ", jobsInWords(job), " can start", place);
}

std::optional<std::int64_t> parseDuration(std::string_view text) {
  text = trim(text);
  if (const auto plain = parseInteger(text)) return plain;
  double seconds = 0;
  do {
    const auto amount = parseReal(takeWhile(text, [](char c) { return isDigit(c) || c == '.'; }));
    const std::string unit = toLower(takeWhile(text, isLetter));
    const auto* known =
        firstThat(kTimeUnits, [&unit](const auto& each) { return isWordOf(unit, each.first); });
    if (!amount || known == nullptr) return std::nullopt;
    seconds += *amount * known->second;
  } while (!text.empty());
  return seconds < 0x1p62 ? std::optional(std::llround(seconds)) : std::nullopt;
}

Result<Property> parseProperty(const std::vector<std::string>& words, Sources& sources,
                               CondorVersion version) {
  const auto names = mapEach(kGrammars, [](const Grammar& grammar) { return std::string(grammar.name); });
  const std::string name = words.empty() ? "" : words.front();
  const auto index = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  if (index == names.size()) {
    return Diagnostic{.message = cat("unknown property '", name, "'", didYouMean(name, names)),
                      .notes = {{{}, cat("the properties are ", listInWords(names))}}};
  }

  Property property{static_cast<PropertyKind>(index)};
  for (std::size_t at = 1; at + 1 < words.size(); at += 2) {
    const std::string& option = words[at];
    const std::string& value = words[at + 1];
    if (!isWordOf(option, kGrammars[index].options)) return Diagnostic{cat(name, " does not take ", option)};
    if (option == "--on") {
      property.on = value;
    } else if (option == "--within") {
      property.within = parseDuration(value);
      if (property.within.value_or(0) <= 0) {
        return Diagnostic{cat("--within takes a length of time such as 30m, 12h or 4d, not '", value, "'")};
      }
    } else {
      Result<Selector> selector = parseSelector(option, value, sources, version);
      if (!selector) return selector.error();
      (option == "--job" ? property.job : property.by) = *std::move(selector);
    }
  }
  if (kGrammars[index].needsJob && !property.job) {
    return Diagnostic{cat(name, " needs --job, to say which jobs it is about; --job true means all")};
  }
  return property;
}

}  // namespace condor_policy::prove
