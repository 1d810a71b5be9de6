#include <cmath>

#include "rules/knobs/live_values.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

struct BadValue {
  // A clause that follows the knob's name.
  std::string cause;
  std::optional<lint::Fix> fix = {};
};

Span spanOfValue(const pool::Knob& knob) {
  const std::string_view text = knob.expansion().text.str();
  return knob.spanOf(lint::rangeOf(trim(text), text));
}

// An edit is possible only where the value stands in one piece.
lint::Fix rewriteValue(const LiveValue& value, const std::string& text, lint::Safety safety) {
  const Span span = spanOfValue(*value.knob);
  if (span.text() != value.knob->text()) return lint::Fix::advice(cat("make it ", text));
  return lint::Fix::replace(span, text, safety, cat("write ", text));
}

// What a word such as Yes or "off" is meant to say.
std::optional<bool> intendedTruth(std::string_view text) {
  const std::vector<std::string_view> words = splitAny(text, "\"'; ");
  if (words.size() != 1) return std::nullopt;
  if (matchesAnyWildcard(words.front(), {"true", "t", "yes", "y", "on", "enable", "enabled"})) return true;
  if (matchesAnyWildcard(words.front(), {"false", "f", "no", "n", "off", "disable", "disabled"}))
    return false;
  return std::nullopt;
}

std::optional<BadValue> checkBoolean(const LiveValue& value) {
  if (value.knob->boolean()) return std::nullopt;
  const std::string& text = value.knob->text();
  const std::optional<bool> meant = intendedTruth(text);
  // A lenient reader takes what it does not know for false.
  if (value.facts->lenient && meant == false) return std::nullopt;
  BadValue bad{cat("must be True or False, not ", quoteValue(text))};
  if (meant) {
    const bool couldNotRun = value.isNumberOrBoolean() && value.stopsItsReader();
    bad.fix = rewriteValue(value, *meant ? "True" : "False",
                           couldNotRun ? lint::Safety::Safe : lint::Safety::ChangesBehaviour);
  }
  return bad;
}

// To a policy, Yes is the name of an attribute that no ad has.
bool isPolicyOfOneTruthWord(const LiveValue& value) {
  return value.hasType(facts::KnobType::Expression) &&
         matchesAnyWildcard(value.knob->text(), {"yes", "no", "on", "off"});
}

BadValue notANumber(const LiveValue& value) {
  const std::string& text = value.knob->text();
  BadValue bad{cat("must be a number, not ", quoteValue(text))};
  const std::vector<std::string_view> words = splitAny(text, "\"'; ");
  if (words.size() == 1 && parseReal(words.front())) {
    bad.fix = rewriteValue(value, std::string(words.front()),
                           value.stopsItsReader() ? lint::Safety::Safe : lint::Safety::ChangesBehaviour);
  } else if (isDigit(text.front()) && (isLetter(text.back()) || text.back() == '%')) {
    bad.fix =
        lint::Fix::advice("write a bare number in the knob's own unit; arithmetic such as 64 * 1024 works");
  }
  return bad;
}

std::optional<BadValue> checkNumber(const LiveValue& value) {
  const pool::Knob& knob = *value.knob;
  std::optional<double> number = knob.number();
  if (!number) return notANumber(value);
  if (value.hasType(facts::KnobType::Integer)) number = std::trunc(*number);
  const auto& [least, most] = std::tie(value.facts->minimum, value.facts->maximum);
  const bool isLow = least && *number < *least;
  if (knob.expansion().restsOnHardware() || (!isLow && !(most && *number > *most))) return std::nullopt;
  BadValue bad{cat("must be at ", isLow ? "least " : "most ", isLow ? *least : *most, ", not ", *number)};
  if (!isLow && *most == 1) bad.fix = lint::Fix::advice("write a fraction, such as 0.4 for 40%");
  return bad;
}

bool isSecurityLevel(const LiveValue& value) {
  return value.facts &&
         matchesAnyWildcard(value.facts->name, {"SEC_*_AUTHENTICATION", "SEC_*_ENCRYPTION", "SEC_*_INTEGRITY",
                                                "SEC_*_NEGOTIATION"}) &&
         !value.isNumberOrBoolean();
}

