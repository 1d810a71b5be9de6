// From a submit file's commands to the job's ad. Only what a policy is likely to read is put in.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/facts/submit_commands.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/job_state.h"
#include "engine/schedd/submit_vocabulary.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/hardware.h"

namespace condor_policy::schedd {

using classad::Expr;
using classad::Value;

namespace {

constexpr int kSubmittedOnHold = 15;
constexpr CondorVersion kStandardUniverseRemoved{8, 9, 3};
constexpr CondorVersion kNiceUserIsGroup{8, 9, 9};

// The sizes are those of a small script, until its files are measured.
constexpr std::string_view kNewJob = R"(MyType = "Job"
TargetType = "Machine"
JobStatus = 1
JobPrio = 0
Rank = 0.0
MinHosts = 1
MaxHosts = 1
CurrentHosts = 0
ExecutableSize = 1
ImageSize = 1
DiskUsage = 1
TransferInputSizeMB = 0
NumCkpts = 0
NumRestarts = 0
NumJobStarts = 0
NumJobCompletions = 0
NumSystemHolds = 0
TotalSuspensions = 0
LastSuspensionTime = 0
CumulativeSuspensionTime = 0
CommittedTime = 0
CommittedSlotTime = 0
CumulativeSlotTime = 0
RemoteWallClockTime = 0.0
RemoteUserCpu = 0.0
RemoteSysCpu = 0.0
ExitBySignal = false
ExitStatus = 0
LeaveJobInQueue = false
)";

// They change where or when a job runs in ways that are left out.
constexpr std::string_view kUnmodelledCommands =
    "deferral_time cron_minute cron_hour cron_day_of_month cron_month cron_day_of_week cuda_version "
    "encrypt_execute_directory docker_network_type";

constexpr std::array<std::pair<std::string_view, Universe>, 9> kUniverses = {{
    {"vanilla", facts::kVanillaUniverse},
    {"docker", facts::kVanillaUniverse},
    {"container", facts::kVanillaUniverse},
    {"parallel", facts::kParallelUniverse},
    {"java", facts::kJavaUniverse},
    {"scheduler", facts::kSchedulerUniverse},
    {"local", facts::kLocalUniverse},
    {"grid", facts::kGridUniverse},
    {"standard", facts::kStandardUniverse},
}};

Universe readUniverse(JobDraft& job) {
  const SubmitValue value = job.command("universe").orElse(job.knob("DEFAULT_UNIVERSE")).orElse({"vanilla"});
  const std::string name = toLower(value.text);
  if (name == "standard" && job.version() >= kStandardUniverseRemoved) {
    job.refuse({cat("HTCondor ", job.version().text(), " has no standard universe"),
                value.span,
                {{{}, "use the vanilla universe, or give --condor-version 8.8"}}});
  }
  if (const std::optional<Universe> universe = universeNamed(name)) return *universe;
  if (name == "vm" || name == "mpi" || hasText(name, config::kHoleText)) {
    job.giveUp({cat("the ", name, " universe is not supported"), value.span});
  } else {
    const auto names = mapEach(kUniverses, [](const auto& known) { return std::string(known.first); });
    job.refuse({cat("there is no universe '", value.text, "'", didYouMean(name, names)), value.span});
  }
  return facts::kVanillaUniverse;
}

void addContainer(JobDraft& job) {
  const std::string universe = toLower(job.command("universe").text);
  const SubmitValue docker = job.command("docker_image", "DockerImage");
  const SubmitValue image = job.command("container_image", "ContainerImage");
  if (!docker && !image) {
    if (universe == "docker" || universe == "container")
      job.refuse({cat("a ", universe, " job needs ", universe, "_image"), job.command("universe").span});
    return;
  }
  if (universe == "docker") return job.set("WantDocker", Value::boolean(true));
  job.set("WantContainer", Value::boolean(true));
  job.set(docker || image.text.starts_with("docker:") ? "WantDockerImage"
          : image.text.ends_with(".sif")              ? "WantSIF"
                                                      : "WantSandboxImage",
          Value::boolean(true));
}

void addTransferMode(JobDraft& job) {
  const SubmitValue usual = job.knob("SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES").orElse({"IF_NEEDED"});
  const SubmitValue mode = job.command("should_transfer_files").orElse(usual);
  const std::string when = toUpper(job.command("when_to_transfer_output").orElse({"ON_EXIT"}).text);
  std::string word = toUpper(mode.text);
  if (word == "TRUE" || word == "FALSE") word = word == "TRUE" ? "YES" : "NO";
  if (word != "YES" && word != "NO" && word != "IF_NEEDED")
    job.refuseValue("should_transfer_files", "YES, NO or IF_NEEDED", mode);
  if (!mode.span && when == "ON_EXIT_OR_EVICT") word = "YES";
  job.setText("ShouldTransferFiles", {word, mode.span});
  if (word != "NO") job.setText("WhenToTransferOutput", {when});
}

void addAccounting(JobDraft& job, const std::string& owner) {
  SubmitValue group = job.command("accounting_group", "AccountingGroup");
  const SubmitValue user = job.command("accounting_group_user", "AcctGroupUser");
  if (job.flag("nice_user", "NiceUser")) {
    job.set("MaxJobRetirementTime", Value::integer(0));
    if (job.version() < kNiceUserIsGroup) job.set("NiceUser", Value::boolean(true));
    if (!group) group = job.knob("NICE_USER_ACCOUNTING_GROUP_NAME");
  }
  if (!group && !user) return;
  const SubmitValue member = user.orElse({owner});
  job.setText("AcctGroupUser", member);
  if (group) job.setText("AcctGroup", group);
  const SubmitValue submitter = group ? SubmitValue{cat(group.text, ".", member.text), group.span} : member;
  if (std::ranges::any_of(submitter.text, isSpace))
    job.refuse({cat("the accounting name '", submitter.text, "' has a space in it"), submitter.span});
  job.setText("AccountingGroup", submitter);
}

void addConcurrencyLimits(JobDraft& job) {
  const SubmitValue limits = job.command("concurrency_limits");
  if (!limits) return;
  if (job.command("concurrency_limits_expr"))
    job.refuse({"concurrency_limits and concurrency_limits_expr cannot be used together", limits.span});
  const std::string text = toLower(limits.text);
  std::vector<std::string_view> names = splitAny(text);
  std::ranges::sort(names);
  job.setText("ConcurrencyLimits", {join(names, ","), limits.span});
}

void addRank(JobDraft& job, Universe universe) {
  const auto siteRank = [&](const std::string& name) {
    return universe == facts::kVanillaUniverse ? job.knob(name + "_VANILLA").orElse(job.knob(name))
                                               : job.knob(name);
  };
  const SubmitValue own = job.command("rank", "preferences").orElse(siteRank("DEFAULT_RANK"));
  const SubmitValue appended = siteRank("APPEND_RANK");
  const Expr first = own ? job.parse(own, "rank") : Expr();
  const Expr second = appended ? job.parse(appended, "APPEND_RANK") : Expr();
  if (first && second) {
    job.set("Rank", Expr::binary(classad::Op::Add, Expr::parentheses(first), Expr::parentheses(second)),
            own.span);
  } else {
    job.set("Rank", first ? first : second, own.orElse(appended).span);
  }
}

void addNodeCount(JobDraft& job) {
  const SubmitValue count = job.command("machine_count", "MachineCount").orElse(job.command("node_count"));
  const std::int64_t nodes = parseInteger(count.text).value_or(0);
  const Span span = count.orElse(job.command("universe")).span;
  if (count.hasHole()) job.giveUp({"machine_count is not known", span});
  if (nodes < 1 || nodes > static_cast<std::int64_t>(kMaxSubmittedJobs))
    job.refuse({cat("a parallel job needs a machine_count from 1 to ", kMaxSubmittedJobs), span});
  for (const char* attribute : {"MinHosts", "MaxHosts"}) job.set(attribute, Value::integer(nodes), span);
  job.set("RequestCpus", Value::integer(1));
  job.set("WantIOProxy", Value::boolean(true));
  job.setText("Scheduler", {"DedicatedScheduler@" + job.submitter().scheddName});
}

// An attribute listed with a '+' outranks the submit file's commands; the others give way to them.
void addSiteAttributes(JobDraft& job, bool forced) {
  for (const char* list : {"SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS"}) {
    const std::string names = job.knob(list).text;
    for (const std::string_view item : splitAny(names)) {
      const std::size_t marker = item.starts_with('+')                                ? 1
                                 : startsWithIgnoreCase(item, kCustomAttributePrefix) ? 3
                                                                                      : 0;
      if ((marker > 0) != forced) continue;
      if (const auto value = job.knob(item.substr(marker))) job.setExpression(item.substr(marker), value);
    }
  }
}

void addSimple(JobDraft& job, const SimpleCommand& simple, const SubmitValue& value) {
  if (simple.form == CommandForm::Text)
    return job.setText(simple.attribute, {withoutQuotes(value.text), value.span});
  if (simple.form == CommandForm::Expression || value.hasHole())
    return job.set(simple.attribute, job.parse(value, simple.name), value.span);
  if (simple.form == CommandForm::Boolean)
    return job.set(simple.attribute, Value::boolean(job.flag(simple.name, simple.attribute)), value.span);
  std::optional<std::int64_t> number =
      parseInteger(std::string_view(value.text).substr(value.text.starts_with('+') ? 1 : 0));
  if (!number) number = classad::evaluate(job.parse(value, simple.name)).toInteger();
  if (!number) job.refuseValue(simple.name, "a whole number", value);
  job.set(simple.attribute, Value::integer(number.value_or(0)), value.span);
}

void addCommands(JobDraft& job) {
  if (const auto lease = job.knob("JOB_DEFAULT_LEASE_DURATION")) job.setExpression("JobLeaseDuration", lease);
  for (const SimpleCommand& simple : simpleCommands()) {
    if (const SubmitValue value = job.command(simple.name, simple.attribute)) addSimple(job, simple, value);
  }
  if (job.command("checkpoint_exit_code")) job.set("WantFTOnCheckpoint", Value::boolean(true));
  if (job.flag("hold")) {
    job.set("JobStatus", Value::integer(kHeldJob), job.command("hold").span);
    job.set("HoldReasonCode", Value::integer(kSubmittedOnHold));
  }
  for (const std::string_view name : splitAny(kUnmodelledCommands)) {
    if (const auto value = job.command(name))
      job.assume({cat(name, " is not modelled, and is passed over"), value.span});
  }
  for (const auto& [name, value] : job.commands()) {
    if (const auto why = facts::whySubmitCommandIsUnread(name, job.version()))
      job.warn({cat(name, " has no effect in HTCondor ", job.version().text(), ": ", *why), value.span});
  }
}

void addImageSize(JobDraft& job) {
  const SubmitValue size = job.command("image_size");
  if (!size) return;
  const std::optional<std::int64_t> kibibytes = startd::parseSize(size.text, startd::kKiB);
  if (kibibytes < 1) job.refuseValue("image_size", "a size", size);
  job.set("ImageSize", Value::integer(kibibytes.value_or(1)), size.span);
}

void addCustomAttributes(JobDraft& job) {
  for (const auto& [command, value] : job.commands()) {
    if (!startsWithIgnoreCase(command, kCustomAttributePrefix)) continue;
    job.setExpression(command.substr(kCustomAttributePrefix.size()), value.orElse({"undefined", value.span}));
  }
}

// The submit host's own name is seldom known, and is what both domains default to.
SubmitValue statedOr(const JobDraft& job, std::string_view knob, const std::string& otherwise) {
  const SubmitValue value = job.knob(knob);
  return value.span && !value.hasHole() ? value : SubmitValue{otherwise};
}

}  // namespace

