#include "engine/facts/defaults.h"
#include "rules/knobs/live_values.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

constexpr std::string_view kAddTemplate = "define it, or add 'use FEATURE : ";

// The administrator wrote the name: in a value, or as a template's argument.
bool isNamedByAdministrator(const config::Reference& reference) {
  if (reference.statement == nullptr || !reference.span) return false;
  if (isByAdministrator(reference.statement)) return true;
  return std::ranges::any_of(reference.statement->written().templates, [&](const config::TemplateUse& use) {
    return hasItem(splitAny(use.arguments.str()), reference.name);
  });
}

// Whether the value fails to parse for want of a term where this macro stands.
bool gapBreaks(const LiveValue& value, const config::Reference& gap, CondorVersion version) {
  if (!value.failsToParse() || gap.insideFunction) return false;
  const config::Expansion& expansion = value.knob->expansion();
  const auto parsesWithTermsIn = [&](bool thisGapToo) {
    std::vector<classad::Range> holes = expansion.text.holes();
    for (const config::Reference* other : expansion.undefinedMacros()) {
      if (other->range.begin == other->range.end && (thisGapToo || other != &gap))
        holes.push_back(other->range);
    }
    std::ranges::sort(holes, {}, [](const classad::Range& hole) { return std::pair(hole.begin, hole.end); });
    holes.erase(std::unique(holes.begin(), holes.end()), holes.end());
    return static_cast<bool>(classad::parse(expansion.text.str(), {.version = version, .holes = holes}));
  };
  return parsesWithTermsIn(true) && !parsesWithTermsIn(false);
}

// The smallest feature template that would define the name, if that is a mere macro and no knob.
std::optional<facts::Template> findTemplateDefining(std::string_view name, CondorVersion version) {
  const std::optional<facts::KnobFacts> knob = facts::findKnob(name, version);
  if (knob && (knob->type != facts::KnobType::Unknown || !knob->readers.empty())) return std::nullopt;
  std::optional<facts::Template> found;
  for (const facts::Template& candidate : facts::allTemplates(version)) {
    if (candidate.category != "FEATURE" || (found && found->body.size() < candidate.body.size())) continue;
    for (const std::string_view line : splitAny(candidate.body, "\n")) {
      if (equalsIgnoreCase(trim(textBefore(line, "=")), name)) found = candidate;
    }
  }
  return found;
}

lint::Fix adviseOnUndefined(const config::Reference& gap, const pool::Host& host) {
  if (gap.kind == config::ReferenceKind::Self)
    return lint::Fix::advice(cat("give it a default for the first time, as in $(", gap.name, ":False)"));
  std::optional<std::string> meant = closestName(gap.name, host.config().assignedNames());
  if (const auto feature = findTemplateDefining(gap.name, host.version()))
    return lint::Fix::advice(cat(kAddTemplate, feature->name, "', which does"));
  if (!meant) {
    const std::optional<facts::Suggestion> knob = facts::nearestKnob(gap.name, host.version());
    if (knob && host.config().lookup(knob->name).defined()) meant = knob->name;
  }
  if (!meant || equalsIgnoreCase(*meant, gap.name))
    return lint::Fix::advice(cat("define it, or give a default as in $(", gap.name, ":value)"));
  const std::string corrected = cat("$(", *meant, ")");
  if (gap.span.text() != cat("$(", gap.name, ")")) return lint::Fix::advice(cat("write ", *meant));
  return lint::Fix::replace(gap.span, corrected);
}

// One letter away from a macro that is defined, and not merely by a number: no other file will define that.
bool isSlipOfPen(const config::Reference& gap, const pool::Host& host) {
  constexpr std::size_t kShortestName = 4;
  if (gap.kind != config::ReferenceKind::Macro || gap.name.size() < kShortestName) return false;
  const auto isNear = [&gap](std::string_view name) {
    const auto [ours, theirs] = std::mismatch(gap.name.begin(), gap.name.end(), name.begin(), name.end(),
                                              [](char a, char b) { return toLower(a) == toLower(b); });
    const bool isVariant =
        ours == gap.name.end() || theirs == name.end() || isDigit(*ours) || isDigit(*theirs);
    // Another letter in the same place makes another name, as in GROUP_A and GROUP_B.
    const bool isReplaced = !isVariant && name.size() == gap.name.size() &&
                            equalsIgnoreCase({ours + 1, gap.name.end()}, {theirs + 1, name.end()});
    return !isVariant && !isReplaced && editDistance(gap.name, name, 1) == 1;
  };
  const std::optional<facts::Suggestion> knob = facts::nearestKnob(gap.name, host.version());
  return std::ranges::any_of(host.config().assignedNames(), isNear) ||
         (knob && isNear(knob->name) && host.config().lookup(knob->name).defined());
}

