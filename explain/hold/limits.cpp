#include "explain/hold/kinds.h"

#include <algorithm>
#include <cmath>

#include "engine/history/codes.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::hold {
namespace {

constexpr double kKibi = 1024;
// Usage is sampled, so a job that was stopped at its limit may show a little less.
constexpr double kNearTheLimit = 0.9;

// In MB.
struct Overrun {
  std::optional<double> used;
  std::optional<double> limit;
};

std::optional<double> figureAfter(std::string_view reason, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (const std::optional<int> number = history::leadingNumber(textAfter(reason, mark)); number > 0)
      return *number;
  }
  return std::nullopt;
}

Overrun memoryOverrun(const HoldRecord& record) {
  const history::ResourceUse::Amounts& memory = record.use.memory;
  const std::optional<double> stated = figureAfter(record.reason, {"memory limit of "});
  return {std::max(figureAfter(record.reason, {"Peak usage: ", "Last measured usage: "}), memory.used),
          stated             ? stated
          : memory.allocated ? memory.allocated
                             : memory.requested};
}

Overrun diskOverrun(const HoldRecord& record) {
  const auto inMegabytes = [](std::optional<double> size) {
    return size ? std::optional(*size / kKibi) : size;
  };
  const history::ResourceUse::Amounts& disk = record.use.disk;
  Overrun overrun{inMegabytes(disk.used), inMegabytes(disk.allocated ? disk.allocated : disk.requested)};
  // "Job has exceeded allocated disk (10.00 GB)."
  const std::string_view stated = textBetween(record.reason, "disk (", ")");
  const std::size_t power = std::string_view("KMGT").find(textAfter(stated, " ").substr(0, 1));
  if (const std::optional<double> size = parseReal(textBefore(stated, " "));
      size > 0 && size < 1e9 && hasText(stated, " ") && power != std::string_view::npos) {
    overrun.limit = *size * std::pow(kKibi, static_cast<double>(power) - 1);
  }
  return overrun;
}

// A job that is stopped at its limit has not shown what it needs, so we double; one that ran past it has.
std::int64_t nextRequest(const Overrun& overrun) {
  const double limit = overrun.limit.value_or(0);
  const double used = overrun.used.value_or(0);
  const double wanted = used > limit * 1.1 ? used * 1.25 : limit * 2;
  const double step = wanted > 2 * kKibi ? kKibi : 128;
  return static_cast<std::int64_t>(std::ceil(wanted / step) * step);
}

void adviseMore(Diagnosis& found, const std::string& command, const Overrun& overrun) {
  found.command = command;
  found.megabytes = std::max<std::int64_t>(nextRequest(overrun), 0);
  found.fix = found.megabytes > 0 ? cat("Ask for more: try ", command, " = ",
                                        formatMegabytes(static_cast<double>(found.megabytes)), ".")
                                  : cat("Raise ", command, " above what the job uses.");
}

bool hasExpression(const HoldRecord& record) {
  return !record.clause.empty() || hasText(record.reason, " expression '");
}

// The rule's expression, or else its reason.
std::string_view wordsOfRule(const HoldRecord& record) {
  if (!record.clause.empty()) return record.clause;
  const std::string_view expression = textBetween(record.reason, " expression '", "' evaluated");
  return expression.empty() ? withoutSender(record.reason) : expression;
}

// The one limit that a policy's words are about: "memory", "gpu-memory", "disk", "time" or "".
std::string_view limitNamedBy(const HoldRecord& record) {
  const std::string_view words = wordsOfRule(record);
  if (record.clause.empty() && hasText(words, "||")) return {};
  const bool memory = mentionsAny(words, {"memory", "ResidentSetSize", "ImageSize"});
  // A quota on a shared file system is not the slot's disk.
  const bool disk = mentionsAny(words, {"disk"}) &&
                    (mentionsAny(words, {"request"}) || !mentionsAny(words, {"home", "quota"}));
  // A length of time may also be that of a wait, a hold or a lull.
  const bool isLength =
      mentionsAny(words, {"too long", " hrs", " hours"}) &&
      !mentionsAny(words, {"idle", "held for", "held too", "hold for", "queue", "cpu", "gpu", "efficien"});
  const bool time =
      isLength ||
      mentionsAny(words, {"runtime", "run time", "wall time", "walltime", "wallclock", "time limit",
                          "JobCurrentStart", "ActivationTimer", "time exceeded"}) ||
      (mentionsAny(words, {"EnteredCurrentStatus"}) && record.hadStarted);
  if (static_cast<int>(memory) + static_cast<int>(disk) + static_cast<int>(time) != 1) return {};
  if (memory && mentionsAny(words, {"GPU memory", "GPUMemory", "GPUsMemory", "GPU_memory"}))
    return "gpu-memory";
  return memory ? "memory" : disk ? "disk" : "time";
}

