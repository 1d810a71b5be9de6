#include "explain/hold/kinds.h"

#include "engine/history/codes.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::hold {
namespace {

// Subcodes from 25.8 on.
constexpr int kPluginNotFound = -1001;
constexpr int kPluginNotOperational = -1002;
constexpr int kPluginExecFailed = -1003;
constexpr int kPluginGaveNoResult = -1004;

bool isOfOutput(const HoldRecord& record) {
  const std::string_view reason = record.reason;
  if (hasText(reason, "Transfer output files")) return true;
  if (hasText(reason, "Transfer input files")) return false;
  const std::size_t sends = reason.find(" failed to send file");
  if (sends != std::string_view::npos) {
    const std::string_view sender = reason.substr(0, sends);
    if (hasText(sender, "STARTER") != hasText(sender, "SHADOW")) return hasText(sender, "STARTER");
  }
  return reason.empty() ? record.code == history::code::kTransferOutput : record.hadStarted;
}

std::string_view pathAfterAny(std::string_view reason, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (const std::string_view path = textBetween(reason, mark, ": (errno"); !path.empty()) return path;
  }
  return {};
}

// An HTTP status, unlike the same digits in a size, a time or a port.
bool hasHttpStatus(std::string_view said, std::string_view status) {
  const std::vector<std::string_view> words = splitAny(said, " :=,;.()\"'");
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != status) continue;
    if (i > 0 &&
        matchesAnyWildcard(words[i - 1], {"error", "returned", "status", "code", "response", "HTTP*"}))
      return true;
    if (i + 1 < words.size() && matchesAnyWildcard(words[i + 1], {"Not", "Forbidden", "Unauthorized"}))
      return true;
  }
  return false;
}

std::string urlIn(std::string_view reason) {
  std::string_view url = textAfter(reason, "URL file = ");
  if (const std::size_t mark = reason.rfind("://"); url.empty() && mark != std::string_view::npos) {
    url = reason.substr(reason.find_last_of(" ('\"=", mark) + 1);
  }
  return std::string(url.substr(0, url.find_first_of(" |;)'\"?")));
}

std::string_view detailsOf(std::string_view reason) {
  for (const char* mark : {"Details: ", "|Error: ", "Error: "}) {
    if (hasText(reason, mark)) return textBefore(textBefore(textAfter(reason, mark), "( URL file"), "|");
  }
  return reason;
}

bool saysTooSlow(std::string_view said) { return mentionsAny(said, {"timed out", "timeout", "too slow"}); }

bool saysNoSuchHost(std::string_view said) { return mentionsAny(said, {"resolve host", "no such host"}); }

bool saysRefused(std::string_view said) {
  return hasHttpStatus(said, "401") || hasHttpStatus(said, "403") ||
         mentionsAny(said, {"forbidden", "unauthorized", "permission denied", "credential", "token"});
}

bool isMissingOnServer(std::string_view said, bool timerExpired) {
  if (timerExpired) return false;
  // One server's answer outweighs another's silence, where several were tried.
  if (hasHttpStatus(said, "404") || mentionsAny(said, {"FileNotFound"})) return true;
  return mentionsAny(said, {"not found", "no such file", "does not exist"}) && !saysTooSlow(said) &&
         !saysNoSuchHost(said) && !saysRefused(said);
}

