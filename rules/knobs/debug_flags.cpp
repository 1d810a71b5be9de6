#include "rules/knobs/debug_flags.h"

#include <algorithm>

#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// Those of any release: one that a release has dropped costs only some lines of log.
constexpr std::string_view kDebugFlags =
    "D_ACCOUNTANT D_ALL D_ALWAYS D_ANY D_AUDIT D_BACKTRACE D_BUG D_CAT D_CATEGORY D_CKPT D_COMMAND D_CONFIG "
    "D_CRON "
    "D_DAEMONCORE D_DYE D_ERROR D_EXPR D_FAILURE D_FDS D_FULLDEBUG D_GENERAL D_HAD D_HOSTNAME D_IDENT D_IDLE "
    "D_JOB "
    "D_KEYBOARD D_LEVEL D_LOAD D_MACHINE D_MATCH D_MATERIALIZE D_NETWORK D_NFS D_NOHEADER D_PERF_TRACE D_PID "
    "D_PRIV "
    "D_PROC D_PROCFAMILY D_PROTOCOL D_SECURITY D_STATS D_STATUS D_SUB_SECOND D_SYSCALLS D_TEST D_THREADS "
    "D_TIMESTAMP D_ZKM";

std::string lettersOfFlag(std::string_view word) {
  std::string letters = toUpper(startsWithIgnoreCase(word, "D_") ? word.substr(2) : word);
  std::erase(letters, '_');
  return letters;
}

std::optional<std::string_view> flagMeantBy(std::string_view word) {
  constexpr std::size_t kShortestGuessed = 6;
  const std::vector<std::string_view> flags = splitAny(kDebugFlags);
  if (std::any_of(flags.begin(), flags.end(),
                  [word](std::string_view flag) { return equalsIgnoreCase(flag, word); }))
    return std::nullopt;
  const std::string letters = lettersOfFlag(word);
  const std::size_t slips = letters.size() < kShortestGuessed ? 0 : 1;
  const auto near = std::find_if(flags.begin(), flags.end(), [&](std::string_view flag) {
    return editDistance(letters, lettersOfFlag(flag), slips) <= slips;
  });
  return near == flags.end() ? std::nullopt : std::optional(*near);
}

}  // namespace

std::vector<lint::Finding> findMisspeltDebugFlags(const LiveValue& value) {
  const pool::Knob& knob = *value.knob;
  std::vector<lint::Finding> findings;
  if (!value.facts || value.isNumberOrBoolean() || !endsWithIgnoreCase(knob.name(), "_DEBUG"))
    return findings;
  for (const config::TracedText& item : knob.expansion().text.split("|, \t\r\n")) {
    // A sign before a flag and a level after it are HTCondor's.
    const std::size_t begin = std::min(item.str().find_first_not_of("+-"), item.size());
    const config::TracedText word =
        item.slice({begin, std::max(begin, std::min(item.str().find(':'), item.size()))});
    const std::optional<std::string_view> meant = word.empty() ? std::nullopt : flagMeantBy(word.str());
    if (!meant || !isByAdministrator(word.segmentAt(0)->statement)) continue;
    findings.push_back(
        {.message = cat("HTCondor ignores ", word.str(), ": it is no debug flag; did you mean ", *meant, "?"),
         .primary = word.span(),
         .fix = lint::Fix::replace(word.span(), std::string(*meant), lint::Safety::ChangesBehaviour,
                                   cat("write ", *meant)),
         .severity = Severity::Warning});
  }
  return findings;
}

}  // namespace condor_policy::rules
