// Reads a submit file from top to bottom, making jobs at each `queue`.
#include <algorithm>
#include <set>
#include <utility>

#include "engine/config/condition.h"
#include "engine/config/line_reader.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/statement_parser.h"
#include "engine/pool/host.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/queue_statement.h"
#include "engine/schedd/schedd_checks.h"
#include "engine/schedd/submit_macros.h"

namespace condor_policy::schedd {
namespace {

using StatementKind = config::Statement::Kind;
using Refusal = std::optional<Diagnostic>;

config::TracedText tracedTextOf(const SourceFile& file) {
  const std::string_view text = withoutByteOrderMark(file.text());
  return config::TracedText::written(text, file.spanOf(text));
}

class SubmitReader {
 public:
  SubmitReader(const SourceFile& file, Sources& sources, const Submitter& submitter)
      : file_(file),
        sources_(sources),
        schedd_(submitter.schedd),
        submitter_(asTool(submitter)),
        text_(tracedTextOf(file)),
        lines_(text_),
        macros_(submitter_) {}

  Result<Submission> read() && {
    while (const std::optional<config::LogicalLine> line = lines_.next()) {
      if (Refusal error = readLine(line->text.trimmed())) return *std::move(error);
    }
    if (!branches_.empty()) return Diagnostic{"this if has no endif", branches_.back().span};
    if (!executable_) return Diagnostic{cat(file_.name(), " has no queue statement, so it submits no job")};
    result_.nextCluster = submitter_.cluster + 1;
    return std::move(result_);
  }

 private:
  struct OpenBranch {
    Span span;
    bool live = false;
    // An earlier arm was taken, or the whole `if` lies in an arm that was not.
    bool done = false;
  };

  // condor_submit reads the host's config under a name of its own.
  static Submitter asTool(Submitter submitter) {
    if (submitter.schedd != nullptr) submitter.schedd = &submitter.schedd->host().viewAs("SUBMIT");
    return submitter;
  }

  bool isLive() const { return branches_.empty() || branches_.back().live; }

  Refusal readLine(const config::TracedText& line) {
    if (line.empty() || line.str().starts_with('#')) return std::nullopt;
    if (const std::optional<std::string_view> arguments = queueArguments(line.str())) {
      return isLive() ? queue({std::string(*arguments), line.span()}) : std::nullopt;
    }
    const config::ParsedLine parsed = config::parseLine(line, {.insideIf = !branches_.empty()});
    const config::Statement& statement = parsed.statement;
    if (config::isControl(statement)) return branch(statement, line.span());
    SubmitValue value{std::string(trim(statement.value.str())), statement.valueSpan};
    if (statement.op == "@=") {
      if (Refusal error = readBlock(value)) return error;
    }
    if (!isLive() || statement.kind == StatementKind::Warning) return std::nullopt;
    if (statement.kind == StatementKind::Error)
      return Diagnostic{"the submit file stops here: " + value.text, line.span()};
    if (statement.kind == StatementKind::Use || statement.kind == StatementKind::Include) {
      return Diagnostic{
          cat("'", parsed.name.str(), "' is not supported in a submit file; write its lines out here"),
          line.span()};
    }
    if (statement.kind != StatementKind::Assignment || statement.op == ":" || !statement.words.empty()) {
      return Diagnostic{"this line is neither NAME = VALUE nor a queue statement", line.span()};
    }
    return assign({parsed.name.str(), parsed.name.span()}, value);
  }

  Refusal assign(const SubmitValue& written, const SubmitValue& value) {
    const Result<SubmitMacros::Expanded> expanded = macros_.expand(written);
    if (!expanded) return expanded.error();
    std::string name = expanded->value.text;
    if (name.starts_with('+')) name.replace(0, 1, kCustomAttributePrefix);
    if (!config::isLegalName(name) || equalsIgnoreCase(name, kCustomAttributePrefix)) {
      return Diagnostic{cat("'", written.text, "' cannot be the name of a command"), written.span};
    }
    return macros_.assign(name, value);
  }

