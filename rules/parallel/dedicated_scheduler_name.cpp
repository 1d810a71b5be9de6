#include "engine/classad/evaluate.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

using prove::kSchedulerPrefix;

constexpr std::string_view kStaysIdle = "parallel jobs never start here: ";
constexpr CondorVersion kPublishedUnasked{8, 4, 1};

// Stands for the machine's own name, which the files do not give.
constexpr std::string_view kOwnMachine = "this.machine";

// The knob's value, if all that is unknown in it is the machine's name.
std::optional<std::string> textOf(const pool::Knob& knob) {
  const config::Expansion& expansion = knob.expansion();
  const std::string whole = expansion.text.str();
  std::string text;
  std::size_t done = 0;
  for (const classad::Range& hole : expansion.text.holes()) {
    const auto isHostName = [&hole](const config::Reference& reference) {
      return reference.range.begin <= hole.begin && hole.end <= reference.range.end &&
             (equalsIgnoreCase(reference.name, "FULL_HOSTNAME") ||
              equalsIgnoreCase(reference.name, "HOSTNAME"));
    };
    if (std::ranges::none_of(expansion.references, isHostName)) return std::nullopt;
    text += cat(whole.substr(done, hole.begin - done), kOwnMachine);
    done = hole.end;
  }
  return std::string(trim(text + whole.substr(done)));
}

// A name such as DedicatedScheduler@ap.example.org or ap.example.org, rather than an expression.
bool isBareName(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return isWordCharacter(c) || hasItem(std::string_view("@.-'"), c); });
}

// The name with the prefix that it lacks or misspells.
std::string withPrefix(std::string_view name) {
  const std::size_t at = name.find('@');
  const bool hasAttempt =
      at != std::string_view::npos && editDistance(name.substr(0, at + 1), kSchedulerPrefix, 3) <= 3;
  return cat(kSchedulerPrefix, hasAttempt ? name.substr(at + 1) : name);
}

// Puts `wanted` in place of `name`. If that only adds to its front, the administrator's macros are kept.
lint::Fix rewriteName(const pool::Daemon& startd, const pool::Knob& knob, std::string_view name,
                      std::string_view wanted) {
  std::string_view written = knob.valueSpan().text();
  const bool isQuoted = written.size() >= 2 && (written.front() == '"' || written.front() == '\'');
  if (isQuoted) written = written.substr(1, written.size() - 2);
  const bool keepsMacros = wanted.ends_with(name) && (isQuoted || textOf(knob) == name);
  std::string value = cat(
      '"', keepsMacros ? cat(wanted.substr(0, wanted.size() - name.size()), written) : std::string(wanted),
      '"');
  if (const std::size_t at = value.find(kOwnMachine); at != std::string::npos) {
    value.replace(at, kOwnMachine.size(), "$(FULL_HOSTNAME)");
  }
  return assign(startd, knob, value, "write " + value);
}

// The pool's only schedd may have a name of its own before its machine's.
std::optional<lint::Finding> findOmittedScheddName(const lint::RuleContext& context,
                                                   const pool::Daemon& startd, const pool::Knob& knob,
                                                   std::string_view name) {
  const std::vector<const pool::Daemon*> schedds =
      context.pool().daemonsWith(startd.host(), pool::DaemonKind::Schedd);
  const std::string_view machine = name.substr(kSchedulerPrefix.size());
  if (schedds.size() != 1 || hasText(machine, "@")) return std::nullopt;
  const pool::Knob& scheddName = schedds.front()->knob("SCHEDD_NAME");
  const std::string given = textOf(scheddName).value_or("");
  if (given.empty() || scheddName.mayBeChangedBy() != nullptr) return std::nullopt;

  const std::string own = given.substr(0, given.find('@'));
  // With no @ it may be the machine's own name, to which nothing is added.
  const bool mayBeMachine = hasText(own, ".") || equalsIgnoreCase(machine.substr(0, machine.find('.')), own);
  if (own == given && mayBeMachine) return std::nullopt;
  const std::string wanted =
      cat(kSchedulerPrefix, own != given && scheddName.isKnown() ? given : cat(own, '@', machine));
  return lint::Finding{
      .message = cat(kStaysIdle, "DedicatedScheduler leaves out the schedd's own name"),
      .related = {{scheddName.valueSpan(), "the schedd claims only slots that advertise this name in full"}},
      .fix = rewriteName(startd, knob, name, wanted)};
}

