#include "engine/startd/hardware.h"
#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

constexpr double kMebibytes = 1024.0 * 1024;
constexpr double kTebibytes = kMebibytes * kMebibytes;

struct SizeCommand {
  std::string_view name;
  std::string_view unit;
  std::int64_t unitBytes;
  // In bytes: less than any job needs, and more than any machine has.
  double tooLittle;
  double tooMuch;
};

constexpr std::array<SizeCommand, 3> kSizeCommands = {{
    {"request_memory", "MiB", startd::kMiB, 16 * kMebibytes, 64 * kTebibytes},
    {"gpus_minimum_memory", "MiB", startd::kMiB, 200 * kMebibytes, kTebibytes},
    {"request_disk", "KiB", startd::kKiB, 100 * 1024, 1024 * kTebibytes},
}};

// "16,000", but not "512,768": sizes after a comma are for later attempts.
bool hasGroupedDigits(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() < 2 || parts[1].size() != 3 || !isDigit(parts[1].front()) || !parseInteger(parts[1]))
    return false;
  const std::optional<std::int64_t> first = parseInteger(parts[0]);
  return first && (*first <= 16 || parts[1].starts_with('0'));
}

void checkSubmitUnits(lint::RuleContext& context, const SourceFile& file) {
  for (const schedd::SubmitLine& line : context.shared<SubmitReading>(file).survey().lines) {
    if (!matchesAnyWildcard(line.name.text, {"request_memory", "request_disk"}) ||
        !hasGroupedDigits(line.value.text))
      continue;
    context.add({.message = cat(line.name.text, " is not read as one number: a comma ends the size"),
                 .primary = line.value.span,
                 .fix = lint::Fix::advice("write the number without commas")});
  }
  for (const SubmitExpression& written : context.shared<SubmitReading>(file).expressions()) {
    for (const SizeCommand& command : kSizeCommands) {
      const std::string& text = written.text.str();
      const std::optional<std::int64_t> size = equalsIgnoreCase(written.command, command.name)
                                                   ? startd::parseSize(text, command.unitBytes)
                                                   : std::nullopt;
      if (!size) continue;
      const std::optional<double> bare = parseReal(text);
      const double bytes = static_cast<double>(*size) * static_cast<double>(command.unitBytes);
      if (bare && *bare < 0) {
        context.add({.message = cat(command.name, " is negative; write the size that the job needs"),
                     .primary = written.text.span()});
        continue;
      }
      // 0 and 1 are how people say that they do not care.
      const bool isTiny = bare && *bare != 0 && *bare != 1 && bytes <= command.tooLittle;
      if (!isTiny && bytes < command.tooMuch) continue;
      context.add(
          {.message = isTiny ? cat(command.name, " asks for only ", text, ' ', command.unit,
                                   ": that is the unit of a bare number")
                             : cat("the job will match no slot: ", command.name, " asks for ",
                                   static_cast<std::int64_t>(bytes / kTebibytes), " TiB",
                                   bare ? cat(", since a bare number is in ", command.unit) : ""),
           .primary = written.text.span(),
           .fix = lint::Fix::advice(cat("write the unit that is meant, as in ", isTiny ? text : "4", "GB"))});
    }
  }
}

}  // namespace

extern const lint::Rule kSubmitUnits{
    .name = "submit-units",
    .group = &lint::kSubmit,
    .summary = R"(A request in a submit file whose size can only be in the wrong unit.)",
    .why =
        R"(A bare `request_memory` or `gpus_minimum_memory` is in MiB, and a bare `request_disk` in KiB. A job
that meant gigabytes is held when it passes its request, and one that meant bytes never starts.)",
    .exceptions =
        R"(Only bare numbers of up to 16 MiB of memory, 200 MiB of GPU memory or 100 KiB of disk count, and
sizes that no machine has. 0 and 1 pass.)",
    .bad = R"(# submit: job
executable = run.sh
request_memory = 4
queue
)",
    .good = R"(# submit: job
executable = run.sh
request_memory = 4GB
queue
)",
    .upstream = "condor_utils/submit_utils.cpp, `SetRequestMem`",
    .checkSubmitFile = checkSubmitUnits,
};

}  // namespace condor_policy::rules