std::string consequenceOfGap(const LiveValue& value, bool breaks) {
  const std::string& name = value.knob->name();
  if (breaks) {
    const bool stops = value.stopsItsReader() && value.isReadHere;
    return cat(stops ? value.reader() + " will exit: " : "", name, " does not parse");
  }
  if (value.knob->isSet()) return name + " lacks a part";
  return name + (equalsIgnoreCase(name, "START") ? " is empty, and so admits every job" : " is empty");
}

std::optional<lint::Finding> judgeGap(const LiveValue& value, const config::Reference& gap,
                                      const pool::Host& host, const NameUse& use) {
  const bool isSelf = gap.kind == config::ReferenceKind::Self;
  if (!isNamedByAdministrator(gap)) return std::nullopt;
  const config::UnreadFile* const unread = gap.setting.unread;
  const bool isSlip = isSlipOfPen(gap, host);
  const bool breaks = unread == nullptr && gapBreaks(value, gap, host.version());
  // A list may start from nothing, a macro that is tested for is optional, and so is a knob left unset.
  const std::optional<facts::KnobFacts> known = use.findKnob(gap.name, host.version());
  const std::string_view text = value.knob->expansion().text.str();
  const bool isWholePolicy =
      value.hasType(facts::KnobType::Expression) && trim(gap.range.of(text)) == trim(text);
  const bool isUnsetKnob =
      known && known->isRead() && !known->loose && !isWholePolicy && !(isSlip && known->isPattern());
  if (!breaks && (isSelf || use.isTestedForBeingDefined(gap.name) || isUnsetKnob)) return std::nullopt;

  lint::Finding finding{.primary = gap.span, .fix = adviseOnUndefined(gap, host)};
  if (unread != nullptr) {
    if (unread->reason == config::UnreadReason::SiteTemplate ||
        (unread->reason == config::UnreadReason::UnknownName && !isSlip)) {
      return std::nullopt;
    }
    finding.message = cat("$(", gap.name, ") is not defined in the files that were read");
    finding.related.push_back(
        {unread->span, cat(unread->name, " may define it, and was not read: ", unread->why)});
    finding.severity = isSlip && value.isReadHere ? Severity::Warning : Severity::Note;
    return finding;
  }
  finding.message = cat(consequenceOfGap(value, breaks), ", because $(", gap.name, ") ",
                        isSelf ? "has no earlier value" : "is not defined");
  finding.severity = breaks ? Severity::Error : Severity::Warning;
  if (!value.isReadHere) finding.severity = Severity::Note;
  if (known && known->status == facts::KnobStatus::AddOn) {
    finding.message = cat("$(", gap.name, ") is not defined here; ", known->addOn, " may supply it");
    finding.severity = Severity::Note;
    return finding;
  }
  if (value.knob->isSet())
    finding.evidence.push_back(cat(value.knob->name(), " becomes ", quoteValue(value.knob->text())));
  for (const CondorVersion older : {CondorVersion{10, 0, 0}, CondorVersion{8, 4, 0}}) {
    if (older >= host.version() || !facts::findDefault(gap.name, older)) continue;
    finding.evidence.push_back(
        cat("HTCondor ", older.text(), " had it built in; ", host.version().text(), " does not"));
    break;
  }
  return finding;
}

struct MalformedUse {
  classad::Range range;
  std::string_view name;
};

// `${X}`, `$( X )` or `$X` at a dollar sign that expansion has left.
std::optional<MalformedUse> readMalformedUse(std::string_view text, std::size_t dollar) {
  const std::string_view rest = text.substr(dollar + 1);
  if (rest.empty() || (dollar > 0 && text[dollar - 1] == '$')) return std::nullopt;
  if (rest.front() == '{' || rest.front() == '(') {
    constexpr std::size_t kLongestUse = 200;
    const std::size_t close = rest.substr(0, kLongestUse).find(rest.front() == '{' ? '}' : ')');
    if (close == std::string_view::npos) return std::nullopt;
    return MalformedUse{{dollar, dollar + close + 2}, trim(rest.substr(1, close - 1))};
  }
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, isWordCharacter));
  return MalformedUse{{dollar, dollar + 1 + name.size()}, name};
}

