#include "cli/command.h"
#include "engine/pool/project/project_file.h"
#include "engine/pool/project/starter_file.h"
#include "engine/source/file_writer.h"
#include "lint/report/json_report.h"
#include "lint/report/scope.h"
#include "lint/report/text_report.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> runInit(Invocation& invocation) {
  const std::string folder = normalPath(invocation.operands().empty() ? "." : invocation.operands().front());
  const std::string path = joinPath(folder, project::kFileName);
  const FileSystem& files = invocation.sources().fileSystem();
  if (files.kind(folder) != PathKind::Folder) return Diagnostic{cat(folder, " is not a folder")};
  const bool writes = !invocation.has("--print");
  if (writes && files.kind(path) != PathKind::Missing)
    return errorWithHint(path + " exists, and is left as it is", "--print shows what a new one would hold");

  Result<pool::Layout> layout = repository::discover({folder}, invocation.sources());
  if (!layout) return layout.error();
  layout->version = invocation.version();
  const Result<pool::Pool> pool = pool::Pool::load(*std::move(layout), invocation.sources());
  if (!pool) return pool.error();
  const std::string text = project::starterFile(*pool, folder);
  if (const std::optional<Diagnostic> error = writes ? writeFiles({{path, text}}) : std::nullopt)
    return *error;

  if (invocation.wantsJson()) {
    Invocation::printReport(Json::object(
        {{"file", writes ? Json(path) : Json()}, {"text", text}, {"hosts", lint::hostsJson(*pool)}}));
  } else if (writes) {
    Invocation::print(cat(lint::renderGrouping(*pool), lint::leftOutOf(*pool).render(), "Wrote ",
                          printable(path),
                          ". Check its hosts and its condor_version, then run 'condor-policy lint'.\n"));
  } else {
    Invocation::print(text);
  }
  return ExitStatus::Done;
}

}  // namespace

Command initCommand() {
  return {.name = "init",
          .summary = "Write a project file that lists the hosts found",
          .operands = {"FOLDER", "the top of the repository (default: the working folder)", 0, 1},
          .options = {{"--print", "", "print the file instead of writing it"}},
          .examples = {"condor-policy init --condor-version 24.0.12"},
          .run = runInit};
}

}  // namespace condor_policy::cli