std::optional<lint::Finding> findFaultyName(const lint::RuleContext& context, const prove::SampleSlot& kind,
                                            const pool::Knob& knob) {
  const pool::Daemon& startd = kind.startd();
  const std::optional<std::string> text = textOf(knob);
  if (!text) return std::nullopt;
  const auto parsed = classad::parse(*text, {.version = startd.version()});
  const std::optional<std::string> name =
      parsed ? classad::evaluate(*parsed, kind.configured()).toString() : std::nullopt;
  if (!name) {
    if (!isBareName(*text) || kind.configured().has(*text)) return std::nullopt;
    std::string bare = *text;
    std::erase(bare, '\'');
    return lint::Finding{
        .message = cat(kStaysIdle, "without double quotes, DedicatedScheduler is not a string"),
        .fix = rewriteName(startd, knob, bare, withPrefix(bare))};
  }
  if (!startsWithIgnoreCase(*name, kSchedulerPrefix)) {
    return lint::Finding{
        .message = cat(kStaysIdle, "DedicatedScheduler does not start with \"", kSchedulerPrefix, '"'),
        .related = {{{}, "a schedd claims only slots that advertise that prefix and its own full name"}},
        .fix = rewriteName(startd, knob, *name, withPrefix(*name))};
  }
  if (startd.version() < kPublishedUnasked && !kind.configured().has("DedicatedScheduler")) {
    const pool::Knob& list = startd.knob("STARTD_ATTRS");
    if (!list.isKnown() || list.mayBeChangedBy() != nullptr) return std::nullopt;
    const std::string line = "STARTD_ATTRS = $(STARTD_ATTRS) DedicatedScheduler";
    return lint::Finding{
        .message =
            cat(kStaysIdle,
                "before HTCondor 8.4.1, DedicatedScheduler is advertised only if STARTD_ATTRS lists it"),
        .fix =
            lint::Fix::insertLineAfter((list.isDefault() ? knob : list).statement()->written().span, line)};
  }
  return findOmittedScheddName(context, startd, knob, *name);
}

void checkSchedulerName(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& knob = kind.knob("DedicatedScheduler");
  if (!knob.isWritten() || !knob.isSet() || !knob.expansion().undefinedMacros().empty()) return;
  std::optional<lint::Finding> finding = findFaultyName(context, kind, knob);
  if (!finding) return;
  finding->primary = knob.valueSpan();
  finding->restsOn = {&knob};
  context.add(std::move(*finding));
}

}  // namespace

extern const lint::Rule kDedicatedSchedulerName{
    .name = "dedicated-scheduler-name",
    .group = &lint::kParallel,
    .severity = Severity::Error,
    .summary = "A DedicatedScheduler that names no scheduler, so that parallel jobs stay idle.",
    .why = R"(A schedd runs parallel jobs only on slots that advertise the string `DedicatedScheduler@`
followed by its own full name. That name is the machine's, or `SCHEDD_NAME@machine` if the schedd has one.
Nothing is logged about the other slots.

Before 8.4.1 the attribute must also be listed in STARTD_ATTRS.)",
    .exceptions = R"(The machine's name is not checked, since the files do not give it. SCHEDD_NAME is
checked only in a pool with one schedd.)",
    .bad = R"(use ROLE : Execute
DedicatedScheduler = "ap.example.org"
)",
    .good = R"(use ROLE : Execute
DedicatedScheduler = "DedicatedScheduler@ap.example.org"
)",
    .upstream = "condor_schedd.V6/dedicated_scheduler.cpp, `initialize` and `makeGenericAdFromJobAd`",
    .supersedes = "unquoted-string",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkSchedulerName>,
};

}  // namespace condor_policy::rules
