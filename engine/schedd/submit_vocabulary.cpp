#include "engine/schedd/submit_vocabulary.h"

#include <algorithm>
#include <array>

#include "engine/facts/policy.h"
#include "engine/facts/submit_commands.h"
#include "engine/source/text.h"

namespace condor_policy::schedd {
namespace {

constexpr auto kText = CommandForm::Text;
constexpr auto kBoolean = CommandForm::Boolean;
constexpr auto kInteger = CommandForm::Integer;

constexpr std::array kSimpleCommands = std::to_array<SimpleCommand>({
    {"batch_name", "JobBatchName", kText},
    {"description", "JobDescription", kText},
    {"project_name", "ProjectName", kText},
    {"transfer_output_files", "TransferOutput", kText},
    {"transfer_checkpoint_files", "TransferCheckpoint", kText},
    {"transfer_output_remaps", "TransferOutputRemaps", kText},
    {"transfer_plugins", "TransferPlugins", kText},
    {"output_destination", "OutputDestination", kText},
    {"checkpoint_destination", "CheckpointDestination", kText},
    {"grid_resource", "GridResource", kText},
    {"docker_image", "DockerImage", kText},
    {"docker_network_type", "DockerNetworkType", kText},
    {"container_image", "ContainerImage", kText},
    {"notify_user", "NotifyUser", kText},
    {"job_machine_attrs", "JobMachineAttrs", kText},
    {"job_ad_information_attrs", "JobAdInformationAttrs", kText},
    {"primary_unix_group", "PrimaryUnixGroup", kText},
    {"use_oauth_services", "OAuthServicesNeeded", kText},
    {"x509userproxy", "x509userproxy", kText},
    {"prio", "JobPrio", kInteger},
    {"priority", "JobPrio", kInteger},
    {"checkpoint_exit_code", "SuccessCheckpointExitCode", kInteger},
    {"success_exit_code", "JobSuccessExitCode", kInteger},
    {"max_retries", "JobMaxRetries", kInteger},
    {"job_machine_attrs_history_length", "JobMachineAttrsHistoryLength", kInteger},
    {"core_size", "CoreSize", kInteger},
    {"match_list_length", "LastMatchListLength", kInteger},
    {"preserve_relative_paths", "PreserveRelativePaths", kBoolean},
    {"transfer_container", "TransferContainer", kBoolean},
    {"stream_input", "StreamIn", kBoolean},
    {"stream_output", "StreamOut", kBoolean},
    {"stream_error", "StreamErr", kBoolean},
    {"want_io_proxy", "WantIOProxy", kBoolean},
    {"want_job_networking", "WantJobNetworking", kBoolean},
    {"run_as_owner", "RunAsOwner", kBoolean},
    {"log_xml", "UserLogUseXML", kBoolean},
    {"skip_if_dataflow", "SkipIfDataflow", kBoolean},
    {"max_job_retirement_time", "MaxJobRetirementTime"},
    {"job_max_vacate_time", "JobMaxVacateTime"},
    {"want_graceful_removal", "WantGracefulRemoval"},
    {"job_lease_duration", "JobLeaseDuration"},
    {"keep_claim_idle", "KeepClaimIdle"},
    {"next_job_start_delay", "NextJobStartDelay"},
    {"noop_job", "IsNoopJob"},
    {"max_transfer_input_mb", "MaxTransferInputMB"},
    {"max_transfer_output_mb", "MaxTransferOutputMB"},
    {"allowed_job_duration", "AllowedJobDuration"},
    {"allowed_execute_duration", "AllowedExecuteDuration"},
    {"concurrency_limits_expr", "ConcurrencyLimits"},
    {"periodic_hold", "PeriodicHold"},
    {"periodic_hold_reason", "PeriodicHoldReason"},
    {"periodic_hold_subcode", "PeriodicHoldSubCode"},
    {"periodic_release", "PeriodicRelease"},
    {"periodic_remove", "PeriodicRemove"},
    {"periodic_vacate", "PeriodicVacate"},
    {"on_exit_hold", "OnExitHold"},
    {"on_exit_hold_reason", "OnExitHoldReason"},
    {"on_exit_hold_subcode", "OnExitHoldSubCode"},
    {"on_exit_remove", "OnExitRemove"},
    {"leave_in_queue", "LeaveJobInQueue"},
});

// The table of facts has the commands with an underscore in their names. These are the rest.
constexpr std::string_view kOneWordCommands =
    "arguments description environment error executable getenv hold initialdir input jobset log manifest "
    "notification output priority rank requirements shell universe x509userproxy";
constexpr std::string_view kOtherSpellings =
    "arguments2 args env environment2 stdin stdout stderr preferences rendezvousdir rendezvousdirectory iwd "
    "initial_dir job_iwd Cmd NiceUser AccountingGroup AcctGroup AcctGroupUser MachineCount NodeCount "
    "TransferInputFiles TransferOutputFiles ShouldTransferFiles WhenToTransferOutput UseOAuthServices "
    "WantNameTag TransferExecutable UserLog JobUniverse ImageSize DiskUsage KillSig RemoveKillSig "
    "HoldKillSig JobNotification GetEnv GPUsMinCapability GPUsMaxCapability GPUsMinMemory GPUsMinRuntime "
    "RequestCpus RequestMemory RequestDisk RequestGPUs RequireGPUs materialize_max_idle DAG_STATUS "
    "FAILED_COUNT JOB RETRY";
constexpr std::string_view kCommandFamilies =
    "MY.* request_* require_* remote_* ec2_tag_* ec2_parameter_* cloud_label_* transform_body_* "
    "*_container_port *_oauth_permissions* *_oauth_resource* *_oauth_options* SubmitWarn* SubmitFail* "
    "SubmitAllow* SubmitMatch*";

}  // namespace

std::span<const SimpleCommand> simpleCommands() { return kSimpleCommands; }

std::vector<std::string> submitCommandNames(CondorVersion version) {
  std::vector<std::string> names = facts::allSubmitCommands();
  std::erase_if(names, [version](const std::string& name) {
    return facts::whySubmitCommandIsUnread(name, version).has_value();
  });
  for (const std::string_view name : splitAny(kOneWordCommands)) names.emplace_back(name);
  for (const char* resource : {"cpus", "memory", "disk", "gpus"}) names.push_back(cat("request_", resource));
  return names;
}

bool isSubmitCommand(std::string_view name) {
  static const auto known = [] {
    const std::vector<std::string> listed = facts::allSubmitCommands();
    NameSet names(listed.begin(), listed.end());
    for (const std::string_view list : {kOneWordCommands, kOtherSpellings}) {
      for (const std::string_view word : splitAny(list)) names.emplace(word);
    }
    for (const SimpleCommand& simple : kSimpleCommands)
      names.insert({std::string(simple.name), std::string(simple.attribute)});
    return names;
  }();
  return known.contains(name) || facts::isListedIn(kCommandFamilies, name);
}

bool takesExpression(std::string_view command) {
  return facts::isListedIn("MY.* request_* require_* gpus_m* requirements rank retry_until", command) ||
         std::ranges::any_of(kSimpleCommands, [command](const SimpleCommand& one) {
           return one.form == CommandForm::Expression && equalsIgnoreCase(one.name, command);
         });
}

bool isIncidental(std::string_view command) {
  return facts::isListedIn(
      "arguments args environment env input output error stdin stdout stderr log initialdir initial_dir "
      "transfer_output_files shell",
      command);
}

}  // namespace condor_policy::schedd
