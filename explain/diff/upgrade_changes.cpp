#include "explain/diff/upgrade_changes.h"

#include <algorithm>
#include <array>

#include "engine/classad/functions.h"
#include "engine/classad/long_chain.h"
#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/knobs.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::diff {
namespace {

using pool::Host;
using Patterns = std::vector<std::string>;

FeltKnobs feltIf(bool isFelt) { return isFelt ? FeltKnobs(std::in_place) : std::nullopt; }

// The knobs that the site's own files assign and that pass a test. Nothing if there are none.
template <typename Test>
FeltKnobs siteKnobs(const Host& host, const Test& test) {
  std::vector<std::string> names;
  for (const std::string& name : host.config().assignedNames()) {
    const pool::Knob& knob = host.knob(name);
    if (knob.isWritten() && knob.isSet() && test(knob)) names.push_back(name);
  }
  return names.empty() ? std::nullopt : FeltKnobs(names);
}

FeltKnobs sets(const Host& host, const Patterns& patterns) {
  return siteKnobs(host, [&patterns](const pool::Knob& knob) {
    return matchesAnyWildcard(withoutPrefix(knob.name()), patterns);
  });
}

FeltKnobs leavesAlone(const Host& host, const Patterns& patterns) { return feltIf(!sets(host, patterns)); }

// As it was typed, with the lines that it extends, and no macro expanded.
std::vector<std::string> wordsOf(const Host& host, const pool::Knob& knob) {
  std::vector<std::string> words;
  for (const config::Statement* statement : host.config().assignmentsTo(knob.name())) {
    if (statement->provider == config::Provider::Template) continue;
    for (const std::string_view word : splitAny(statement->value.str(), " \t\r\n,;:()[]{}$<>=!&|?+*/-"))
      words.emplace_back(word);
  }
  return words;
}

// In a value, bare or after MY. or TARGET.
FeltKnobs uses(const Host& host, const Patterns& patterns) {
  return siteKnobs(host, [&](const pool::Knob& knob) {
    return std::ranges::any_of(wordsOf(host, knob), [&patterns](const std::string& word) {
      return matchesAnyWildcard(withoutPrefix(word), patterns);
    });
  });
}

FeltKnobs always(const Host& /*older*/, const Host& /*newer*/) { return feltIf(true); }

FeltKnobs hasGpus(const Host& older, const Host& /*newer*/) {
  return feltIf(older.knob("MACHINE_RESOURCE_INVENTORY_GPUs").isSet());
}

FeltKnobs detectsGpusUnasked(const Host& older, const Host& newer) {
  return feltIf(!hasGpus(older, newer) && !sets(newer, {"STARTD_DETECT_GPUS", "MACHINE_RESOURCE_GPUs"}));
}

startd::SlotPlan planOf(const Host& host) { return startd::planSlots(host.viewAs(pool::DaemonKind::Startd)); }

FeltKnobs becomesPartitionable(const Host& /*older*/, const Host& newer) {
  const startd::SlotPlan plan = planOf(newer);
  return feltIf(plan.defaultLayout && plan.hasPartitionable());
}

FeltKnobs losesRank(const Host& older, const Host& newer) {
  const bool isConstant = newer.viewAs(pool::DaemonKind::Startd).knob("RANK").number().has_value();
  return becomesPartitionable(older, newer) && !isConstant ? sets(newer, {"RANK"}) : std::nullopt;
}

FeltKnobs losesDesktopMacros(const Host& /*older*/, const Host& newer) {
  std::vector<std::string> gone;
  for (const std::string_view name :
       splitAny("ActivationTimer ConsoleBusy CpuBusy CPUIdle JustCPU KeyboardBusy "
                "KeyboardNotBusy LastCkpt MachineBusy NonCondorLoadAvg")) {
    if (!newer.knob(name).isSet()) gone.emplace_back(name);
  }
  std::vector<std::string> users;
  for (const config::Mention& mention : newer.config().mentions()) {
    const std::string& user = mention.statement->name;
    if (mention.statement->assigns() && matchesAnyWildcard(mention.name, gone) &&
        !matchesAnyWildcard(user, users))
      users.push_back(user);
  }
  return users.empty() ? std::nullopt : FeltKnobs(users);
}

FeltKnobs usesPatterns(const Host& /*older*/, const Host& newer) {
  const FeltKnobs files = sets(newer, {"*MAPFILE*", "CLASSAD_USER_MAPDATA_*"});
  return files ? files : uses(newer, {"*regexp*"});
}

FeltKnobs usesPoolPassword(const Host& /*older*/, const Host& newer) {
  return siteKnobs(newer, [](const pool::Knob& knob) {
    return endsWithIgnoreCase(knob.name(), "_AUTHENTICATION_METHODS") && knob.lists("PASSWORD");
  });
}

// 10K, where the value is an expression or holds some.
FeltKnobs usesUnitSuffixes(const Host& /*older*/, const Host& newer) {
  const auto hasSuffix = [](std::string_view word) {
    return word.size() > 1 && isDigit(word.front()) && parseReal(word.substr(0, word.size() - 1)) &&
           std::string_view("BKMGTbkmgt").find(word.back()) != std::string_view::npos;
  };
  return siteKnobs(newer, [&](const pool::Knob& knob) {
    const std::optional<facts::KnobFacts> known = facts::findKnob(knob.name(), newer.version());
    using enum facts::KnobType;
    const bool isParsed =
        matchesAnyWildcard(knob.name(), {"JOB_TRANSFORM_*", "JOB_ROUTER_*", "SUBMIT_REQUIREMENT_*"}) ||
        (known ? known->type == Expression || known->type == Integer || known->type == Real
               : newer.knob("STARTD_ATTRS").lists(knob.name()) ||
                     newer.knob("SUBMIT_ATTRS").lists(knob.name()));
    return isParsed && std::ranges::any_of(splitAny(knob.text(), " \t\r\n,;:()[]{}<>=!&|?+*/-"), hasSuffix);
  });
}

// The values that the release which tightened `?:`, or `? :`, groups otherwise than the one before it.
FeltKnobs isRegrouped(const Host& host, CondorVersion before, CondorVersion after) {
  return siteKnobs(host, [=](const pool::Knob& knob) {
    if (knob.text().find('?') == std::string::npos) return false;
    const auto was = classad::parse(knob.text(), {.version = before});
    const auto is = classad::parse(knob.text(), {.version = after});
    return was && is && classad::unparse(*was) != classad::unparse(*is);
  });
}

FeltKnobs miscasesVersionFunctions(const Host& /*older*/, const Host& newer) {
  return siteKnobs(newer, [](const pool::Knob& knob) {
    return classad::hasNode(knob.expr(), [](const classad::Expr& node) {
      const auto failsIn = [&node](CondorVersion version) {
        return classad::callProblem(node.name(), node.children().size(), version).has_value();
      };
      return node.kind() == classad::Kind::Call && failsIn({25, 12, 2}) && !failsIn({25, 13, 2});
    });
  });
}

FeltKnobs hasTooLongChain(const Host& /*older*/, const Host& newer) {
  return siteKnobs(newer, [](const pool::Knob& knob) { return classad::hasOverlongChain(knob.expr()); });
}

constexpr std::optional<pool::DaemonKind> kAnyHost;
constexpr pool::DaemonKind kOnStartd = pool::DaemonKind::Startd;
constexpr pool::DaemonKind kOnSchedd = pool::DaemonKind::Schedd;

// clang-format off
constexpr std::array kReleaseChanges = std::to_array<ReleaseChange>({
    {{8, 7, 1}, kAnyHost, [](const Host&, const Host& host) {
       return feltIf(host.knob("DAEMON_LIST").lists("JOB_ROUTER") && !sets(host, {"JOB_ROUTER_ROUND_ROBIN_SELECTION"})); },
     "The job router takes the first route that matches, and no longer takes them in turn. "
     "JOB_ROUTER_ROUND_ROBIN_SELECTION = True brings that back."},
    {{8, 8}, pool::DaemonKind::Negotiator, [](const Host&, const Host& host) { return sets(host, {"PREEMPTION_REQUIREMENTS"}); },
     "The negotiator no longer tests by itself that the preempting user has the better priority. "
     "The policy must test it."},
    {{8, 9}, kAnyHost, [](const Host&, const Host& host) { return feltIf(!host.knob("ALLOW_DAEMON").isSet()); },
     "ALLOW_DAEMON no longer falls back to ALLOW_WRITE. Set it."},
    {{8, 9, 3}, kOnStartd, [](const Host&, const Host& host) {
       return sets(host, {"SINGULARITY_MOUNT_HOME"}) ? std::nullopt : sets(host, {"SINGULARITY_JOB"}); },
     "Singularity jobs no longer see the user's home directory. Add it to SINGULARITY_BIND_EXPR if they need it."},
    {{8, 9, 8}, kAnyHost, [](const Host&, const Host& host) { return sets(host, {"SHARED_PORT_PORT"}); },
     "SHARED_PORT_PORT takes effect on every host, not only on the central manager."},
    {{9, 0}, kAnyHost, always,
     "The packages no longer trust hosts by name or address: they install 'use SECURITY : recommended_v9_0', "
     "which needs tokens or another way to authenticate."},
    {{9, 0}, kOnStartd, [](const Host&, const Host& host) { return sets(host, {"EXECUTE"}); },
     "An execute directory on NFS with root squash needs mode 1777."},
    {{9, 0}, kOnStartd, hasGpus,
     "GPUs are named by their UUID, not by their index, and their use is monitored. "
     "Add -by-index to GPU_DISCOVERY_EXTRA to keep the old names."},
    {{9, 1, 3}, kOnSchedd, always,
     "A job's own policy, such as periodic_hold or on_exit_remove, is ignored when it is UNDEFINED. "
     "It no longer puts the job on hold."},
    {{9, 10}, kAnyHost, usesPatterns,
     "Regular expressions are read by PCRE2, which refuses a '-' inside [ ] unless it is a range or comes last."},
    {{10, 0}, kAnyHost, [](const Host&, const Host& host) { return leavesAlone(host, {"TRUST_DOMAIN"}); },
     "TRUST_DOMAIN defaults to UID_DOMAIN, not to COLLECTOR_HOST, so tokens that were issued before are refused. "
     "Set it to the 'iss' that condor_token_list shows."},
    {{10, 0}, kAnyHost, [](const Host& older, const Host& host) {
       const FeltKnobs users = uses(host, {"CUDACapability", "CUDAGlobalMemoryMb", "CUDADeviceName", "CUDADriverVersion"});
       return users ? users : hasGpus(older, host); },
     "Slots describe each GPU by itself, and no longer advertise CUDACapability and its like. "
     "Jobs should use require_gpus."},
    {{10, 4}, kOnSchedd, [](const Host&, const Host& host) {
       return feltIf(!equalsIgnoreCase(host.knob("DAGMAN_MANAGER_JOB_APPEND_GETENV").text(), "true")); },
     "DAGMan and its PRE and POST scripts get only a few of the user's environment variables. "
     "List others in DAGMAN_MANAGER_JOB_APPEND_GETENV, or set it to True for all."},
    {{10, 4}, kAnyHost, losesDesktopMacros,
     "$(KeyboardBusy), $(CpuBusy), $(ActivationTimer) and the other desktop macros are no longer built in. "
     "Add 'use FEATURE : POLICY_EXPR_FRAGMENTS'."},
    {{10, 4}, kOnStartd, [](const Host&, const Host& host) { return uses(host, {"CpuBusyTime"}); },
     "Only the desktop policies advertise CpuBusyTime, and as the time at which the CPU became busy. "
     "Use their $(CpuBusyTimer) for how long it has been."},
    {{10, 5}, kOnSchedd, always,
     "The schedd keeps user records in its job queue, which releases before 10.0.4, and 10.1 to 10.4, cannot read. "
     "There is no going back to them."},
    {{10, 8}, kOnStartd, [](const Host&, const Host& host) { return leavesAlone(host, {"CGROUP_MEMORY_LIMIT_POLICY"}); },
     "A job that uses more memory than its slot has is put on hold. CGROUP_MEMORY_LIMIT_POLICY = none lets it run."},
    {{23, 0}, kOnStartd, becomesPartitionable,
     "A machine with no slot types has one partitionable slot. 'use FEATURE : StaticSlots' keeps a slot for each core."},
    {{23, 0}, kOnStartd, losesRank,
     "On that partitionable slot, RANK no longer makes one job preempt another."},
    {{23, 5}, kOnStartd, detectsGpusUnasked,
     "A machine finds its GPUs and offers them to jobs without being asked. STARTD_DETECT_GPUS = False stops that."},
    {{23, 7}, kAnyHost, always,
     "A token is used only if it and its directory belong to the user that reads it, and nobody else can read them. "
     "condor_upgrade_check tests this on the host."},
    {{23, 7}, kOnSchedd, always,
     "More than one queue statement in a submit file is deprecated."},
    {{23, 9}, kAnyHost, usesUnitSuffixes,
     "An expression may no longer have a number with a unit, such as 10K or 2G. Write the number out."},
    {{23, 9}, kAnyHost, usesPoolPassword,
     "The pool password authenticates a daemon as condor@password, not as condor_pool@ and the UID_DOMAIN. "
     "ALLOW and DENY lists must follow."},
    {{23, 10}, kAnyHost, [](const Host&, const Host& host) { return isRegrouped(host, {23, 9, 6}, {23, 10, 1}); },
     "'?:' binds more tightly than any other operator, which regroups an expression. Add parentheses."},
    {{24, 2}, kOnStartd, [](const Host&, const Host& host) { return feltIf(planOf(host).hasStatic()); },
     "A static slot refuses a job that requests more than the slot has, whatever the job's own requirements say."},
    {{24, 4}, kOnStartd, [](const Host&, const Host& host) { return sets(host, {"*EXECUTE"}); },
     "The execute directory must belong to the user condor, and the startd no longer corrects its mode."},
    {{24, 4}, kAnyHost, [](const Host&, const Host& host) { return feltIf(host.knob("DAEMON_LIST").lists("CREDD")); },
     "The credd is reached through the shared port, and no longer listens on port 9620."},
    {{24, 8}, kAnyHost, [](const Host&, const Host& host) { return uses(host, {"ToE"}); },
     "Jobs no longer have the attribute ToE. Use VacateReason and VacateReasonCode."},
    {{25, 0}, kOnSchedd, always,
     "The Python modules htcondor and classad are gone. Scripts must import htcondor2 and classad2."},
    {{25, 2}, kOnSchedd, [](const Host&, const Host& host) { return leavesAlone(host, {"JOB_DEFAULT_REQUESTMEMORY"}); },
     "A job with no request_memory asks for 128 MiB, and no longer for what it used before. "
     "Set JOB_DEFAULT_REQUESTMEMORY to suit your jobs."},
    {{25, 4}, kOnStartd, [](const Host&, const Host& host) { return leavesAlone(host, {"STARTER_NESTED_SCRATCH"}); },
     "A job runs in dir_NNN/scratch, not in dir_NNN. STARTER_NESTED_SCRATCH = False keeps the old place."},
    {{25, 4}, kOnStartd, always,
     "A slot's Disk is a fixed amount, not a share of the free space, so a dynamic slot gets little more than its job requests."},
    {{25, 8}, kOnSchedd, always,
     "Enabling or disabling a user needs ADMINISTRATOR authorization, and the submit command copy_to_spool is gone."},
    {{25, 11}, kOnSchedd, [](const Host&, const Host& host) { return leavesAlone(host, {"MAX_CONCURRENT_UPLOADS_PER_USER"}); },
     "A user who fills a fifth of the queue for input transfers gets no new matches. "
     "MAX_CONCURRENT_UPLOADS_PER_USER = 0 turns that off."},
    {{25, 11}, kAnyHost, [](const Host&, const Host& host) { return uses(host, {"Activity"}); },
     "A claimed slot has the new activity \"Cleaning\" while its starter finishes, and matches no new work then."},
    {{25, 13}, kAnyHost, [](const Host&, const Host& host) { return isRegrouped(host, {25, 12, 2}, {25, 13, 2}); },
     "'? :' with a space binds as tightly as '?:', which regroups an expression. Add parentheses."},
    {{25, 13}, kAnyHost, hasTooLongChain,
     "An expression with more than 400 operators in a row fails. Use member() or stringListMember()."},
    {{25, 13}, kAnyHost, miscasesVersionFunctions,
     "versionGE() and its like work in any letter case. A call in another case used to be ERROR."},
    {{25, 13}, kAnyHost, [](const Host&, const Host& host) { return sets(host, {"*CREDMON_PROVIDER_NAME*", "*_CLIENT_ID"}); },
     "The name of a credential provider may no longer have an underscore. CREDMON_ALLOW_SPECIAL_CHAR_NAMES = True allows it."},
});
// clang-format on

}  // namespace

std::span<const ReleaseChange> releaseChanges() { return kReleaseChanges; }

}  // namespace condor_policy::diff