Diagnosis diagnosePlugin(const HoldRecord& record, bool output) {
  const std::string_view reason = record.reason;
  const std::string url = urlIn(reason);
  Diagnosis found{
      .kind = "transfer-plugin",
      .subject = url,
      .command = output ? "output_destination or transfer_output_remaps" : "transfer_input_files"};
  const std::string failed = output ? cat("its output could not be sent to ", url.empty() ? "its URL" : url)
                                    : cat("its input ", url.empty() ? "URL" : url, " could not be fetched");
  const std::string_view scheme = textBetween(reason, "plugin for type ", " not found");
  // The URL itself may hold any word or number.
  std::string said(detailsOf(reason));
  for (std::size_t at = 0; !url.empty() && (at = said.find(url)) != std::string::npos;)
    said.erase(at, url.size());
  const auto set = [&](std::string_view why, std::string fix, bool machine = false) {
    found.what = cat(failed, why);
    found.fix = std::move(fix);
    found.mayBeTheMachine = machine;
  };
  if (!scheme.empty() || record.subcode == kPluginNotFound || hasText(reason, "URL transfers are disabled")) {
    set(cat(": the machine has no transfer plugin for ", scheme.empty() ? "such URLs" : cat(scheme, "://")),
        cat("Check how the URL begins in ", found.command, ", or bring a plugin with transfer_plugins."),
        true);
    found.forAdministrator =
        "FILETRANSFER_PLUGINS and ENABLE_URL_TRANSFERS on the machine say which URLs it can handle.";
  } else if (record.subcode == kPluginNotOperational || record.subcode == kPluginExecFailed ||
             record.subcode == kPluginGaveNoResult) {
    set(record.subcode == kPluginGaveNoResult ? ": the transfer plugin ended without a result"
                                              : ": the transfer plugin could not be run on the machine",
        "If the plugin is your own (transfer_plugins), check that it runs there; otherwise tell the "
        "administrator.",
        true);
    found.forAdministrator = "Run the plugin with -classad on the machine, and see the StarterLog.";
  } else if (output && mentionsAny(said, {"already exists"})) {
    set(": a file of that name is there already, and the server does not replace files",
        "Remove it, or give each job's output a name of its own, as with $(Cluster).$(Process).");
  } else if (mentionsAny(said, {"no space left", "quota exceeded", "insufficient storage"})) {
    set(output ? ": there is no room for it there" : ": the machine's disk is full",
        output ? "Make room there, or send the output elsewhere."
               : "Raise request_disk above the size of the input and output together.",
        !output);
    if (!output) found.command = "request_disk";
  } else if (mentionsAny(said, {"token not found", "failed to get token", "credential is required"})) {
    set(": the job has no token for it",
        "Ask for one with use_oauth_services, or check that the URL is right.");
  } else if (isMissingOnServer(said, record.subcode == kTimerExpired)) {
    set(output ? ": the server has no such place" : ": the server has no such file",
        cat("Correct the URL in ", found.command, output ? "." : ", or put the file there."));
  } else if (record.subcode == kTimerExpired || saysTooSlow(said)) {
    set(": the transfer took too long",
        "Try again; if it keeps happening, check the server, or send smaller files.", true);
    found.forAdministrator = "MAX_FILE_TRANSFER_PLUGIN_LIFETIME limits how long a plugin may run.";
  } else if (saysNoSuchHost(said)) {
    set(": the server's name was not found",
        cat("Correct the host name in ", found.command, "; if it is right, that machine cannot look it up."),
        true);
  } else if (saysRefused(said)) {
    set(": the server refused access",
        "Check that you may use that URL, and that the job has a valid token for it (use_oauth_services).");
  } else {
    set(quoteReason(detailsOf(reason)),
        cat("Try the URL in ", found.command,
            " by hand; if it works, the failure may have been a passing one."),
        true);
  }
  return found;
}

Diagnosis diagnoseUnreadInput(const HoldRecord& record, const std::string& path, int error) {
  if (hasText(path, "x509up") || (record.ad != nullptr && record.ad->string("x509userproxy") == path)) {
    return {.kind = "credentials",
            .what = cat("its X.509 proxy ", path, " cannot be read on the submit host"),
            .fix =
                "Make the proxy anew (voms-proxy-init) in a folder that the submit host sees, which /tmp on "
                "a login node may not be, and name it in x509userproxy.",
            .subject = path,
            .command = "x509userproxy"};
  }
  const auto isNamedBy = [&](std::string_view attribute) {
    return record.ad != nullptr && joinPath(record.ad->string("Iwd"), record.ad->string(attribute)) == path;
  };
  const bool isProgram = isNamedBy("Cmd");
  const std::string command = isProgram                     ? "executable"
                              : isNamedBy("ContainerImage") ? "container_image"
                              : isNamedBy("In")             ? "input"
                                                            : "transfer_input_files";
  const std::string file = cat(isProgram ? "its executable " : "its input file ", path);
  if (error == kNoSuchFile) {
    return {.kind = "missing-input",
            .what = file + " does not exist on the submit host",
            .fix = cat("Put the file there, or correct ", command,
                       hasText(path, " ") && command == "transfer_input_files"
                           ? " (its names are comma-separated)."
                           : " (a relative path starts from initialdir)."),
            .subject = path,
            .command = command};
  }
  return {
      .kind = "unreadable-input",
      .what = cat(file, " cannot be read on the submit host", errorOrReason(error, detailsOf(record.reason))),
      .fix = cat("Make it readable by the job's owner, or correct ", command, "."),
      .subject = path,
      .command = command};
}

