// Reads a submit file from top to bottom, making jobs at each `queue`.
#include <algorithm>
#include <set>
#include <utility>

#include "engine/config/condition.h"
#include "engine/config/config_limits.h"
#include "engine/config/dialect.h"
#include "engine/config/line_reader.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/statement_parser.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/queue_statement.h"
#include "engine/schedd/submit_macros.h"
#include "engine/schedd/submit_vocabulary.h"

namespace condor_policy::schedd {
namespace {

using StatementKind = config::StatementKind;
using Refused = std::optional<Diagnostic>;

// Past this many jobs, file names and arguments that differ from job to job are left unknown.
constexpr double kMostExactJobs = 1000;
// In a survey: the rows that are tried of one `queue`, and in all.
constexpr std::size_t kMostSurveyedRows = 20;
constexpr std::size_t kMostSurveyedJobs = 200;
constexpr std::size_t kMostIncludedFiles = 1000;

class SubmitReader {
 public:
  SubmitReader(Sources& sources, const SubmitContext& submitter, bool surveys)
      : sources_(sources), submitter_(submitter), surveys_(surveys), macros_(submitter, surveys) {}

  SubmitSurvey read(const SourceFile& file) && {
    if (!submitter_.folder) submitter_.folder = sources_.fileSystem().realPath(parentPath(file.name()));
    Refused stop = readFile(file);
    if (!stop && !executable_)
      stop = {cat(file.name(), " has no queue statement, so it submits no job"),
              surveys_ ? file.lineAt(0) : Span()};
    if (stop) survey_.fault = {*std::move(stop), gaveUp_};
    survey_.submission.nextCluster = submitter_.cluster + 1;
    survey_.macrosRead = macros_.read();
    for (const std::string& name : mentioned_) survey_.macrosRead.emplace(name, Span());
    if (!survey_.fault) warnOfUnusedVariables();
    return std::move(survey_);
  }

 private:
  struct OpenBranch {
    Span span;
    bool live = false;
    // An earlier arm was taken, or the whole `if` lies in an arm that was not.
    bool done = false;
  };

  struct OpenSubmitFile {
    config::LineReader lines;
    // How many includes led to it.
    int depth = 0;
    std::vector<OpenBranch> branches = {};
  };

  void warnOfUnusedVariables() {
    for (const auto& [name, statement] : queueVariables_) {
      if (survey_.macrosRead.contains(name) || isSubmitCommand(name) || hasText(name, ".")) continue;
      const std::string message =
          cat("nothing uses $(", name, "), so the jobs of this queue statement do not differ in it");
      note({message, statement, {}, Severity::Warning});
    }
  }

  Refused giveUp(Diagnostic cause) {
    gaveUp_ = true;
    return cause;
  }

  Refused readFile(const SourceFile& file, int depth = 0) {
    if (file.text().find('\0') != std::string_view::npos)
      return Diagnostic{cat(file.name(), " is not a submit file: it is binary, or saved as UTF-16")};
    const std::string_view written = withoutByteOrderMark(file.text());
    const config::TracedText text = config::TracedText::written(written, file.spanOf(written));
    OpenSubmitFile open{config::LineReader(text), depth};
    OpenSubmitFile* const outer = std::exchange(file_, &open);
    Refused stop;
    while (const std::optional<config::LogicalLine> line = stop ? std::nullopt : open.lines.next())
      stop = readLine(line->text.trimmed());
    if (!stop && !open.branches.empty()) stop = {"this if has no endif", open.branches.back().span};
    file_ = outer;
    return stop;
  }

  Refused include(const config::Statement& statement, const SubmitValue& written) {
    const Result<SubmitValue> name = macros_.expand(written);
    if (!name) return name.error();
    if (name->text.ends_with('|') || containsIgnoreCase(statement.words.str(), "command"))
      return giveUp({"this includes the output of a command, which is never run", written.span});
    if (file_->depth >= config::kMaxIncludeDepth || ++included_ > kMostIncludedFiles)
      return Diagnostic{"the includes are nested too deep, or too many", written.span};
    const std::string path = joinPath(parentPath(written.span.file->name()), name->text);
    if (sources_.fileSystem().kind(path) != PathKind::File) {
      if (containsIgnoreCase(statement.words.str(), "ifexist")) return std::nullopt;
      return giveUp({cat("the included file ", name->text, " is not here"), written.span});
    }
    const Result<const SourceFile*> file = sources_.open(path);
    return file ? readFile(**file, file_->depth + 1) : giveUp({file.error().message, written.span});
  }

