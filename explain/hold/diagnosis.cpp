#include "explain/hold/diagnosis.h"

#include <array>

#include "engine/history/codes.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"
#include "explain/hold/kinds.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::hold {
namespace {

namespace code = history::code;

constexpr int kCredential = 4;
constexpr int kCannotExecute = 6;
constexpr int kCannotOpenOutput = 7;
constexpr int kCannotOpenInput = 8;
constexpr int kCannotStreamOutput = 9;
constexpr int kCannotStreamInput = 10;
constexpr int kInitialFolder = 14;
constexpr int kDockerImage = 35;
constexpr int kSingularityTest = 45;

struct StockWords {
  std::string_view words;
  int code;
};

// The first that fits counts, so the rules, which quote any expression, come first.
constexpr std::array kStockWords = {
    StockWords{"The job attribute ", code::kJobPolicy},
    StockWords{"The system macro ", code::kSystemPolicy},
    StockWords{"(by user ", code::kUserRequest},
    StockWords{"via condor_hold", code::kUserRequest},
    StockWords{"max total upload bytes", 32},
    StockWords{"MAX_TRANSFER_INPUT_MB", 32},
    StockWords{"max total download bytes", 33},
    StockWords{"Transfer output files failure", code::kTransferOutput},
    StockWords{"Transfer input files failure", code::kTransferInput},
    StockWords{" failed to send file", code::kTransferInput},
    StockWords{"FILETRANSFER:", code::kTransferInput},
    StockWords{"Failed to transfer files", code::kTransferInput},
    StockWords{"memory limit of ", code::kOutOfResources},
    StockWords{"an out-of-memory event", code::kOutOfResources},
    StockWords{"exceeded allocated disk", code::kOutOfResources},
    StockWords{"exceeded request_disk", code::kOutOfResources},
    StockWords{"Failed to execute '", kCannotExecute},
    StockWords{"' as standard input", kCannotOpenInput},
    StockWords{"' as standard ", kCannotOpenOutput},
    StockWords{"Cannot access initial working directory", kInitialFolder},
    StockWords{"submitted on hold", code::kSubmittedOnHold},
    StockWords{"Spooling input data files", code::kSpoolingInput},
    StockWords{"Failed to initialize user log", 22},
    StockWords{"Job credentials are not available", kCredential},
    StockWords{"Proxy about to expire", kCredential},
    StockWords{"Singularity test failed", kSingularityTest},
    StockWords{"exceeded allowed job duration", code::kJobDurationExceeded},
    StockWords{"exceeded allowed execute duration", code::kJobExecuteExceeded},
};

std::string attributeOf(const HoldRecord& record, std::string_view name) {
  return record.ad != nullptr ? record.ad->string(name) : "";
}

Diagnosis diagnoseUserHold(const HoldRecord& record) {
  const std::string_view reason = record.reason;
  const std::size_t at = reason.rfind("(by user ");
  const std::string_view user =
      at == std::string_view::npos ? "" : textBetween(reason.substr(at), "user ", ")");
  const bool isStock = reason.starts_with("via condor_");
  return {.kind = "user-hold",
          .what = cat(user.empty() ? "someone" : user, " ran condor_hold",
                      isStock ? "" : quoteReason(reason.substr(0, at))),
          .subject = std::string(user)};
}

Diagnosis diagnoseCredential(const HoldRecord& record) {
  const bool proxy = mentionsAny(record.reason, {"proxy", "x509"});
  const std::string file = proxy ? attributeOf(record, "x509userproxy") : "";
  return {.kind = "credentials",
          .what = cat(proxy ? "its X.509 proxy" : "a credential that it needs", file.empty() ? "" : " ", file,
                      " is missing, not valid or about to expire", quoteReason(record.reason)),
          .fix = proxy ? "Renew the proxy that x509userproxy names (voms-proxy-init), for longer than the "
                         "job waits and runs."
                       : "Get the tokens that use_oauth_services names anew, by submitting a job or with "
                         "condor_store_cred; for Kerberos, run kinit first.",
          .forAdministrator =
              proxy ? "" : "Check that the credential monitor runs on the submit host, and see its log.",
          .subject = file,
          .command = proxy ? "x509userproxy" : "use_oauth_services"};
}

Diagnosis diagnoseContainer(const HoldRecord& record) {
  const bool isDocker = !attributeOf(record, "DockerImage").empty() ||
                        (record.code != kSingularityTest && attributeOf(record, "ContainerImage").empty());
  const std::string image = attributeOf(record, isDocker ? "DockerImage" : "ContainerImage");
  Diagnosis found{
      .kind = "container", .subject = image, .command = isDocker ? "docker_image" : "container_image"};
  const std::string named = cat("its container image", image.empty() ? "" : " ", image);
  const std::string_view reason = record.reason;
  if (mentionsAny(reason, {"executable file not found", "exec format error", "architecture"})) {
    found.what = cat("its program cannot be run in ", named, quoteReason(reason));
    found.fix = cat("Check that executable is in the image or is transferred, and that ", found.command,
                    " is built for the machine's processor.");
  } else if (mentionsAny(reason, {"toomanyrequests", "rate limit"})) {
    found.what = cat("the registry refused ", named, ": it has had too many requests");
    found.fix = cat("Try again later, or name a copy in another registry in ", found.command, ".");
    found.mayBeTheMachine = true;
  } else if (!mentionsAny(reason, {"while mounting", "mount source", "bind source"}) &&
             mentionsAny(reason, {"manifest", "not found", "does not exist", "no such file", "no such image",
                                  "access denied", "unable to find image", "invalid reference"})) {
    found.what = cat(named, " could not be found or fetched", quoteReason(reason));
    found.fix =
        cat("Check the name and tag in ", found.command, ", and that the machine may read the image.");
  } else {
    found.what = cat("a container could not be started from ", named, quoteReason(reason));
    found.fix =
        cat("Try ", found.command, " by hand; if it works, tell the administrator which machine failed.");
    found.forAdministrator =
        "Check the container runtime on the machine, and the space that it has for images.";
    found.mayBeTheMachine = true;
  }
  return found;
}

Diagnosis diagnoseExecutable(const HoldRecord& record) {
  const std::string_view reason = record.reason;
  if (mentionsAny(reason, {"running docker job"})) return diagnoseContainer(record);
  const std::string_view path = textBetween(reason, "Failed to execute '", "'");
  const bool wasTransferred = withinScratch(path) != path || path.ends_with("condor_exec.exe");
  std::string name(wasTransferred ? fileName(path) : path);
  if (name.empty() || name == "condor_exec.exe") name = attributeOf(record, "Cmd");
  Diagnosis found{.kind = "executable", .subject = name, .command = "executable"};
  const std::string program = cat("its executable", name.empty() ? "" : " ", name);
  const std::string_view interpreter = textBetween(reason, "invalid interpreter (", ")");
  const int error = errorNumberOf(reason, record.subcode);
  if (!interpreter.empty() || (error == kNoSuchFile && wasTransferred)) {
    found.what = cat("the interpreter", interpreter.empty() ? "" : " ", interpreter, " that ", program,
                     " needs is not on the machine");
    found.fix =
        "Check the script's #! line, and that it has Unix line ends (dos2unix); for a compiled program, "
        "check that it is built for that system.";
  } else if (error == kNoSuchFile) {
    found.what = cat(program, ", or the interpreter on its #! line, does not exist on the machine");
    found.fix =
        "Correct executable, or send it along with transfer_executable = true and should_transfer_files = "
        "yes.";
    found.mayBeTheMachine = true;
  } else if (error == kPermissionDenied) {
    found.what = cat(program, " may not be executed on the machine");
    found.fix = "Make it executable (chmod +x), and check that the job's user may enter its folder.";
  } else if (error == kNotAProgram) {
    found.what = cat(program, " is neither a program for that machine nor a script that starts with #!");
    found.fix = "Make #!/bin/bash or the like its very first line, or build it for the machine's processor.";
  } else if (error == kArgumentsTooLong) {
    found.what = "its arguments and environment are too long for the system";
    found.fix = "Pass long lists in a file, and do without getenv = true.";
    found.command = "arguments";
  } else {
    found.what = cat(program, " could not be started", quoteReason(reason));
    found.fix = "Check executable, and that it runs by hand on such a machine.";
    found.mayBeTheMachine = true;
  }
  return found;
}

Diagnosis diagnoseStandardFile(const HoldRecord& record) {
  const bool input = record.code == kCannotOpenInput || record.code == kCannotStreamInput;
  const bool streamed = record.code == kCannotStreamInput || record.code == kCannotStreamOutput;
  const std::string command = input ? "input" : hasText(record.reason, "standard error") ? "error" : "output";
  std::string path(textBetween(record.reason, "'", "'"));
  if (path.empty()) path = attributeOf(record, input ? "In" : command == "error" ? "Err" : "Out");
  const int error = errorNumberOf(record.reason, record.subcode);
  const bool noRoom = !input && (error == kDiskFull || error == kOverQuota);
  const std::string why =
      error == kNoSuchFile && !input ? ": its folder does not exist" : errorOrReason(error, record.reason);
  return {.kind = "standard-file",
          .what = cat("its ", command, " file", path.empty() ? "" : " ", path, " could not be opened on the ",
                      streamed ? "submit host" : "machine", why),
          .fix = cat(input    ? "Make sure that the file can be read"
                     : noRoom ? "Make room in its folder"
                              : "Make sure that its folder exists and can be written",
                     ", or correct ", command,
                     streamed || noRoom
                         ? "."
                         : "; if the machine does not share that folder, set should_transfer_files = yes."),
          .subject = path,
          .command = command,
          .mayBeTheMachine = !streamed && !noRoom};
}

Diagnosis diagnoseInitialFolder(const HoldRecord& record) {
  std::string folder(textBetween(record.reason, "working directory ", ": "));
  if (folder.empty()) folder = attributeOf(record, "Iwd");
  const std::string why = errorOrReason(errorNumberOf(record.reason, record.subcode), record.reason);
  return {.kind = "initial-folder",
          .what = cat("the folder that it runs from", folder.empty() ? "" : cat(", ", folder, ','),
                      " cannot be used", why),
          .fix =
              "Create it or make it accessible, or correct initialdir, which is the folder that you "
              "submitted from unless set.",
          .subject = folder,
          .command = "initialdir"};
}

// A failure with no code, or with one that says no more than who failed.
Diagnosis diagnoseFailure(const HoldRecord& record) {
  if (hasText(record.reason, "Worker node is out of memory")) {
    return {.kind = "machine-memory",
            .what = "the machine as a whole ran out of memory, though the job was within its own limit",
            .fix = "HTCondor tries again by itself, and a larger request_memory would not help.",
            .forAdministrator =
                "The machine offers more memory than it can spare: see MEMORY and RESERVED_MEMORY.",
            .mayBeTheMachine = true};
  }
  if (hasText(record.reason, "dprintf hit fatal errors")) {
    return {.kind = "starter-failure",
            .what = "HTCondor on the machine could not write its own log, as when the disk there is full",
            .fix = "HTCondor tries again by itself; if it keeps happening, tell the administrator.",
            .forAdministrator = "Check the space in the machine's LOG folder.",
            .mayBeTheMachine = true};
  }
  HoldRecord coded = record;
  if (record.code == 0 && record.reason.starts_with("Error from ")) coded.code = code::kStarterError;
  if (std::optional<Diagnosis> plain = diagnosePlainCode(coded)) return *plain;
  const std::string number = record.code != 0 ? cat(" (code ", record.code, ")") : "";
  if (record.reason.empty()) {
    return {.kind = "other",
            .what = "of something that these files do not record" + number,
            .fix = "The job's event log (`log =` in its submit file) or `condor_q -hold` has the reason."};
  }
  return {.kind = "other",
          .what = cat("of this", number, quoteReason(record.reason)),
          .fix = "Put right what the reason names, or show it to the administrator."};
}

}  // namespace