  // On entry the value is the block's tag.
  Refusal readBlock(SubmitValue& value) {
    const std::string end = "@" + std::exchange(value.text, "");
    while (const std::optional<std::string> line = nextLine()) {
      if (*line == end) return std::nullopt;
      if (!line->starts_with('#')) value.text += *line + "\n";
    }
    return Diagnostic{cat("this block has no ", end, " to close it"), value.span};
  }

  std::optional<std::string> nextLine() {
    const std::optional<config::LogicalLine> line = lines_.next();
    if (!line) return std::nullopt;
    return std::string(trim(line->text.str()));
  }

  Refusal branch(const config::Statement& statement, Span span) {
    if (statement.kind == StatementKind::If) branches_.push_back({span, false, !isLive()});
    if (branches_.empty()) return Diagnostic{"this line belongs to no if", span};
    OpenBranch& open = branches_.back();
    if (statement.kind == StatementKind::Endif) {
      branches_.pop_back();
      return std::nullopt;
    }
    open.live = !open.done;
    if (open.live && statement.kind != StatementKind::Else) {
      const Result<bool> holds = test({statement.value.str(), statement.valueSpan});
      if (!holds) return holds.error();
      open.live = *holds;
    }
    open.done |= open.live;
    return std::nullopt;
  }

  Result<bool> test(const SubmitValue& condition) {
    const Result<SubmitMacros::Expanded> expanded = macros_.expand(condition);
    if (!expanded) return expanded.error();
    const std::string& text = expanded->value.text;
    if (text.find(config::kHoleText) != std::string::npos) {
      return Diagnostic{"this condition cannot be settled from the files", condition.span};
    }
    const config::ConditionFacts facts{
        schedd_ != nullptr ? schedd_->version() : submitter_.version, [this](std::string_view name) {
          return macros_.isDefined(name) ? config::Taken::Yes : config::Taken::No;
        }};
    const auto taken = config::testCondition(config::TracedText(text, {}), text != condition.text, facts);
    if (!taken) return Diagnostic{taken.error(), condition.span};
    return *taken == config::Taken::Yes;
  }

  Refusal queue(const SubmitValue& written) {
    const Result<SubmitMacros::Expanded> arguments = macros_.expand(written);
    if (!arguments) return arguments.error();
    const Result<QueueStatement> statement = readQueueStatement(
        arguments->value, [this] { return nextLine(); }, sources_);
    if (!statement) return statement.error();
    if (statement->warning) note(*statement->warning);
    const double total = static_cast<double>(statement->count) * static_cast<double>(statement->rows.size()) +
                         static_cast<double>(result_.jobs.size());
    if (total > kMaxSubmittedJobs) {
      return Diagnostic{
          cat("this makes ", total, " jobs, and the limit for one submit file is ", kMaxSubmittedJobs),
          written.span};
    }
    if (Refusal error = chooseCluster(*statement, written.span)) return error;
    for (const QueueStatement::Row& row : statement->rows) {
      for (std::int64_t step = 0; step < statement->count; ++step) {
        if (Refusal error = addJob(*statement, row, step, written.span)) return error;
      }
    }
    macros_.endQueue();
    return std::nullopt;
  }

  // A new executable starts a new cluster.
  Refusal chooseCluster(const QueueStatement& statement, Span queue) {
    toExpand_.clear();
    for (const auto& [name, value] : macros_.assigned()) {
      if (bearsOnJob(name)) toExpand_.emplace(name, value);
    }
    // An item's variable may be a command itself: queue request_cpus in (1, 2).
    for (const std::string& name : statement.variables) {
      if (bearsOnJob(name)) toExpand_[name] = {cat("$(", name, ")"), queue};
    }
    const auto has = [this](const char* name) { return toExpand_.contains(name); };
    if (!has("executable") && !has("docker_image") && !has("container_image")) {
      return Diagnostic{"no executable is given before this queue statement", queue};
    }
    const std::string executable = has("executable") ? toExpand_["executable"].text : "";
    if (executable_ && *executable_ != executable) {
      ++submitter_.cluster;
      proc_ = 0;
      commands_.clear();
    }
    executable_ = executable;
    return std::nullopt;
  }