  // Whichever arm it stands in, a line may be the one use of a macro.
  void noteMentions(std::string_view line) {
    for (std::size_t at = line.find('('); at != std::string_view::npos; at = line.find('(', at + 1)) {
      const auto* const end = std::find_if_not(line.begin() + at + 1, line.end(), config::isNameCharacter);
      if (line.find('$') < at) mentioned_.emplace(line.begin() + at + 1, end);
    }
  }

  bool isLive() const { return file_->branches.empty() || file_->branches.back().live; }

  Refused readLine(const config::TracedText& line) {
    if (line.empty() || line.str().starts_with('#')) return std::nullopt;
    noteMentions(line.str());
    if (const std::optional<std::string_view> arguments = queueArguments(line.str()))
      return isLive() ? queue({std::string(*arguments), line.span()}) : std::nullopt;
    const config::ParsedLine parsed =
        config::parseLine(line, {.insideIf = !file_->branches.empty(),
                                 .appends = config::Dialect(submitter_.condorVersion()).appends});
    const config::Statement& statement = parsed.statement;
    if (config::isControl(statement)) return branch(statement, line.span());
    SubmitValue value{std::string(trim(statement.value.str())), statement.valueSpan};
    if (statement.op == "@=") {
      if (Refused error = readBlock(value)) return error;
    }
    if (!isLive() || statement.kind == StatementKind::Warning) return std::nullopt;
    if (statement.kind == StatementKind::Error)
      return Diagnostic{"the submit file stops here: " + value.text, line.span()};
    if (statement.kind == StatementKind::Include) return include(statement, value);
    if (statement.kind == StatementKind::Use)
      return giveUp({"'use' is not supported in a submit file; write its lines out here", line.span()});
    if (statement.kind != StatementKind::Assignment || statement.op == ":" || !statement.words.empty()) {
      return Diagnostic{"this line is neither NAME = VALUE nor a queue statement", line.span()};
    }
    const std::optional<std::string> separator = config::appendSeparator(statement.op);
    if (separator && macros_.assigned().contains(parsed.name.str()) && macros_.isDefined(parsed.name.str()))
      value.text = cat("$(", parsed.name.str(), ")", *separator, value.text);
    return assign({parsed.name.str(), parsed.name.span()}, value, line.span());
  }

  Refused assign(const SubmitValue& written, SubmitValue value, Span line) {
    const Result<SubmitValue> expanded = macros_.expand(written);
    if (!expanded) return expanded.error();
    std::string name = expanded->text;
    if (name.starts_with('-')) value.text.clear();
    if (name.starts_with('+') || name.starts_with('-')) name.replace(0, 1, kCustomAttributePrefix);
    if (!config::isLegalName(name) || equalsIgnoreCase(name, kCustomAttributePrefix)) {
      return Diagnostic{cat("'", written.text, "' cannot be the name of a command"), written.span};
    }
    survey_.lines.push_back({{name, written.span}, value, line});
    return macros_.assign(name, value);
  }

  // On entry the value is the block's tag.
  Refused readBlock(SubmitValue& value) {
    const std::string end = "@" + std::exchange(value.text, "");
    while (const std::optional<std::string> line = nextLine()) {
      if (*line == end) return std::nullopt;
      if (!line->starts_with('#')) value.text += *line + "\n";
    }
    return Diagnostic{cat("this block has no ", end, " to close it"), value.span};
  }

  std::optional<std::string> nextLine() {
    const std::optional<config::LogicalLine> line = file_->lines.next();
    if (!line) return std::nullopt;
    return std::string(trim(line->text.str()));
  }