Diagnosis diagnoseUnreadOutput(const HoldRecord& record, const std::string& name, int error) {
  if (error != kNoSuchFile) {
    return {.kind = "output-transfer",
            .what = cat("its output file ", name, " could not be read on the machine",
                        errorOrReason(error, detailsOf(record.reason))),
            .fix = "Have the program leave it as a readable file, or correct transfer_output_files.",
            .subject = name,
            .command = "transfer_output_files"};
  }
  return {.kind = "missing-output",
          .what = cat("its program did not write the output file ", name),
          .fix = cat("The program may have failed before that: read ", describeErrorFile(record.ad),
                     ". If it does not always write that file, correct transfer_output_files."),
          .subject = name,
          .command = "transfer_output_files"};
}

Diagnosis diagnoseUnwritten(const HoldRecord& record, bool output, const std::string& path, int error) {
  const std::string why =
      error == kNoSuchFile ? ": its folder does not exist" : errorOrReason(error, detailsOf(record.reason));
  const bool noRoom = error == kDiskFull || error == kOverQuota;
  if (!output) {
    return {.kind = noRoom ? "disk-limit" : "input-transfer",
            .what = cat("its input file ", withinScratch(path), " could not be written on the machine", why),
            .fix = noRoom ? "Raise request_disk above the size of the input and output together."
                          : "Check that no two entries of transfer_input_files have the same name; if none "
                            "do, tell the administrator.",
            .forAdministrator = "Check the machine's EXECUTE folder.",
            .subject = std::string(withinScratch(path)),
            .command = noRoom ? "request_disk" : "transfer_input_files",
            .mayBeTheMachine = true};
  }
  const std::string folder = parentPath(path);
  Diagnosis found{.kind = "output-destination",
                  .what = cat("its output could not be written to ", path, " on the submit host", why),
                  .subject = path,
                  .command = "transfer_output_remaps"};
  if (describeErrorNumber(error).empty()) {
    found.fix = cat("Check the file system that holds ", folder, ", and try again.");
    found.command.clear();
  } else if (noRoom) {
    found.fix = cat("Make room in ", folder, ", or send the output elsewhere with transfer_output_remaps.");
  } else {
    found.fix = cat(error == kNoSuchFile ? "Create " : "Make sure that you can write that file in ", folder,
                    ", or correct output, error or transfer_output_remaps.");
  }
  return found;
}

}  // namespace

Diagnosis diagnoseTransfer(const HoldRecord& record) {
  const std::string_view reason = record.reason;
  const bool output = isOfOutput(record);
  const int error = errorNumberOf(reason, record.subcode);
  const std::string read(pathAfterAny(reason, {"reading from file ", "read from file ", "reading from "}));
  const std::string written(
      pathAfterAny(reason, {"writing to file ", "write to file ", "create directory "}));
  if (!read.empty())
    return output ? diagnoseUnreadOutput(record, std::string(withinScratch(read)), error)
                  : diagnoseUnreadInput(record, read, error);
  if (!written.empty()) return diagnoseUnwritten(record, output, written, error);
  if (mentionsAny(reason, {"FILETRANSFER:", "://", "using protocol", "plugin"}) ||
      record.subcode <= kPluginNotFound)
    return diagnosePlugin(record, output);

  const std::string command = output ? "transfer_output_files" : "transfer_input_files";
  Diagnosis found{.kind = output ? "output-transfer" : "input-transfer", .command = command};
  if (hasText(reason, "symlinks to directories")) {
    found.what = cat("one of its ", output ? "output" : "input",
                     " files is a link to a folder, which HTCondor does not transfer");
    found.fix = cat("Name the folder itself in ", command, ", or pack it with tar.");
  } else if (reason.empty() && error == kNoSuchFile) {
    found.kind = output ? "missing-output" : "missing-input";
    found.what = output ? "one of its output files, or the folder for one, did not exist"
                        : "one of its input files does not exist";
    found.fix = cat("The job's event log or HoldReason names the file; correct ", command, ".");
  } else {
    found.what = cat("its ", output ? "output" : "input", " files could not be transferred",
                     quoteReason(detailsOf(reason)));
    found.fix = cat("Check the files that ", command,
                    " names; if they are in order, the network failed, and another try may work.");
    found.mayBeTheMachine = true;
  }
  return found;
}

}  // namespace condor_policy::hold
