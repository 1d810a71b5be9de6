#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// Why the daemon cannot use a period; nothing if it can. It reads digits and then one character.
std::optional<std::string> faultOfPeriod(std::string_view text, bool isPeriodic) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  if (end == 0 || (end < text.size() && !hasText("SMH", toUpper(text.substr(end, 1)))))
    return cat("must be a whole number with s, m or h straight after it, not ", quoteValue(text));
  if (isPeriodic && text.find_first_not_of('0') >= end) return "may not be 0 for a periodic job";
  return std::nullopt;
}

// A path may have spaces in it, above all on Windows.
bool hasArguments(std::string_view executable) {
  const std::vector<std::string_view> words = splitAny(executable, " \t");
  if (words.size() < 2 || !executable.starts_with('/') || words[1].starts_with('#')) return false;
  return words[1].starts_with('-') || words[1].starts_with('/') ||
         executable.find('/', words[0].size()) == std::string_view::npos;
}

void checkCronJob(lint::RuleContext& context, const pool::Daemon& daemon, const std::string& prefix,
                  const std::string& job) {
  const pool::Knob& executable = daemon.knob(prefix + "_EXECUTABLE");
  const pool::Knob& mode = daemon.knob(prefix + "_MODE");
  const pool::Knob& period = daemon.knob(prefix + "_PERIOD");
  if (!executable.isSet() || executable.isDefault() || !mode.isKnown()) return;
  const auto add = [&](const pool::Knob& knob, const std::string& cause, std::optional<lint::Fix> fix = {}) {
    context.add({.message = cat("the cron job ", job, " never runs: ", knob.name(), ' ', cause),
                 .primary = knob.valueSpan(),
                 .fix = std::move(fix)});
  };
  if (executable.isKnown() && hasArguments(executable.text()))
    add(executable, "is taken as one path, spaces and all",
        lint::Fix::advice(cat("put the arguments in ", prefix, "_ARGS")));
  const std::vector<std::string> modes = {"Periodic", "WaitForExit", "OneShot", "OnDemand"};
  if (mode.isSet() && !matchesAnyWildcard(mode.text(), modes)) {
    const std::optional<std::string> meant = closestName(mode.text(), modes);
    const bool canEdit = meant && mode.valueSpan().text() == mode.text();
    return add(mode, cat("must be ", listInWords(modes, "or"), ", not ", quoteValue(mode.text())),
               canEdit ? std::optional(lint::Fix::replace(mode.valueSpan(), *meant)) : std::nullopt);
  }
  if (matchesAnyWildcard(mode.text(), {"OneShot", "OnDemand"}) || !period.isKnown()) return;
  if (period.isSet()) {
    if (const auto fault = faultOfPeriod(period.text(), !equalsIgnoreCase(mode.text(), "WaitForExit")))
      add(period, *fault);
  } else if (executable.isWritten() && !daemon.knob(prefix + "_OPTIONS").isSet()) {
    context.add({.message = cat("the cron job ", job, " never runs: ", period.name(), " is not set"),
                 .primary = executable.nameSpan(),
                 .fix = lint::Fix::advice(cat("set it, or set ", mode.name(), " = OneShot")),
                 .restsOn = {&period, &mode},
                 .isAboutMissing = true});
  }
}

void checkCronJobs(lint::RuleContext& context, const pool::Host& host) {
  for (const auto& [kind, family] : {std::pair(pool::DaemonKind::Startd, "STARTD_CRON_"),
                                     std::pair(pool::DaemonKind::Schedd, "SCHEDD_CRON_")}) {
    const std::string list = cat(family, "JOBLIST");
    if (!host.runs(kind) && (host.statesItsDaemons() || !host.knob(list).isSet())) continue;
    const pool::Daemon& daemon = host.viewAs(kind);
    for (const std::string& job : daemon.knob(list).list()) checkCronJob(context, daemon, family + job, job);
  }
}

}  // namespace

extern const lint::Rule kCronJobSkipped{
    .name = "cron-job-skipped",
    .group = &lint::kKnobs,
    .summary = R"(A cron job that never runs, for its mode, its period or arguments in its executable.)",
    .why =
        R"(The startd and the schedd log one line and skip a cron job whose mode is unknown, or whose period is
missing or is not digits with `s`, `m` or `h`. There is no `d`, and no arithmetic. `_EXECUTABLE` is one path, so
arguments there name a file that does not exist. The job's attributes are then UNDEFINED.)",
    .exceptions = R"(OneShot and OnDemand jobs need no period.)",
    .bad = R"(use ROLE : Execute
STARTD_CRON_JOBLIST = Health
STARTD_CRON_Health_EXECUTABLE = /usr/local/bin/health
STARTD_CRON_Health_PERIOD = 1d
)",
    .good = R"(use ROLE : Execute
STARTD_CRON_JOBLIST = Health
STARTD_CRON_Health_EXECUTABLE = /usr/local/bin/health
STARTD_CRON_Health_PERIOD = 24h
)",
    .upstream = "condor_utils/cron_job_params.cpp",
    .checkHost = checkCronJobs,
};

}  // namespace condor_policy::rules