// The rule objects to how much the job asks for, and not to how much it uses.
bool objectsToRequest(const HoldRecord& record) {
  const std::string_view words = wordsOfRule(record);
  const auto namesUse = [](std::string_view text) {
    return mentionsAny(text, {"usage", "used", "using", "ResidentSetSize", "ImageSize"});
  };
  if (!hasExpression(record)) {
    return mentionsAny(words, {"than it used", "than it uses", "used less", "used too little", "over-request",
                               "wasted"}) ||
           (mentionsAny(words, {"request"}) && !record.hadStarted && !namesUse(words) &&
            mentionsAny(words, {"too much", "too large", "too high", "may not", "the maximum"}));
  }
  bool asksTooMuch = false;
  bool usesTooMuch = false;
  for (const std::string_view test : splitAny(words, "&")) {
    const std::size_t sign = test.find_first_of("<>");
    if (sign == std::string_view::npos) continue;
    if (sign != test.find_last_of("<>")) return false;
    const std::string_view greater = test[sign] == '>' ? test.substr(0, sign) : test.substr(sign);
    const bool isRequest = mentionsAny(greater, {"RequestMemory", "RequestDisk"}) && !namesUse(greater);
    if (isRequest && namesUse(test)) return true;
    usesTooMuch = usesTooMuch || namesUse(greater);
    asksTooMuch = asksTooMuch || isRequest;
  }
  return asksTooMuch && !usesTooMuch;
}

void adviseOnGuardedLimit(Diagnosis& found, const HoldRecord& record) {
  const std::string_view limit = limitNamedBy(record);
  if (limit == "time") {
    found.fix = found.kind == "job-policy"
                    ? cat("Allow more time in ", found.command, ", or make the job shorter.")
                    : "Make the job shorter, have it save its progress (checkpoint_exit_code), or ask the "
                      "administrator how to get more time.";
  }
  if (limit == "gpu-memory")
    found.fix =
        "The rule is about the GPU's own memory: use less of it, or change how much the job asks for.";
  if (limit != "memory" && limit != "disk") return;
  const Overrun overrun = limit == "memory" ? memoryOverrun(record) : diskOverrun(record);
  const std::string command = cat("request_", limit);
  const bool isKnown = overrun.used && overrun.limit;
  const std::string use = isKnown ? cat("used ", formatMegabytes(*overrun.used), " of its ",
                                        formatMegabytes(*overrun.limit), " of ", limit, ". ")
                                  : "";
  const std::string figures = isKnown ? "It had " + use : "";
  if (objectsToRequest(record)) {
    found.command = command;
    found.fix = cat(figures, "Ask for less: lower ", command, ".");
    return;
  }
  const std::string_view words = record.clause.empty() ? record.reason : record.clause;
  const bool wasLow = isKnown && *overrun.used < *overrun.limit * kNearTheLimit;
  if (wasLow && mentionsAny(words, {"request"})) return adviseMore(found, command, overrun);
  if (wasLow) {
    found.fix = cat("When last measured it ", use, "If its use then jumped, raise ", command,
                    "; otherwise the rule has a limit of its own.");
    return;
  }
  // A rule with a fixed limit of its own is not moved by a larger request.
  if (hasExpression(record) &&
      !mentionsAny(words, {"Request", "Provisioned", "> Memory", "> Disk", "TARGET.Memory", "MY.Memory"})) {
    found.fix = cat(figures, "Use less ", limit, " than the rule allows, or have the rule changed.");
    return;
  }
  adviseMore(found, command, isKnown ? overrun : Overrun());
  constexpr double kTellingUse = 100;  // less is likely to be from the job's first seconds
  if (!isKnown && overrun.used > kTellingUse)
    found.fix = cat("It had used ", formatMegabytes(*overrun.used), " of ", limit, ": raise ", command,
                    " well above that.");
  found.fix = figures + found.fix;
}

}  // namespace