  Refused branch(const config::Statement& statement, Span span) {
    if (statement.kind == StatementKind::If) file_->branches.push_back({span, false, !isLive()});
    if (file_->branches.empty()) return Diagnostic{"this line belongs to no if", span};
    OpenBranch& open = file_->branches.back();
    if (statement.kind == StatementKind::Endif) {
      file_->branches.pop_back();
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
    const Result<SubmitValue> expanded = macros_.expand(condition);
    if (!expanded) return expanded.error();
    if (expanded->hasHole()) {
      gaveUp_ = true;
      return Diagnostic{"this condition cannot be settled from the files", condition.span};
    }
    const auto isDefined = [this](std::string_view name) {
      return macros_.isDefined(name) ? config::Taken::Yes : config::Taken::No;
    };
    const auto taken = config::testCondition({expanded->text, {}}, expanded->text != condition.text,
                                             {submitter_.condorVersion(), isDefined});
    if (!taken) return Diagnostic{taken.error(), condition.span};
    return *taken == config::Taken::Yes;
  }

  Refused queue(const SubmitValue& written) {
    const Result<SubmitValue> arguments = macros_.expand(written);
    if (!arguments) return arguments.error();
    const Result<QueueStatement> statement = readQueueStatement(
        *arguments, [this] { return nextLine(); }, sources_);
    gaveUp_ = !statement && (arguments->hasHole() || containsIgnoreCase(arguments->text, "from table"));
    if (!statement) return statement.error();
    if (statement->note) note(*statement->note);
    for (auto line = survey_.lines.rbegin(); line != survey_.lines.rend() && line->isAfterLastQueue; ++line)
      line->isAfterLastQueue = false;
    survey_.variables.insert(statement->variables.begin(), statement->variables.end());
    for (const std::string& name : statement->variables) queueVariables_.emplace(name, written.span);
    const double total = survey_.jobCount +=
        static_cast<double>(statement->count) * static_cast<double>(statement->rows.size());
    isExact_ = surveys_ || total <= kMostExactJobs;
    if (total > kMaxSubmittedJobs && !surveys_) {
      return Diagnostic{
          cat("this makes ", total, " jobs, and the limit for one submit file is ", kMaxSubmittedJobs),
          written.span};
    }
    if (Refused error = chooseCluster(*statement, written.span)) return error;
    const std::vector<SubmittedJob>& jobs = survey_.submission.jobs;
    const std::size_t first = jobs.size();
    for (const QueueRow& row : statement->rows) {
      if (surveys_ && jobs.size() >= std::min(first + kMostSurveyedRows, kMostSurveyedJobs)) break;
      for (std::int64_t step = 0; step < (surveys_ ? 1 : statement->count); ++step) {
        if (Refused error = addJob(*statement, row, step, written.span)) return error;
      }
    }
    macros_.endQueue();
    return std::nullopt;
  }

  // A new executable starts a new cluster.
  Refused chooseCluster(const QueueStatement& statement, Span queue) {
    toExpand_.clear();
    for (const auto& [name, value] : macros_.assigned()) {
      if (isSubmitCommand(name)) toExpand_.emplace(name, value);
    }
    // An item's variable may be a command itself: queue request_cpus in (1, 2).
    for (const std::string& name : statement.variables) {
      if (isSubmitCommand(name)) toExpand_[name] = {cat("$(", name, ")"), queue};
    }
    const auto has = [this](std::string_view name) { return toExpand_.contains(name); };
    if (std::ranges::none_of(
            splitAny("executable Cmd shell docker_image container_image grid_resource vm_type"), has))
      return Diagnostic{"no executable is given before this queue statement", queue};
    const std::string executable = has("executable") ? toExpand_["executable"].text : "";
    if (executable_ && *executable_ != executable) {
      ++submitter_.cluster;
      proc_ = 0;
      commands_.clear();
    }
    executable_ = executable;
    return std::nullopt;
  }

  void setJobVariables(const QueueStatement& statement, const QueueRow& row, std::int64_t step) {
    for (const char* name : {"Cluster", "ClusterId"}) macros_.setForJob(name, cat(submitter_.cluster));
    for (const char* name : {"Process", "ProcId"}) macros_.setForJob(name, cat(proc_));
    for (const char* name : {"Row", "ItemIndex"}) macros_.setForJob(name, cat(row.index));
    macros_.setForJob("Step", cat(step));
    macros_.setForJob("JobId", cat(submitter_.cluster, ".", proc_));
    for (std::size_t at = 0; at < row.values.size(); ++at)
      macros_.setForJob(statement.variables[at], row.values[at]);
  }

  // Jobs whose commands expand alike share one ad.
  Refused addJob(const QueueStatement& statement, const QueueRow& row, std::int64_t step, Span queue) {
    if (!toExpand_.empty()) setJobVariables(statement, row, step);
    bool changed = false;
    for (auto command = toExpand_.begin(); command != toExpand_.end();) {
      Result<SubmitValue> expanded = macros_.expand(command->second);
      if (!expanded) return expanded.error();
      const bool isLeftUnknown = !isExact_ && macros_.differsByJob() && isIncidental(command->first);
      if (isLeftUnknown) expanded->text = config::kHoleText;
      changed |= std::exchange(commands_[command->first], *expanded) != *expanded;
      command = macros_.differsByJob() && !isLeftUnknown ? std::next(command) : toExpand_.erase(command);
    }
    if (changed) {
      if (Refused error = redraft(queue)) return error;
    }
    survey_.submission.jobs.push_back(
        {numberJob(ad_, submitter_, proc_++), queue, spans_, drafted_,
         commands_.contains("max_materialize") || commands_.contains("max_idle")});
    return std::nullopt;
  }

  Refused redraft(Span queue) {
    if (++drafts_ > kMaxDifferentJobs) {
      return Diagnostic{
          cat("more than ", kMaxDifferentJobs, " of these jobs differ from one another, which is the limit"),
          queue};
    }
    const JobDraft job = draftJob(commands_, submitter_);
    if (const std::optional<SubmitFault>& fault = job.fault()) {
      gaveUp_ = fault->isOurs;
      return fault->cause;
    }
    drafted_ = std::make_shared<const SubmitCommands>(commands_);
    ad_ = job.ad();
    if (!spans_ || *spans_ != job.spans()) spans_ = std::make_shared<const SpansByName>(job.spans());
    for (const Diagnostic& warning : job.warnings()) note(warning);
    return std::nullopt;
  }

  void note(const Diagnostic& warning) {
    if (noted_.insert(warning.message).second) survey_.submission.notes.push_back(warning);
  }

  Sources& sources_;
  SubmitContext submitter_;
  bool surveys_;
  OpenSubmitFile* file_ = nullptr;
  SubmitMacros macros_;

  // As written; nothing before the first queue statement.
  std::optional<std::string> executable_;
  std::int64_t proc_ = 0;
  // The commands that the next job may have another value for, and the latest job's values.
  SubmitCommands toExpand_;
  SubmitCommands commands_;
  classad::Ad ad_;
  std::shared_ptr<const SpansByName> spans_;
  std::size_t drafts_ = 0;
  std::set<std::string> noted_;
  std::shared_ptr<const SubmitCommands> drafted_;
  bool isExact_ = true;
  bool gaveUp_ = false;
  std::size_t included_ = 0;
  std::set<std::string> mentioned_;
  SpansByName queueVariables_;
  SubmitSurvey survey_;
};

}  // namespace

SubmitSurvey surveySubmitFile(const SourceFile& file, Sources& sources, const SubmitContext& submitter) {
  return SubmitReader(sources, submitter, true).read(file);
}

Result<Submission> submit(const SourceFile& file, Sources& sources, const SubmitContext& submitter) {
  SubmitSurvey read = SubmitReader(sources, submitter, false).read(file);
  if (read.fault) return read.fault->cause;
  for (const SubmitLine* line : read.unusedLines(submitter.schedd)) {
    const std::string& name = line->name.text;
    const std::string message =
        cat(name, " has no effect: it is no submit command, and nothing uses it as a macro",
            didYouMean(name, submitCommandNames(submitter.condorVersion())));
    read.submission.notes.push_back({message, line->name.span, {}, Severity::Warning});
  }
  return std::move(read.submission);
}

}  // namespace condor_policy::schedd