int codeOfReason(std::string_view reason) {
  for (const StockWords& stock : kStockWords) {
    if (!hasText(reason, stock.words)) continue;
    if (!reason.ends_with("evaluated to UNDEFINED")) return stock.code;
    return stock.code == code::kJobPolicy ? code::kJobPolicyUndefined : code::kSystemPolicyUndefined;
  }
  return 0;
}

std::string describeErrorFile(const history::JobAd* ad) {
  const std::string file = ad != nullptr ? ad->string("Err") : "";
  if (file.empty()) return "its error file (`error =` in the submit file)";
  if (file == "/dev/null" || file == "NUL")
    return "its error output, which is thrown away until the submit file has `error = FILE`";
  return cat("its error file, ", joinPath(ad->string("Iwd"), file));
}

Diagnosis diagnose(HoldRecord record) {
  const bool saysLittle =
      record.code == 0 || record.code == code::kStarterError || record.code == code::kShadowException;
  if (saysLittle && codeOfReason(record.reason) != 0) record.code = codeOfReason(record.reason);
  switch (record.code) {
    case code::kUserRequest: return diagnoseUserHold(record);
    case code::kJobPolicy:
    case code::kJobPolicyUndefined:
    case code::kSystemPolicy:
    case code::kSystemPolicyUndefined:
    case code::kStartdHeldJob: return diagnosePolicy(record);
    case code::kOutOfResources: return diagnoseResourceLimit(record);
    case code::kTransferInput:
    case code::kTransferOutput: return diagnoseTransfer(record);
    case kCredential: return diagnoseCredential(record);
    case kCannotExecute: return diagnoseExecutable(record);
    case kCannotOpenOutput:
    case kCannotOpenInput:
    case kCannotStreamOutput:
    case kCannotStreamInput: return diagnoseStandardFile(record);
    case kInitialFolder: return diagnoseInitialFolder(record);
    case kDockerImage:
    case kSingularityTest: return diagnoseContainer(record);
    default: return diagnoseFailure(record);
  }
}

}  // namespace condor_policy::hold