std::optional<BadValue> findBadValue(const LiveValue& value) {
  const pool::Knob& knob = *value.knob;
  if (!knob.isSet() || !knob.isKnown()) return std::nullopt;
  if (value.hasType(facts::KnobType::Boolean) || isPolicyOfOneTruthWord(value)) return checkBoolean(value);
  if (value.isNumberOrBoolean()) return checkNumber(value);
  // HTCondor looks at the first letter alone.
  if (isSecurityLevel(value) && !hasItem(std::string_view("RPONYTF"), toUpper(knob.text().front())))
    return BadValue{cat("must be REQUIRED, PREFERRED, OPTIONAL or NEVER, not ", quoteValue(knob.text()))};
  return std::nullopt;
}

std::string consequenceOfBadValue(const LiveValue& value) {
  if (isPolicyOfOneTruthWord(value)) return "the policy is always UNDEFINED";
  if (!value.facts || !value.facts->lenient)
    return value.reader() + (value.isReadHere ? " will exit" : " would exit");
  return value.facts->name == "SLOT_TYPE_<n>_PARTITIONABLE" ? "the slots will be static"
                                                            : "the value is not used as written";
}

void checkValue(lint::RuleContext& context, const LiveValue& value) {
  const pool::Knob& knob = *value.knob;
  const Severity severity = !value.isReadHere                     ? Severity::Note
                            : value.facts && value.facts->lenient ? Severity::Warning
                                                                  : Severity::Error;
  for (const config::ExpansionFailure& failure : knob.expansion().failures) {
    if (failure.kind != config::FailureKind::Function) continue;
    context.add({.message = cat("HTCondor stops when it expands this: ", failure.message),
                 .primary = failure.span,
                 .severity = value.isReadHere ? Severity::Error : Severity::Note,
                 .restsOn = {&knob}});
  }
  std::optional<BadValue> bad = findBadValue(value);
  const Span span = bad ? spanOfValue(knob) : Span();
  if (!bad || !span) return;
  lint::Finding finding{.message = cat(consequenceOfBadValue(value), ": ", knob.name(), " ", bad->cause),
                        .primary = span,
                        .fix = std::move(bad->fix),
                        .severity = severity,
                        .restsOn = {&knob}};
  if (knob.isWritten() && !knob.statement()->span.contains(span))
    finding.related.push_back({knob.valueSpan(), cat(knob.name(), " gets it here")});
  context.add(std::move(finding));
}

// Those of any release: one that a release has dropped costs only some lines of log.
constexpr std::string_view kDebugFlags =
    "D_ACCOUNTANT D_ALL D_ALWAYS D_ANY D_AUDIT D_BACKTRACE D_BUG D_CAT D_CATEGORY D_CKPT D_COMMAND D_CONFIG "
    "D_CRON D_DAEMONCORE D_DYE D_ERROR D_EXPR D_FAILURE D_FDS D_FULLDEBUG D_GENERAL D_HAD D_HOSTNAME D_IDENT "
    "D_IDLE D_JOB D_KEYBOARD D_LEVEL D_LOAD D_MACHINE D_MATCH D_MATERIALIZE D_NETWORK D_NFS D_NOHEADER "
    "D_PERF_TRACE D_PID D_PRIV D_PROC D_PROCFAMILY D_PROTOCOL D_SECURITY D_STATS D_STATUS D_SUB_SECOND "
    "D_SYSCALLS D_TEST D_THREADS D_TIMESTAMP D_ZKM";

std::string lettersOfFlag(std::string_view word) {
  std::string letters = toUpper(startsWithIgnoreCase(word, "D_") ? word.substr(2) : word);
  std::erase(letters, '_');
  return letters;
}

std::optional<std::string_view> flagMeantBy(std::string_view word) {
  constexpr std::size_t kShortestGuessed = 6;
  if (isWordOf(toUpper(word), kDebugFlags)) return std::nullopt;
  const std::string letters = lettersOfFlag(word);
  const std::size_t slips = letters.size() < kShortestGuessed ? 0 : 1;
  for (const std::string_view flag : splitAny(kDebugFlags)) {
    if (editDistance(letters, lettersOfFlag(flag), slips) <= slips) return flag;
  }
  return std::nullopt;
}

