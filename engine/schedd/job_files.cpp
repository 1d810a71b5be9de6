// The job's executable, its standard files and what it transfers. Files are measured, and never opened.
#include <algorithm>
#include <filesystem>

#include "engine/schedd/job_draft.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/hardware.h"

namespace condor_policy::schedd {
namespace {

// In one folder that is transferred.
constexpr std::size_t kMostFilesMeasured = 10'000;

// In KiB, rounded up for each file. Nothing if it is not there.
std::optional<std::int64_t> measure(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const auto sizeOf = [](const fs::path& file) -> std::int64_t {
    std::error_code unreadable;
    const std::uintmax_t bytes = fs::file_size(file, unreadable);
    return unreadable ? 0 : static_cast<std::int64_t>((bytes + startd::kKiB - 1) / startd::kKiB);
  };
  if (!fs::is_directory(path, error)) return error ? std::nullopt : std::optional(sizeOf(path));
  std::int64_t total = 0;
  std::size_t count = 0;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (++count > kMostFilesMeasured) return std::nullopt;
    total += sizeOf(entry->path());
  }
  return error ? std::nullopt : std::optional(total);
}

// condor_submit looks only at whether the value starts with an F.
bool readTransferExecutable(JobDraft& job) {
  const SubmitValue value = job.command("transfer_executable", "TransferExecutable");
  if (!value) return true;
  if (value.hasHole()) {
    job.set("TransferExecutable", classad::Value::unknown(), value.span);
    return false;
  }
  if (matchesAnyWildcard(value.text, {"n", "no", "off", "0"})) {
    job.warn({cat("the executable is still transferred: transfer_executable takes '", value.text,
                  "' for true; write false"),
              value.span});
  }
  const bool isTransferred = !startsWithIgnoreCase(value.text, "f");
  job.set("TransferExecutable", classad::Value::boolean(isTransferred), value.span);
  return isTransferred;
}

// The result is its size in KiB.
std::int64_t addExecutable(JobDraft& job, const std::string& home) {
  const bool isTransferred = readTransferExecutable(job);
  const SubmitValue shell = job.command("shell");
  const SubmitValue executable =
      shell ? SubmitValue{"/bin/sh", shell.span} : job.command("executable", "Cmd");
  if (!executable) return 1;
  const std::string path = isTransferred ? joinPath(home, executable.text) : executable.text;
  job.setText("Cmd", {path, executable.span});
  // One with an absolute path is most likely another file on the submit host than here.
  if (!isTransferred || !job.submitter().folder || executable.text.starts_with('/')) return 1;
  const std::int64_t kibibytes = std::max<std::int64_t>(1, measure(path).value_or(1));
  for (const char* name : {"ExecutableSize", "ImageSize"}) job.set(name, classad::Value::integer(kibibytes));
  return kibibytes;
}

// An image that is transferred goes by its bare name.
void addContainerImage(JobDraft& job, std::vector<std::string>& inputs) {
  const SubmitValue image = job.command("container_image", "ContainerImage");
  if (!image || matchesAnyWildcard(image.text, {"docker://*", "oras://*"})) return;
  if (job.command("transfer_container") && !job.flag("transfer_container")) return;
  const SubmitValue shared = job.knob("CONTAINER_SHARED_FS");
  for (const std::string_view base : splitAny(shared.text)) {
    if (image.text.starts_with(base)) return;
  }
  inputs.push_back(image.text);
  job.setText("ContainerImageFullPath", image);
  const std::string_view path(image.text.data(), image.text.size() - (image.text.ends_with('/') ? 1 : 0));
  job.setText("ContainerImage", {std::string(fileName(path)), image.span});
}

void addInputs(JobDraft& job, const std::string& folder, std::int64_t executableKiB) {
  const SubmitValue listed = job.command("transfer_input_files", "TransferInputFiles");
  std::vector<std::string> inputs;
  for (const std::string_view item : splitAny(listed.text, ",")) {
    if (!trim(item).empty()) inputs.emplace_back(trim(item));
  }
  const bool transfers = startd::stringIn(job.ad(), "ShouldTransferFiles") != "NO";
  if (transfers) addContainerImage(job, inputs);
  if (!inputs.empty()) job.setText("TransferInput", {join(inputs, ","), listed.span});
  if (const auto input = job.command("input", "stdin"); input && transfers) inputs.push_back(input.text);
  if (!job.submitter().folder) return;
  std::int64_t kibibytes = executableKiB;
  bool missesSome = false;
  for (const std::string& input : inputs) {
    if (hasText(input, "://") || input == "/dev/null") continue;
    const std::optional<std::int64_t> size = measure(joinPath(folder, input));
    kibibytes += size.value_or(0);
    missesSome |= !size;
  }
  job.set("DiskUsage", classad::Value::integer(kibibytes), listed.span);
  job.set("TransferInputSizeMB", classad::Value::integer((kibibytes + 1023) / 1024), listed.span);
  if (missesSome && !job.command("request_disk", "RequestDisk"))
    job.assume(
        {"some input files are not here, so RequestDisk is worked out without their size", listed.span});
}

}  // namespace

void addFiles(JobDraft& job) {
  const SubmitValue initial = job.command("initialdir", "initial_dir").orElse(job.command("iwd"));
  const std::string home = job.submitter().folder.value_or("/home/" + job.submitter().owner);
  const std::string folder = initial ? normalPath(joinPath(home, initial.text)) : home;
  job.setText("Iwd", {folder, initial.span});
  const std::int64_t executableKiB = addExecutable(job, home);
  job.setText("In", job.command("input", "stdin").orElse({"/dev/null"}));
  job.setText("Out", job.command("output", "stdout").orElse({"/dev/null"}));
  job.setText("Err", job.command("error", "stderr").orElse({"/dev/null"}));
  if (const auto log = job.command("log", "UserLog"))
    job.setText("UserLog", {joinPath(folder, log.text), log.span});
  addInputs(job, folder, executableKiB);
}

}  // namespace condor_policy::schedd
