// The job's executable, its standard files and what it transfers. Files are measured, and never opened.
#include <algorithm>
#include <filesystem>

#include "engine/config/traced_text.h"
#include "engine/schedd/job_draft.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/hardware.h"

namespace condor_policy::schedd {
namespace {

// In one folder that is transferred.
constexpr std::size_t kMostFilesMeasured = 10'000;

bool isUrl(std::string_view name) { return name.find("://") != std::string_view::npos; }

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

class FileSetter {
 public:
  FileSetter(JobDraft& job, const SubmitContext& submitter) : job_(job), submitter_(submitter) {}

  void addAll() {
    std::optional<SubmitValue> initial = job_.command("initialdir", "initial_dir");
    if (!initial) initial = job_.command("iwd");
    const std::string home = submitter_.folder.value_or("/home/" + submitter_.owner);
    folder_ = initial ? normalPath(joinPath(home, initial->text)) : home;
    job_.setText("Iwd", {folder_, initial.value_or(SubmitValue()).span});
    addExecutable(home);
    for (const auto& [attribute, name, alias] :
         {std::tuple("In", "input", "stdin"), std::tuple("Out", "output", "stdout"),
          std::tuple("Err", "error", "stderr")}) {
      job_.setText(attribute, job_.command(name, alias).value_or(SubmitValue{"/dev/null"}));
    }
    if (const auto log = job_.command("log", "UserLog"))
      job_.setText("UserLog", {joinPath(folder_, log->text), log->span});
    addInputs();
  }

 private:
  // condor_submit looks only at whether the value starts with an F.
  bool readTransferExecutable() {
    const std::optional<SubmitValue> value = job_.command("transfer_executable", "TransferExecutable");
    if (!value) return true;
    if (value->text.find(config::kHoleText) != std::string::npos) {
      job_.set("TransferExecutable", classad::Value::unknown(), value->span);
      return false;
    }
    if (matchesAnyWildcard(value->text, {"n", "no", "off", "0"})) {
      job_.warn({cat("the executable is still transferred: transfer_executable takes '", value->text,
                     "' for true; write false"),
                 value->span});
    }
    const bool isTransferred = !startsWithIgnoreCase(value->text, "f");
    job_.set("TransferExecutable", classad::Value::boolean(isTransferred), value->span);
    return isTransferred;
  }

  void addExecutable(const std::string& home) {
    const bool isTransferred = readTransferExecutable();
    if (const auto shell = job_.command("shell")) return job_.setText("Cmd", {"/bin/sh", shell->span});
    const std::optional<SubmitValue> executable = job_.command("executable", "Cmd");
    if (!executable) return;
    const std::string path = isTransferred ? joinPath(home, executable->text) : executable->text;
    job_.setText("Cmd", {path, executable->span});
    // One with an absolute path is most likely another file on the submit host than here.
    if (!isTransferred || !submitter_.folder || executable->text.starts_with('/')) return;
    executableKiB_ = std::max<std::int64_t>(1, measure(path).value_or(1));
    for (const char* name : {"ExecutableSize", "ImageSize"})
      job_.set(name, classad::Value::integer(executableKiB_));
  }

  // An image that is transferred goes by its bare name.
  void addContainerImage(std::vector<std::string>& inputs) {
    const std::optional<SubmitValue> image = job_.command("container_image", "ContainerImage");
    if (!image || matchesAnyWildcard(image->text, {"docker://*", "oras://*"})) return;
    if (job_.command("transfer_container") && !job_.flag("transfer_container")) return;
    const std::string shared = job_.knob("CONTAINER_SHARED_FS").value_or(SubmitValue()).text;
    for (const std::string_view base : splitAny(shared)) {
      if (image->text.starts_with(base)) return;
    }
    inputs.push_back(image->text);
    job_.setText("ContainerImageFullPath", *image);
    const std::string_view path(image->text.data(),
                                image->text.size() - (image->text.ends_with('/') ? 1 : 0));
    job_.setText("ContainerImage", {std::string(fileName(path)), image->span});
  }

  void addInputs() {
    const SubmitValue listed =
        job_.command("transfer_input_files", "TransferInputFiles").value_or(SubmitValue());
    std::vector<std::string> inputs;
    for (const std::string_view item : splitAny(listed.text, ",")) {
      if (!trim(item).empty()) inputs.emplace_back(trim(item));
    }
    const bool transfers = startd::stringIn(job_.ad(), "ShouldTransferFiles") != "NO";
    if (transfers) addContainerImage(inputs);
    if (!inputs.empty()) job_.setText("TransferInput", {join(inputs, ","), listed.span});
    if (const auto input = job_.command("input", "stdin"); input && transfers) inputs.push_back(input->text);
    if (!submitter_.folder) return;
    std::int64_t kibibytes = executableKiB_;
    bool missesSome = false;
    for (const std::string& input : inputs) {
      if (isUrl(input) || input == "/dev/null") continue;
      const std::optional<std::int64_t> size = measure(joinPath(folder_, input));
      kibibytes += size.value_or(0);
      missesSome |= !size;
    }
    job_.set("DiskUsage", classad::Value::integer(kibibytes), listed.span);
    job_.set("TransferInputSizeMB", classad::Value::integer((kibibytes + 1023) / 1024), listed.span);
    if (missesSome && !job_.command("request_disk", "RequestDisk")) {
      job_.assume(
          {"some input files are not here, so RequestDisk is worked out without their size", listed.span});
    }
  }

  JobDraft& job_;
  const SubmitContext& submitter_;
  std::string folder_;
  std::int64_t executableKiB_ = 1;
};

}  // namespace

void addFiles(JobDraft& job, const SubmitContext& submitter) { FileSetter(job, submitter).addAll(); }

}  // namespace condor_policy::schedd
