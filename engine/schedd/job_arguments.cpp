// `arguments`, `environment` and `getenv`.
#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/schedd/job_draft.h"

namespace condor_policy::schedd {
namespace {

// The new syntax stands in double quotes, and has "" for one of them. Nothing if it is refused.
std::optional<std::string> insideQuotes(JobDraft& job, const SubmitValue& value, std::string_view command) {
  const auto refuse = [&](std::string_view fault) {
    job.refuse({cat(command, " cannot be read: ", fault), value.span});
    return std::nullopt;
  };
  std::string text;
  std::size_t at = 1;
  for (; at < value.text.size() && (value.text[at] != '"' || value.text.compare(at, 2, "\"\"") == 0); ++at) {
    text += value.text[at];
    if (value.text[at] == '"') ++at;
  }
  if (at == value.text.size()) return refuse("its double quote is never closed");
  if (at + 1 < value.text.size()) {
    return refuse(
        "text follows the closing double quote; quote the whole value once, and use 'single quotes' inside "
        "it");
  }
  if (std::ranges::count(text, '\'') % 2 != 0)
    return refuse("a single quote is never closed; write '' for one");
  return text;
}

void addArgumentList(JobDraft& job) {
  if (const auto shell = job.command("shell"))
    return job.setText("Arguments", {cat("-c '", shell.text, "'"), shell.span});
  const SubmitValue value = job.command("arguments", "Args");
  if (!value) return job.setText("Arguments", {});
  if (value.text.starts_with('"'))
    return job.setText("Arguments", {insideQuotes(job, value, "arguments").value_or(""), value.span});
  std::string text;
  for (const char c : value.text) {
    if (c == '"' && !text.ends_with('\\')) {
      job.refuse(
          {R"(arguments has a bare double quote; write \" or quote the whole value, as in "-n 'two words'")",
           value.span});
    } else if (c == '"') {
      text.pop_back();
    }
    text += c;
  }
  job.setText("Args", {join(splitAny(text, " \t"), " "), value.span});
}

void addEnvironment(JobDraft& job) {
  const SubmitValue value = job.command("environment", "env");
  const bool isQuoted = value.text.starts_with('"');
  std::string text = isQuoted ? insideQuotes(job, value, "environment").value_or("") : value.text;
  if (!isQuoted || !hasText(text, "'")) {
    std::vector<std::string> items;
    for (const std::string_view item : splitAny(text, isQuoted ? " \t" : ";")) {
      if (!hasText(item, "=") && !hasText(item, "$$") && !trim(item).empty())
        job.refuse({cat("environment needs NAME=VALUE, not '", item, "'"), value.span});
      items.push_back(hasText(trim(item), " ") ? cat("'", trim(item), "'") : std::string(trim(item)));
    }
    text = join(items, " ");
  }
  const SubmitValue imported = job.command("getenv", "get_env");
  const bool importsAll = matchesAnyWildcard(imported.text, {"true", "1"});
  if (const auto allowed = job.knob("SUBMIT_ALLOW_GETENV");
      importsAll && allowed && classad::evaluate(job.parse(allowed, "SUBMIT_ALLOW_GETENV")).isFalse()) {
    job.refuse(
        {"getenv = true is not allowed on this submit host; list the variables, as in getenv = PATH, HOME",
         imported.span,
         {{allowed.span, "SUBMIT_ALLOW_GETENV is false"}}});
  }
  const bool importsAny = imported && !matchesAnyWildcard(imported.text, {"false", "0"});
  job.setText("Environment",
              {importsAny ? std::string(config::kHoleText) : text, value.orElse(imported).span});
}

}  // namespace

void addArguments(JobDraft& job) {
  addArgumentList(job);
  addEnvironment(job);
}

}  // namespace condor_policy::schedd
