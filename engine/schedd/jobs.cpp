#include "engine/schedd/jobs.h"

#include "engine/pool/host.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/queue_statement.h"
#include "engine/schedd/submit_vocabulary.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/job_start.h"

namespace condor_policy::schedd {

CondorVersion SubmitContext::condorVersion() const { return schedd != nullptr ? schedd->version() : version; }

const pool::Daemon* SubmitContext::submitConfig() const {
  return schedd != nullptr ? &schedd->host().viewAs("SUBMIT") : nullptr;
}

classad::Ad plainJob(const SubmitContext& submitter, const Requests& requests) {
  SubmitCommands commands = {{"executable", {"job"}}, {"universe", {"vanilla"}}};
  if (requests.cpus) commands["request_cpus"] = {cat(*requests.cpus)};
  if (requests.memoryMiB) commands["request_memory"] = {cat(*requests.memoryMiB)};
  if (requests.diskKiB) commands["request_disk"] = {cat(*requests.diskKiB)};
  for (const auto& [name, amount] : requests.resources) commands["request_" + name] = {cat(amount)};
  return numberJob(draftJob(commands, submitter).ad(), submitter, 0);
}

classad::Ad startJob(const classad::Ad& job) {
  classad::AdBuilder ad(startd::asStarted(job, nullptr, {.now = startd::kDefaultNow}));
  ad.setInteger("JobCurrentStartExecutingDate", startd::kDefaultNow);
  return ad.setInteger("NumJobStarts", startd::integerIn(job, "NumJobStarts").value_or(0) + 1).build();
}

Span SubmittedJob::spanOf(std::string_view attribute) const {
  const Span* const span = spans ? valueAt(*spans, attribute) : nullptr;
  return span != nullptr ? *span : Span();
}

std::vector<const SubmitLine*> SubmitSurvey::unusedLines(const pool::Daemon* schedd) const {
  constexpr std::size_t kMostListed = 100;
  // A site may add commands of its own.
  const std::string extended = schedd != nullptr ? schedd->knob("EXTENDED_SUBMIT_COMMANDS").text() : "";
  const std::vector<std::string_view> words = splitAny(extended, " \t\n=;[]");
  std::set<std::string_view, LessIgnoreCase> passed(words.begin(), words.end());
  std::vector<const SubmitLine*> unused;
  for (const SubmitLine& line : lines) {
    const std::string& name = line.name.text;
    if (isSubmitCommand(name) || hasText(name, ".") || macrosRead.contains(name)) continue;
    if (unused.size() < kMostListed && passed.insert(name).second) unused.push_back(&line);
  }
  return unused;
}

bool looksLikeSubmitFile(std::string_view text) {
  // A dump may be a gigabyte.
  constexpr std::size_t kLookedAt = std::size_t{256} * 1024;
  bool hasCommand = false;
  for (const std::string_view line : splitAny(withoutByteOrderMark(text).substr(0, kLookedAt), "\r\n")) {
    if (queueArguments(line)) return true;
    if (!hasText(line, "=")) continue;
    const std::string_view name = trim(textBefore(line, "="));
    if (matchesAnyWildcard(name, {"MyType", "ClusterId", "JobStatus"})) return false;
    hasCommand |= matchesAnyWildcard(name, {"executable", "universe", "request_*", "+*"});
  }
  return hasCommand;
}

}  // namespace condor_policy::schedd