// Each of those in the value that names a macro.
std::vector<lint::Finding> findMalformedUses(const LiveValue& value, const pool::Host& host) {
  const config::Expansion& expansion = value.knob->expansion();
  const std::string_view text = expansion.text.str();
  std::vector<lint::Finding> findings;
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const std::optional<MalformedUse> use = readMalformedUse(text, at);
    if (!use || use->name.empty() || !isByAdministrator(expansion.statementAt(at))) continue;
    const std::string_view written = use->range.of(text);
    const config::Setting setting = host.config().lookup(use->name);
    // A bare $NAME is often for a shell, so only the site's own macro counts.
    const bool isBare = written.size() == use->name.size() + 1;
    const Span span = expansion.spanOf(use->range);
    if (!(isBare ? isByAdministrator(setting.statement) : setting.defined()) || span.text() != written)
      continue;
    const std::string corrected = cat("$(", use->name, ")");
    findings.push_back(
        {.message = cat(value.failsToParse() ? value.knob->name() + " does not parse, because " : "", written,
                        " is not expanded: it stays in the value as typed"),
         .primary = span,
         .fix = lint::Fix::replace(span, corrected),
         .severity = value.failsToParse() ? Severity::Error : Severity::Warning});
  }
  return findings;
}

// The macros that one missing template would define are one cause. An error on a line of its own is kept, to
// stand in for the parse failure there.
void addByCause(lint::RuleContext& context, std::vector<lint::Finding> findings) {
  std::map<std::pair<std::string, std::size_t>, std::vector<lint::Finding>> byTemplate;
  for (lint::Finding& finding : findings) {
    if (finding.fix->description.starts_with(kAddTemplate)) {
      const std::size_t line = finding.severity == Severity::Error ? finding.primary.position().line : 0;
      byTemplate[{cat(finding.primary.file->name(), finding.fix->description), line}].push_back(
          std::move(finding));
    } else {
      context.add(std::move(finding));
    }
  }
  for (auto& [cause, alike] : byTemplate) {
    std::ranges::sort(alike, {}, [](const lint::Finding& finding) { return finding.primary.begin; });
    std::vector<std::string> others;
    for (std::size_t i = 1; i < alike.size(); ++i) others.emplace_back(alike[i].primary.text());
    if (!others.empty())
      alike.front().related.push_back({alike[1].primary, "likewise " + listInWords(others, "and", 8)});
    context.add(std::move(alike.front()));
  }
}

void checkUndefinedMacro(lint::RuleContext& context, const pool::Host& host) {
  const auto& use = context.shared<NameUse>();
  // One for each name on each line, however many knobs the line feeds: the gravest.
  std::map<std::tuple<const SourceFile*, std::size_t, std::string>, lint::Finding> findings;
  const auto keep = [&findings](lint::Finding finding) {
    const Span& span = finding.primary;
    const auto [kept, isNew] =
        findings.try_emplace({span.file, span.position().line, toLower(span.text())}, finding);
    if (!isNew && finding.severity > kept->second.severity) kept->second = std::move(finding);
  };
  for (const LiveValue& value : context.shared<LiveValues>(host).all) {
    for (const config::Reference* gap : value.knob->expansion().undefinedMacros()) {
      // A shared file may use a macro that only the hosts which act on the knob define.
      const auto definesIt = [gap](const pool::Host* other) {
        return other->config().lookup(gap->name).defined();
      };
      if (!value.isReadHere && std::ranges::any_of(context.pool().hosts(), definesIt)) continue;
      if (std::optional<lint::Finding> finding = judgeGap(value, *gap, host, use)) keep(*std::move(finding));
    }
    for (lint::Finding& finding : findMalformedUses(value, host)) keep(std::move(finding));
  }
  addByCause(context, mapEach(findings, [](const auto& placed) { return placed.second; }));
}

}  // namespace

extern const lint::Rule kUndefinedMacro{
    .name = "undefined-macro",
    .group = &lint::kSyntax,
    .summary = "A `$(NAME)` that nothing defines, or one written in a form that is not expanded.",
    .why = R"(An unknown name becomes empty text, and `${NAME}`, `$( NAME )` and `$NAME` stay as typed. A
START left empty admits every job. If the gap breaks an expression the finding is an error; if a file that
was not read, or an add-on, may define the name, a note.

CPUIdle, KeyboardBusy, ActivationTimer and their like are not built in from 23.0; `use FEATURE :
POLICY_EXPR_FRAGMENTS` brings them back.)",
    .exceptions = R"(It is silent for `$(NAME:default)` and `$$(NAME)`, and in values that HTCondor does
not read. Unless an expression breaks, it is also silent for a list that extends itself, a name that an
`if defined` tests, and a real knob that is merely unset.)",
    .bad = R"(SmallEnough = RequestCpus <= 8
START = $(SmallEnuogh)
)",
    .good = R"(SmallEnough = RequestCpus <= 8
START = $(SmallEnough)
)",
    .upstream = "condor_utils/config.cpp, `expand_macro`",
    .supersedes = "expression-syntax unquoted-string invalid-value",
    .checkHost = checkUndefinedMacro,
};

}  // namespace condor_policy::rules
