#include "cli/command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cli/progress.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

constexpr int kSchemaVersion = 1;

Palette paletteFor(int descriptor) {
  const char* const noColour = std::getenv("NO_COLOR");
  return {isatty(descriptor) != 0 && (noColour == nullptr || *noColour == '\0')};
}

}  // namespace

std::vector<Option> operator+(std::vector<Option> own, const std::vector<Option>& shared) {
  addAll(own, shared);
  return own;
}

Invocation::Invocation(Values options, std::vector<std::string> operands, Sources& sources)
    : options_(std::move(options)), operands_(std::move(operands)), sources_(sources) {}

std::optional<std::string> Invocation::value(std::string_view option) const {
  const std::vector<std::string> given = values(option);
  return given.empty() ? std::nullopt : std::optional(given.back());
}

std::vector<std::string> Invocation::values(std::string_view option) const {
  const auto given = options_.find(option);
  return given == options_.end() ? std::vector<std::string>() : given->second;
}

Result<std::optional<std::int64_t>> Invocation::integer(std::string_view option, std::int64_t least,
                                                        std::int64_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::optional<std::int64_t>();
  const std::optional<std::int64_t> number = parseInteger(*text);
  if (number && *number >= least && *number <= most) return number;
  return Diagnostic{cat(option, " takes a whole number from ", least, " to ", most, ", not '", *text, "'")};
}

std::optional<CondorVersion> Invocation::version() const {
  const std::optional<std::string> text = value("--condor-version");
  return text ? CondorVersion::parse(*text) : std::nullopt;
}

bool Invocation::readsStandardInput() const {
  const auto namesIt = [](const std::vector<std::string>& words) {
    return hasItem(words, "-") || hasItem(words, "/dev/stdin");
  };
  return namesIt(operands_) ||
         std::ranges::any_of(options_, [&](const auto& option) { return namesIt(option.second); });
}

Invocation Invocation::without(const std::vector<std::string>& options) const {
  Values rest = options_;
  for (const std::string& option : options) rest.erase(option);
  return {std::move(rest), operands_, sources_};
}

Palette Invocation::palette() { return paletteFor(STDOUT_FILENO); }

void Invocation::print(std::string_view text) { ProgressLine::writeBeside(stdout, text); }

void Invocation::printReport(const Json& report) {
  std::vector<Json::Member> members = {{"schema_version", kSchemaVersion}};
  addAll(members, report.members());
  print(hideSecretsInJson(Json::object(std::move(members))).dump() + "\n");
}

void Invocation::warn(const Diagnostic& diagnostic) {
  const std::string text =
      (diagnostic.span ? "" : "condor-policy: ") + render(diagnostic, paletteFor(STDERR_FILENO));
  ProgressLine::writeBeside(stderr, text);
}

Diagnostic errorWithHint(std::string message, std::string hint) {
  return {.message = std::move(message), .notes = {{{}, std::move(hint)}}};
}

Json warningsJson(const std::vector<Diagnostic>& warnings) {
  return Json::array(warnings, [](const Diagnostic& warning) { return toJson(warning); });
}

}  // namespace condor_policy::cli
