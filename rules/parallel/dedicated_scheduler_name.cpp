#include <algorithm>

#include "engine/classad/evaluate.h"
#include "rules/scene/wording.h"
#include "rules/scene/worker.h"

namespace condor_policy::rules {
namespace {

constexpr std::string_view kSchedulerPrefix = "DedicatedScheduler@";
constexpr std::string_view kStaysIdle = "parallel jobs never start here: ";
constexpr CondorVersion kPublishedUnasked{8, 4, 1};

// A name such as DedicatedScheduler@ap.example.org or ap.example.org, rather than an expression.
bool isBareName(const pool::Knob& knob) {
  const std::string& text = knob.text();
  return std::all_of(text.begin(), text.end(), [](char c) {
    return isWordCharacter(c) || std::string_view("@.-'").find(c) != std::string_view::npos;
  });
}

// The name with the prefix that it lacks or misspells.
std::string withPrefix(std::string_view name) {
  const std::size_t at = name.find('@');
  const bool hasAttempt =
      at != std::string_view::npos && editDistance(name.substr(0, at + 1), kSchedulerPrefix, 3) <= 3;
  return cat(kSchedulerPrefix, hasAttempt ? name.substr(at + 1) : name);
}

// It keeps the administrator's macros, unless they supply the quotes or the prefix.
lint::Fix rewriteName(const pool::Daemon& startd, const pool::Knob& knob, std::string_view name, std::string_view wanted) {
  std::string_view written = knob.valueSpan().text();
  if (written.size() >= 2 && (written.front() == '"' || written.front() == '\'')) written = written.substr(1, written.size() - 2);
  const bool keepsMacros = wanted.ends_with(name) && (isBareName(knob) || knob.valueSpan().text().starts_with('"'));
  const std::string value = cat('"', keepsMacros ? cat(wanted.substr(0, wanted.size() - name.size()), written) : std::string(wanted), '"');
  return scene::assign(startd, knob, value, "write " + value);
}

// What the pool's only schedd has before the host in its name, if anything.
const pool::Knob* findScheddName(const lint::Context& context, const pool::Daemon& startd) {
  const std::vector<const pool::Daemon*> schedds = context.pool().daemonsWith(startd.host(), pool::DaemonKind::Schedd);
  if (schedds.size() != 1) return nullptr;
  const pool::Knob& name = schedds.front()->knob("SCHEDD_NAME");
  if (!name.isSet() || !name.isKnown() || name.mayBeChangedBy() != nullptr) return nullptr;
  // With no @ it may be the machine's own name, to which nothing is added.
  const bool mayBeHostName = name.text().find('@') == std::string::npos &&
                             (name.expansion().assumed || name.text().find('.') != std::string::npos);
  return mayBeHostName ? nullptr : &name;
}

std::optional<lint::Finding> findOmittedScheddName(const lint::Context& context, const pool::Daemon& startd,
                                                   const pool::Knob& knob, std::string_view name) {
  const pool::Knob* const scheddName = findScheddName(context, startd);
  if (scheddName == nullptr) return std::nullopt;
  const std::string_view own = std::string_view(scheddName->text()).substr(0, scheddName->text().find('@'));
  const std::string_view rest = name.substr(kSchedulerPrefix.size());
  const bool isHostsName = own == scheddName->text() && equalsIgnoreCase(rest.substr(0, rest.find('.')), own);
  if (isHostsName || rest.find('@') != std::string_view::npos) return std::nullopt;
  const bool isFull = own != scheddName->text() && !scheddName->expansion().assumed;
  const std::string wanted = cat(kSchedulerPrefix, isFull ? scheddName->text() : cat(own, '@', rest));
  return lint::Finding{.message = cat(kStaysIdle, "DedicatedScheduler leaves out the schedd's own name"),
                       .related = {{scheddName->valueSpan(), cat("the scheduler claims only slots that advertise \"", wanted, '"')}},
                       .fix = rewriteName(startd, knob, name, wanted)};
}

std::optional<lint::Finding> findFaultyName(const lint::Context& context, const scene::SlotKind& kind, const pool::Knob& knob) {
  const pool::Daemon& startd = kind.startd();
  const std::optional<std::string> name = classad::evaluate(knob.expr(), kind.configured()).toString();
  if (!name) {
    if (!isBareName(knob) || kind.configured().has(knob.text())) return std::nullopt;
    std::string bare = knob.text();
    std::erase(bare, '\'');
    return lint::Finding{.message = cat(kStaysIdle, "without double quotes, DedicatedScheduler is not a string"),
                         .fix = rewriteName(startd, knob, bare, withPrefix(bare))};
  }
  if (!startsWithIgnoreCase(*name, kSchedulerPrefix)) {
    return lint::Finding{.message = cat(kStaysIdle, "DedicatedScheduler does not start with \"", kSchedulerPrefix, '"'),
                         .related = {{{}, "a schedd claims only slots that advertise that prefix and its own full name"}},
                         .fix = rewriteName(startd, knob, *name, withPrefix(*name))};
  }
  if (startd.version() < kPublishedUnasked && !kind.configured().has("DedicatedScheduler")) {
    const pool::Knob& list = startd.knob("STARTD_ATTRS");
    if (!list.isKnown() || list.mayBeChangedBy() != nullptr) return std::nullopt;
    const std::string line = "STARTD_ATTRS = $(STARTD_ATTRS) DedicatedScheduler";
    return lint::Finding{
        .message = cat(kStaysIdle, "before HTCondor 8.4.1, DedicatedScheduler is advertised only if STARTD_ATTRS lists it"),
        .fix = lint::Fix::insertLineAfter((list.isDefault() ? knob : list).statement()->written().span, line,
                                          lint::Safety::ChangesBehaviour, "add " + line)};
  }
  return findOmittedScheddName(context, startd, knob, *name);
}

void checkSchedulerName(lint::Context& context, const pool::Daemon& startd) {
  for (const scene::SlotKind& kind : scene::slotKinds(context, startd)) {
    const pool::Knob& knob = kind.knob("DedicatedScheduler");
    if (!knob.isWritten() || !knob.isSet() || !knob.isKnown() || !knob.expansion().undefinedMacros().empty()) continue;
    std::optional<lint::Finding> finding = findFaultyName(context, kind, knob);
    if (!finding) continue;
    finding->primary = knob.valueSpan();
    finding->restsOn = {&knob};
    context.add(std::move(*finding));
  }
}

}  // namespace

extern const lint::Rule kDedicatedSchedulerName{
    .name = "dedicated-scheduler-name",
    .group = &lint::kParallel,
    .severity = Severity::Error,
    .summary = "A DedicatedScheduler that names no scheduler, so that parallel jobs stay idle.",
    .why = "A schedd runs parallel jobs only on slots that advertise the string `DedicatedScheduler@` followed by its own "
           "full name. That name is the machine's, or `SCHEDD_NAME@machine` if the schedd has one. Nothing is logged "
           "about the other slots.\n\nBefore 8.4.1 the attribute must also be listed in STARTD_ATTRS.",
    .exceptions = "The machine's name is not checked, since the files do not give it. SCHEDD_NAME is checked only in a pool "
                  "with one schedd.",
    .bad = "use ROLE : Execute\nDedicatedScheduler = \"ap.example.org\"\n",
    .good = "use ROLE : Execute\nDedicatedScheduler = \"DedicatedScheduler@ap.example.org\"\n",
    .upstream = "condor_schedd.V6/dedicated_scheduler.cpp, `initialize` and `makeGenericAdFromJobAd`",
    .daemon = pool::DaemonKind::Startd,
    .check = checkSchedulerName,
};

}  // namespace condor_policy::rules