JobDraft draftJob(const SubmitCommands& commands, const SubmitContext& submitter) {
  static const classad::Ad newJob = classad::Ad::fromText(kNewJob);
  JobDraft job(commands, submitter);
  for (const std::string_view name : newJob.names()) job.set(name, newJob.find(name));
  job.set("ClusterId", Value::integer(submitter.cluster));
  for (const char* name : {"QDate", "EnteredCurrentStatus"}) job.set(name, Value::integer(submitter.now));
  job.setText("CondorVersion", {cat("$CondorVersion: ", job.version().text(), " $")});
  job.setText("FileSystemDomain",
              statedOr(job, "FILESYSTEM_DOMAIN", submitter.fileSystemDomain.value_or(submitter.domain)));
  job.setText("Owner", {submitter.owner});
  if (const auto stated = job.command("MY.Owner")) job.setExpression("Owner", stated);
  const std::string owner = startd::stringIn(job.ad(), "Owner").value_or(submitter.owner);
  job.setText("User", {cat(owner, "@", statedOr(job, "UID_DOMAIN", submitter.domain).text)});

  addSiteAttributes(job, false);
  const Universe universe = readUniverse(job);
  job.set("JobUniverse", Value::integer(universe), job.command("universe").span);
  addCommands(job);
  addContainer(job);
  addTransferMode(job);
  addFiles(job);
  addImageSize(job);
  addArguments(job);
  addRetries(job);
  checkCommands(job, universe);
  addAccounting(job, owner);
  addConcurrencyLimits(job);
  addRank(job, universe);
  if (universe == facts::kParallelUniverse) addNodeCount(job);
  addRequests(job);
  addSiteAttributes(job, true);
  addCustomAttributes(job);
  addRequirements(job, universe);
  return job;
}

std::optional<Universe> universeNamed(std::string_view name) {
  for (const auto& [known, universe] : kUniverses) {
    if (equalsIgnoreCase(name, known) || name == cat(static_cast<int>(universe))) return universe;
  }
  return std::nullopt;
}

classad::Ad numberJob(const classad::Ad& job, const SubmitContext& submitter, std::int64_t proc) {
  return classad::AdBuilder(job)
      .setInteger("ProcId", proc)
      .setString("GlobalJobId",
                 cat(submitter.scheddName, "#", submitter.cluster, ".", proc, "#", submitter.now))
      .build();
}

}  // namespace condor_policy::schedd
