// Job ads as condor_submit makes them: the plain job, and those of a submit file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/schedd/submit_commands.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"
#include "engine/source/text.h"
#include "engine/startd/clock.h"

namespace condor_policy::pool {
class Daemon;
}

namespace condor_policy::schedd {

// Who submits, where and when.
struct SubmitContext {
  // A submit file's `+Owner` outranks it.
  std::string owner = "user";
  // UID_DOMAIN and FILESYSTEM_DOMAIN, unless the submit host's config gives them.
  std::string domain = "example.org";
  // The submit host, for APPEND_REQUIREMENTS, DEFAULT_RANK, SUBMIT_ATTRS, JOB_DEFAULT_REQUEST* and so on.
  const pool::Daemon* schedd = nullptr;
  // Used when there is no `schedd`.
  CondorVersion version = {};
  std::int64_t cluster = 1;
  std::int64_t now = startd::kDefaultNow;
  // For GlobalJobId, and a parallel job's Scheduler.
  std::string scheddName = "submit.example.org";
  // Outranks `domain`, but not the submit host's config.
  std::optional<std::string> fileSystemDomain = {};
  // Where condor_submit runs, and the job's files are measured. A submit file gives its own folder.
  std::optional<std::string> folder = {};

  CondorVersion condorVersion() const;
  // condor_submit reads the submit host's config under a name of its own. Null if there is no `schedd`.
  const pool::Daemon* submitConfig() const;
};

// What is not given is what condor_submit would fill in.
struct Requests {
  std::optional<std::int64_t> cpus = {};
  std::optional<std::int64_t> memoryMiB = {};
  std::optional<std::int64_t> diskKiB = {};
  // GPUs and custom resources.
  std::map<std::string, double, LessIgnoreCase> resources = {};
};

// An idle vanilla job with no custom attributes and no usage figures: what `executable = job` and `queue`
// give. A knob of the submit host that does not parse is passed over.
classad::Ad plainJob(const SubmitContext& submitter = {}, const Requests& requests = {});

// The job at the moment it starts to run, still with no usage figures.
classad::Ad startJob(const classad::Ad& job);

// For one submit file.
inline constexpr std::size_t kMaxSubmittedJobs = 100'000;
// Of those, how many may differ from the job before them in more than their number.
inline constexpr std::size_t kMaxDifferentJobs = 20'000;

using SpansByName = std::map<std::string, Span, LessIgnoreCase>;

struct SubmittedJob {
  classad::Ad ad;
  // Its `queue` statement.
  Span queue;
  // By attribute: the value in the submit file, or in the submit host's config, that gave it.
  std::shared_ptr<const SpansByName> spans;
  // Jobs that share this differ only in their number.
  std::shared_ptr<const SubmitCommands> commands = {};
  // The schedd makes it, as max_materialize and max_idle ask.
  bool isFromFactory = false;

  // Nowhere for an attribute that condor_submit adds unasked.
  Span spanOf(std::string_view attribute) const;
};

struct Submission {
  std::vector<SubmittedJob> jobs;
  // What condor_submit warns of, and as notes what we assumed or do not model.
  std::vector<Diagnostic> notes;
  // The first cluster number that is still free.
  std::int64_t nextCluster = 1;
};

// Why a submit file is not read to its end.
struct SubmitFault {
  Diagnostic cause;
  // condor_submit may well take it: it is we who cannot follow.
  bool isOurs = false;
};

// An assignment in a submit file.
struct SubmitLine {
  // `+Attr` is "MY.Attr".
  SubmitValue name;
  // Unexpanded.
  SubmitValue value;
  Span span;
  bool isAfterLastQueue = true;
};

// A submit file as far as it can be read, for the linter. A macro that the file does not set may come from a
// DAG or the command line, and is unknown. Of each `queue` only the first few jobs are made.
struct SubmitSurvey {
  Submission submission;
  std::optional<SubmitFault> fault = {};
  std::vector<SubmitLine> lines = {};
  // The macros that something reads, each with its first use if nothing sets it.
  SpansByName macrosRead = {};
  // The variables of its `queue` statements.
  NameSet variables = {};
  // How many jobs it submits.
  double jobCount = 0;

  // What condor_submit calls unused: no command, and no macro that anything reads.
  std::vector<const SubmitLine*> unusedLines(const pool::Daemon* schedd) const;
};

// Whether the text is a submit file rather than ads: it has a `queue` statement, or sets `executable` or
// another submit command as no ad would.
bool looksLikeSubmitFile(std::string_view text);

SubmitSurvey surveySubmitFile(const SourceFile& file, Sources& sources, const SubmitContext& submitter);

// The jobs as condor_submit sends them. Runs nothing, and reads other files only for `include` and a `queue`
// statement's items. The error is what condor_submit would refuse, or names what is not supported.
Result<Submission> submit(const SourceFile& file, Sources& sources, const SubmitContext& submitter = {});

}  // namespace condor_policy::schedd
