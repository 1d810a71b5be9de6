#include "explain/hold/kinds.h"

#include <array>

#include "engine/history/codes.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::hold {
namespace {

struct PlainCode {
  int number;
  std::string_view kind;
  std::string_view what;
  std::string_view fix;
  std::string_view forAdministrator = {};
  std::string_view command = {};
  bool mayBeTheMachine = false;
};

constexpr bool kMachine = true;
constexpr std::string_view kTellTheAdministrator =
    "Tell the administrator: nothing in the submit file causes this.";
constexpr std::string_view kTriesAgain =
    "HTCondor tries again by itself; if it keeps happening, tell the administrator.";

constexpr auto kPlainCodes = std::to_array<PlainCode>({
    {2, "grid", "the grid site reported an error",
     "Check grid_resource, and ask the site what the error means.", "", "grid_resource"},
    {11, "transfer-protocol", "the two sides of a file transfer did not understand each other",
     "Try again; if it keeps happening, tell the administrator.",
     "Compare the ShadowLog and the StarterLog for that time.", "", kMachine},
    {15, "submitted-on-hold", "its submit file asked for that (hold = true)",
     "Release it when it is ready to run.", "", "hold"},
    {16, "spooling", "its input files are still being copied to the submit host",
     R"(It is released by itself once condor_submit -spool or -remote has finished; if that was interrupted, remove the job and submit it again.)"},
    {17, "version-mismatch", R"(its program was linked for another release of HTCondor's standard universe)",
     "Link it again with condor_compile, or use the vanilla universe.", "", "universe"},
    {18, "transfer-protocol", "a file transfer got no valid go-ahead from the other side",
     "Try again; if it keeps happening, tell the administrator.",
     "Compare the ShadowLog and the StarterLog for that time.", "", kMachine},
    {19, "hook", "the machine's hook for preparing jobs failed or refused it",
     "Do as the reason says, or tell the administrator.",
     R"(See the machine's <Keyword>_HOOK_PREPARE_JOB; the subcode is its exit status, or minus the signal that ended it.)",
     "", kMachine},
    {20, "missed-start-time", "it was not on a machine by the time at which it was due to start",
     R"(Allow a late start with deferral_window, or get a slot earlier with deferral_prep_time.)", "",
     "deferral_window"},
    {22, "event-log", "its event log could not be opened",
     R"(Make sure that the folder of the file that log names exists, and that you can write there.)", "",
     "log"},
    {23, "user-account", "HTCondor could not act as the job's owner on the submit host",
     kTellTheAdministrator,
     R"(Check that the account exists on the submit host; on Windows, that its password is stored (condor_store_cred).)"},
    {24, "version-mismatch", "the submit host has no condor_shadow for a job of this universe",
     "Check universe, and tell the administrator.", "Check the SHADOW setting of the submit host.",
     "universe"},
    {25, "cron-settings", "its cron schedule is not valid",
     R"(Correct cron_minute, cron_hour, cron_day_of_month, cron_month or cron_day_of_week.)", "",
     "cron_minute"},
    {28, "sandbox-owner", "glexec could not hand the job's scratch folder to its user",
     "Check that the job's proxy is valid, and tell the administrator.", "Check glexec on the machine.", "",
     kMachine},
    {29, "sandbox-owner", "the machine could not hand the job's scratch folder to its user",
     kTellTheAdministrator, "Check privilege separation on the machine.", "", kMachine},
    {30, "sandbox-owner", "glexec could not take the job's scratch folder back from its user",
     R"(Check that the job's proxy has not expired, and tell the administrator.)",
     "Check glexec on the machine.", "", kMachine},
    {31, "sandbox-owner", "the machine could not take the job's scratch folder back from its user",
     kTellTheAdministrator, "Check privilege separation on the machine.", "", kMachine},
    {32, "transfer-limit", "its input files are larger than is allowed",
     "Send less, fetch large files by URL, or raise max_transfer_input_mb.",
     "MAX_TRANSFER_INPUT_MB is the limit for jobs that set none.", "max_transfer_input_mb"},
    {33, "transfer-limit", "its output files are larger than is allowed",
     R"(Name only what you need in transfer_output_files, or raise max_transfer_output_mb.)",
     "MAX_TRANSFER_OUTPUT_MB is the limit for jobs that set none.", "max_transfer_output_mb"},
    {36, "checkpoint", "its checkpoint failed",
     R"(Check that the program exits with checkpoint_exit_code after saving, and writes every file in transfer_checkpoint_files.)",
     "", "checkpoint_exit_code"},
    {37, "cloud", "its request to EC2 is wrong", "Correct the ec2_* commands or grid_resource.", "",
     "grid_resource"},
    {38, "cloud", "HTCondor failed in handling its EC2 request",
     "Check grid_resource, and tell the administrator.", "See the GridmanagerLog."},
    {39, "cloud", "the submit host is not set up for EC2", kTellTheAdministrator,
     "Set EC2_GAHP on the submit host."},
    {40, "cloud", "EC2 could not be reached", "Check the URL in grid_resource, and try again.", "",
     "grid_resource"},
    {41, "cloud", "EC2 reported an error", "Look at the instance in the provider's console, and try again."},
    {42, "cloud", "HTCondor lost track of its EC2 instance, which may still be running",
     R"(Find the instance in the provider's console and stop it, or it may go on costing money.)"},
    {43, "pre-script", "the command that runs before its program (PreCmd) failed",
     "Correct +PreCmd, and transfer it with the job.", "", "+PreCmd"},
    {44, "post-script", "the command that runs after its program (PostCmd) failed",
     "Correct +PostCmd, and transfer it with the job.", "", "+PostCmd"},
    {46, "time-limit",
     R"(it had its slot for longer than allowed_job_duration, which counts file transfers too)",
     "Raise allowed_job_duration, or make the job shorter.", "", "allowed_job_duration"},
    {47, "time-limit", "it ran for longer than allowed_execute_duration",
     R"(Raise allowed_execute_duration, or have the job save its progress (checkpoint_exit_code), which starts the count anew.)",
     "", "allowed_execute_duration"},
    {48, "hook", "the submit host's hook for preparing jobs failed or refused it",
     "Do as the reason says, or tell the administrator.",
     R"(See the submit host's <Keyword>_HOOK_SHADOW_PREPARE_JOB; the subcode is its exit status.)"},
    {49, "user-account", "it could not be run under the Unix group that it asks for",
     "Name a group that you belong to in primary_unix_group.", "", "primary_unix_group"},
    {1002, "shadow-failure", R"(the process that looks after it on the submit host (condor_shadow) failed)",
     kTriesAgain, "See the ShadowLog for that time."},
    {1003, "start-failure", "it could not be prepared for running", kTriesAgain,
     "See the ShadowLog and the machine's StarterLog for that time.", "", kMachine},
    {1006, "slot-refused", "the slot that it was given would not start it", kTriesAgain,
     "The machine's StartLog says why.", "", kMachine},
    {1007, "starter-failure", "the process that looks after it on the machine (condor_starter) failed",
     kTriesAgain, "See the machine's StarterLog for that time.", "", kMachine},
    {1020, "virtual-machine", "its virtual machine failed",
     "Check the vm_* commands; if they are right, tell the administrator.", "See the machine's VMGahpLog.",
     "vm_type", kMachine},
    {1021, "container", "the machine lost track of its container", kTriesAgain,
     "Check the container runtime on the machine.", "", kMachine},
    {1024, "scratch-folder", "the machine could not make a scratch folder for it", kTriesAgain,
     R"(Check the machine's EXECUTE folder: its space, its owner and its volume group.)", "", kMachine},
    {1026, "slot-refused", "the slot found an attribute of the job missing or invalid",
     "Check the job's own attributes (+Name), and tell the administrator.",
     "The machine's StartLog names the attribute."},
    {1027, "slot-refused", "the slot no longer matched it when it was about to start",
     R"(HTCondor tries again by itself; if it keeps happening, see whether requirements reads something that changes.)",
     R"(A START that holds for the partitionable slot but not for a dynamic one does this.)", "requirements",
     kMachine},
    {1028, "slot-refused", "the slot was still cleaning up after another job", kTriesAgain, "", "", kMachine},
    {1029, "slot-refused", "the claim on the slot had reached its age limit (CLAIM_WORKLIFE)", kTriesAgain,
     "", "", kMachine},
    {1030, "slot-refused", "the slot was given to another job before it started", kTriesAgain, "", "",
     kMachine},
    {1031, "slot-refused", "the slot is broken", kTriesAgain, "The machine's StartLog says more.", "",
     kMachine},
    {1032, "slot-refused", "the slot was busy", kTriesAgain, "", "", kMachine},
    {1033, "slot-refused", "the slot was no longer claimed", kTriesAgain, "", "", kMachine},
    {1034, "slot-refused", "the machine did not know the claim on the slot", kTriesAgain, "", "", kMachine},
    {1035, "slot-refused", "the claim on the slot had been used up", kTriesAgain, "", "", kMachine},
    {1036, "slot-refused", "the slot is unhealthy", kTriesAgain, "The machine's StartLog says more.", "",
     kMachine},
});

struct PlainSubcode {
  int code;
  int subcode;
  std::string_view what;
};

constexpr std::array kPlainSubcodes = {
    PlainSubcode{36, -1, "the saved files could not be sent"},
    PlainSubcode{37, 1, "no public key file is set (ec2_access_key_id)"},
    PlainSubcode{37, 2, "no private key file is set (ec2_secret_access_key)"},
    PlainSubcode{37, 4, "grid_resource lacks the service's URL"},
    PlainSubcode{37, 9, "the keys were not accepted"},
    PlainSubcode{37, 10, "this server cannot use an existing SSH key pair"},
    PlainSubcode{37, 20, "someone cancelled the request"},
    PlainSubcode{38, 3, "the grid type is not ec2"},
    PlainSubcode{38, 5, "no grid type is set"},
    PlainSubcode{38, 7, "the job's grid id is not one of EC2"},
    PlainSubcode{38, 21, "the instance is in an unexpected state"},
    PlainSubcode{39, 6, "EC2_GAHP is not set"},
    PlainSubcode{40, 11, "while making an SSH key pair"},
    PlainSubcode{40, 12, "while starting an instance"},
    PlainSubcode{40, 17, "while asking for a spot instance"},
    PlainSubcode{41, 13, "the instance ended abnormally"},
    PlainSubcode{41, 14, "the instance ended for an unknown reason"},
    PlainSubcode{41, 22, "the service was down for too long"},
    PlainSubcode{42, 15, "the connection failed while stopping it"},
    PlainSubcode{42, 16, "stopping it failed too often"},
    PlainSubcode{42, 17, "the connection failed while cancelling the spot request"},
    PlainSubcode{42, 18, "cancelling the spot request failed too often"},
    PlainSubcode{42, 19, "the spot request was gone before it named its instance"},
    PlainSubcode{1003, 1, "the answer about its common input files was not understood"},
    PlainSubcode{1003, 2, "its common input files could not be transferred"},
    PlainSubcode{1003, 3, "its common input files could not be mapped into its scratch folder"},
    PlainSubcode{1003, 4, "the slot could not be marked as having its common input files"},
    PlainSubcode{1003, 5, "the answer to marking the slot was not understood"},
    PlainSubcode{1003, 6, "the slot's resources could not be offered to other jobs"},
    PlainSubcode{1003, 7, "the name of its set of common input files is wrong"},
};

}  // namespace

std::optional<Diagnosis> diagnosePlainCode(const HoldRecord& record) {
  const PlainCode* known = firstWith(kPlainCodes, &PlainCode::number, record.code);
  if (known == nullptr) return std::nullopt;
  const PlainSubcode* detail = firstThat(kPlainSubcodes, [&](const PlainSubcode& one) {
    return one.code == record.code && one.subcode == record.subcode;
  });
  // The stock reasons of these two only say the same again.
  const std::string quoted = history::isPartOfSubmitting(record.code) ? "" : quoteReason(record.reason);
  return Diagnosis{.kind = std::string(known->kind),
                   .what = cat(known->what, detail != nullptr ? cat(": ", detail->what) : quoted),
                   .fix = std::string(known->fix),
                   .forAdministrator = std::string(known->forAdministrator),
                   .command = std::string(known->command),
                   .mayBeTheMachine = known->mayBeTheMachine};
}

}  // namespace condor_policy::hold