  void setJobVariables(const QueueStatement& statement, const QueueStatement::Row& row, std::int64_t step) {
    for (const char* name : {"Cluster", "ClusterId"}) macros_.setForJob(name, cat(submitter_.cluster));
    for (const char* name : {"Process", "ProcId"}) macros_.setForJob(name, cat(proc_));
    for (const char* name : {"Row", "ItemIndex"}) macros_.setForJob(name, cat(row.index));
    macros_.setForJob("Step", cat(step));
    macros_.setForJob("JobId", cat(submitter_.cluster, ".", proc_));
    for (std::size_t at = 0; at < row.values.size(); ++at)
      macros_.setForJob(statement.variables[at], row.values[at]);
  }

  // Jobs whose commands expand alike share one ad.
  Refusal addJob(const QueueStatement& statement, const QueueStatement::Row& row, std::int64_t step,
                 Span queue) {
    if (!toExpand_.empty()) setJobVariables(statement, row, step);
    bool changed = false;
    for (auto command = toExpand_.begin(); command != toExpand_.end();) {
      const Result<SubmitMacros::Expanded> expanded = macros_.expand(command->second);
      if (!expanded) return expanded.error();
      changed |= std::exchange(commands_[command->first], expanded->value) != expanded->value;
      command = expanded->differsByJob ? std::next(command) : toExpand_.erase(command);
    }
    if (changed) {
      if (Refusal error = redraft(queue)) return error;
    }
    result_.jobs.push_back({numberJob(ad_, submitter_, proc_++), queue, spans_});
    return std::nullopt;
  }

  Refusal redraft(Span queue) {
    if (++drafts_ > kMaxDifferentJobs) {
      return Diagnostic{
          cat("more than ", kMaxDifferentJobs, " of these jobs differ from one another, which is the limit"),
          queue};
    }
    const JobDraft job = draftJob(commands_, submitter_);
    if (job.error()) return job.error();
    ad_ = job.ad();
    if (!spans_ || *spans_ != job.spans()) spans_ = std::make_shared<const Spans>(job.spans());
    for (const Diagnostic& warning : job.warnings()) note(warning);
    if (schedd_ == nullptr) return std::nullopt;
    for (const Diagnostic& warning : checkArrival(ad_, *schedd_, submitter_.now)) note(warning);
    return std::nullopt;
  }

  void note(const Diagnostic& warning) {
    if (noted_.insert(warning.message).second) result_.notes.push_back(warning);
  }

  using Spans = std::map<std::string, Span, LessIgnoreCase>;

  const SourceFile& file_;
  Sources& sources_;
  const pool::Daemon* schedd_;
  Submitter submitter_;
  config::TracedText text_;
  config::LineReader lines_;
  SubmitMacros macros_;
  std::vector<OpenBranch> branches_;

  // As written; nothing before the first queue statement.
  std::optional<std::string> executable_;
  std::int64_t proc_ = 0;
  // The commands that the next job may have another value for, and the latest job's values.
  SubmitCommands toExpand_;
  SubmitCommands commands_;
  classad::Ad ad_;
  std::shared_ptr<const Spans> spans_;
  std::size_t drafts_ = 0;
  std::set<std::string> noted_;
  Submission result_;
};

}  // namespace

bool looksLikeSubmitFile(std::string_view text) {
  // A dump may be a gigabyte.
  constexpr std::size_t kLookedAt = std::size_t{256} * 1024;
  bool hasCommand = false;
  for (const std::string_view line : splitAny(withoutByteOrderMark(text).substr(0, kLookedAt), "\r\n")) {
    if (queueArguments(line)) return true;
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = trim(line.substr(0, equals));
    if (matchesAnyWildcard(name, {"MyType", "ClusterId", "JobStatus"})) return false;
    hasCommand |= matchesAnyWildcard(name, {"executable", "universe", "request_*", "+*"});
  }
  return hasCommand;
}

Result<Submission> submit(const SourceFile& file, Sources& sources, const Submitter& submitter) {
  if (file.text().find('\0') != std::string_view::npos) {
    return Diagnostic{cat(file.name(), " is not a submit file: it is binary, or saved as UTF-16")};
  }
  return SubmitReader(file, sources, submitter).read();
}

}  // namespace condor_policy::schedd