std::string formatMegabytes(double megabytes) {
  const double whole = std::round(megabytes);
  return whole >= kKibi && std::fmod(whole, kKibi) == 0 ? cat(whole / kKibi, " GB") : cat(whole, " MB");
}

Diagnosis diagnoseResourceLimit(const HoldRecord& record) {
  const bool disk =
      record.subcode == history::code::kDisk ||
      (record.subcode != history::code::kMemory && mentionsAny(withoutSender(record.reason), {"disk"}));
  const bool memory =
      !disk && (record.subcode == history::code::kMemory || mentionsAny(record.reason, {"memory"}));
  if (!disk && !memory) {
    return {.kind = "resource-limit",
            .what = "it used more memory or disk than it asked for" + quoteReason(record.reason),
            .fix = "Raise request_memory or request_disk; the job's event log says which ran out."};
  }
  const Overrun overrun = disk ? diskOverrun(record) : memoryOverrun(record);
  Diagnosis found{.kind = disk ? "disk-limit" : "memory-limit",
                  .subject = overrun.limit ? formatMegabytes(*overrun.limit) : ""};
  found.what = cat("it went over its ", disk ? "disk" : "memory", " limit",
                   overrun.limit ? " of " + found.subject : "");
  if (overrun.limit && overrun.used > *overrun.limit * 1.1)
    found.what += cat(", using ", formatMegabytes(*overrun.used));
  adviseMore(found, disk ? "request_disk" : "request_memory", overrun.limit ? overrun : Overrun());
  found.forAdministrator =
      disk ? "The machine enforces request_disk because STARTD_ENFORCE_DISK_LIMITS is on."
           : "The machine enforces request_memory; CGROUP_MEMORY_LIMIT_POLICY sets how strictly.";
  return found;
}

Diagnosis diagnosePolicy(const HoldRecord& record) {
  namespace code = history::code;
  const bool ownRule = record.code == code::kJobPolicy || record.code == code::kJobPolicyUndefined;
  const bool byMachine = record.code == code::kStartdHeldJob;
  const std::string knob = record.knob.empty() && byMachine ? "WANT_HOLD" : record.knob;
  const std::string rule = cat("a rule ",
                               ownRule     ? "in its own submit file"
                               : byMachine ? "of the machine"
                                           : "of the submit host",
                               knob.empty() ? "" : cat(" (", knob, ")"));
  Diagnosis found{.kind = ownRule     ? "job-policy"
                          : byMachine ? "startd-hold"
                                      : "system-policy",
                  .subject = knob};
  if (ownRule) found.command = knob.empty() ? "periodic_hold or on_exit_hold" : knob;
  if (!ownRule)
    found.forAdministrator =
        cat("If such jobs should be allowed, change ", knob.empty() ? "the rule" : knob, " on the ",
            byMachine ? "machine" : "submit host", " and run condor_reconfig.");
  if (history::isOfUndefinedPolicy(record.code)) {
    found.what = cat(rule, " came out UNDEFINED, which this release answers with a hold",
                     quoteReason(textBetween(record.reason, " expression '", "' evaluated")));
    found.fix = ownRule
                    ? cat("It reads an attribute that the job did not have yet, or a misspelt one: write ",
                          found.command, " = (...) =?= true.")
                    : "Tell the administrator.";
    if (!ownRule)
      found.forAdministrator = cat("Write ", knob.empty() ? "the rule" : knob,
                                   " as (...) =?= true, so that a missing attribute does no harm.");
    return found;
  }
  const std::string_view expression = textBetween(record.reason, " expression '", "' evaluated to TRUE");
  found.what = cat(rule, " applied to it", quoteReason(expression.empty() ? record.reason : expression));
  found.fix = ownRule ? cat("Change ", found.command, " in the submit file, or what it checks.")
                      : "Put right what the reason names, or the same will happen again.";
  if (containsIgnoreCase(knob, "on_exit"))
    found.fix = cat("The rule looks at how the program ended: read ", describeErrorFile(record.ad), ".");
  adviseOnGuardedLimit(found, record);
  return found;
}

}  // namespace condor_policy::hold