// HTCondor passes over a word that is a slip away from a real flag.
void checkDebugFlags(lint::RuleContext& context, const LiveValue& value) {
  const pool::Knob& knob = *value.knob;
  if (!value.facts || value.isNumberOrBoolean() || !endsWithIgnoreCase(knob.name(), "_DEBUG")) return;
  for (const config::TracedText& item : knob.expansion().text.split("|, \t\r\n")) {
    // A sign before a flag and a level after it are HTCondor's.
    const std::size_t begin = std::min(item.str().find_first_not_of("+-"), item.size());
    const config::TracedText word =
        item.slice({begin, std::max(begin, std::min(item.str().find(':'), item.size()))});
    const std::optional<std::string_view> meant = word.empty() ? std::nullopt : flagMeantBy(word.str());
    if (!meant || !isByAdministrator(word.segmentAt(0)->statement)) continue;
    context.add(
        {.message = cat("HTCondor ignores ", word.str(), ": it is no debug flag; did you mean ", *meant, "?"),
         .primary = word.span(),
         .fix = lint::Fix::replace(word.span(), std::string(*meant)),
         .severity = Severity::Warning});
  }
}

void checkDaemonList(lint::RuleContext& context, const pool::Host& host) {
  const pool::Knob& list = host.knob("DAEMON_LIST");
  std::vector<std::string> daemons;
  for (const facts::Subsystem& subsystem : facts::allSubsystems(host.version())) {
    if (subsystem.isDaemon) daemons.emplace_back(subsystem.name);
  }
  const std::string_view text = list.expansion().text.str();
  for (const std::string_view item : splitAny(text)) {
    if (item.find(config::kHoleText) != std::string_view::npos || matchesAnyWildcard(item, daemons)) continue;
    // A daemon of another release is for the rules about upgrades.
    const std::optional<facts::KnobFacts> known = facts::findKnob(item, host.version());
    if (known && !known->isRead()) continue;
    const pool::Knob& program = host.knob(item);
    if (program.isSet() || program.mayBeChangedBy() != nullptr) continue;
    const Span span = list.spanOf(lint::rangeOf(item, text));
    const std::optional<std::string> meant = closestName(item, daemons);
    context.add(
        {.message = cat("the master will exit: DAEMON_LIST has ", item,
                        ", which is not a daemon of HTCondor ", host.version().text(), " and has no program"),
         .primary = span,
         .fix = meant && span.text() == item
                    ? lint::Fix::replace(span, *meant)
                    : lint::Fix::advice(cat("remove it, or set ", item, " to the path of its program")),
         .restsOn = {&list}});
  }
}

void checkInvalidValue(lint::RuleContext& context, const pool::Host& host) {
  for (const LiveValue& value : context.shared<LiveValues>(host).all) {
    checkValue(context, value);
    checkDebugFlags(context, value);
  }
  checkDaemonList(context, host);
}

}  // namespace

extern const lint::Rule kInvalidValue{
    .name = "invalid-value",
    .group = &lint::kKnobs,
    .severity = Severity::Error,
    .summary = "A value that is not of the knob's type or is out of its range.",
    .why = R"(Booleans and numbers are read as ClassAd expressions, in which `Yes`, `64GB` and `5m` mean
nothing. The daemon exits when it reads one, as it does for a number out of range, an unknown security
level, a macro function that fails, or an entry of DAEMON_LIST that has no program.

A few knobs fall back on another value instead, and give a warning here: `SLOT_TYPE_1_PARTITIONABLE = Yes`
makes a static slot, and a misspelt debug flag is ignored. The finding is a note on a host that does not
run the knob's reader.)",
    .exceptions = R"(Constant expressions such as `4 * 1024` work, 0 and 1 are booleans, and a real is
truncated where an integer is wanted. Cron periods and log sizes take units.)",
    .bad = "MEMORY = 64GB\n",
    .good = "MEMORY = 64 * 1024\n",
    .upstream =
        "condor_utils/condor_config.cpp, `param_boolean`, `param_integer`; condor_io/condor_secman.cpp, "
        "`sec_req_param`; condor_master.V6/masterDaemon.cpp",
    .checkHost = checkInvalidValue,
};

}  // namespace condor_policy::rules
