#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"
#include "engine/source/json.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"

namespace condor_policy::cli {

enum class ExitStatus { Done = 0, Findings = 1, CouldNotRun = 2 };

struct Option {
  std::string name;   // "--slots"
  std::string value;  // "FILE"; empty for a flag
  std::string help;
  bool repeatable = false;
  std::vector<std::string> choices = {};
  // For an option that may stand alone, as --fix does beside --fix=all: the value that it then has.
  std::string implied = {};
};

// The words that follow a command's options.
struct Operands {
  std::string name;  // "PATH"; empty if the command takes none
  std::string help;
  std::size_t least = 0;
  std::size_t most = SIZE_MAX;
};

class Invocation;

// A subcommand as data: the parser and the help are made from it. Every one also takes --format and
// --condor-version. An error from `run` is printed, and the status is CouldNotRun.
struct Command {
  std::string name;
  std::string summary;
  Operands operands;
  std::vector<Option> options;
  std::vector<std::string> examples;
  Result<ExitStatus> (*run)(Invocation&);
  std::vector<std::string> formats = {"text", "json"};
  bool showsProgress = true;
};

// A command's own options followed by shared ones.
std::vector<Option> operator+(std::vector<Option> own, const std::vector<Option>& shared);

// One run of a command: what it was given, and where its output goes.
class Invocation {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  Invocation(Values options, std::vector<std::string> operands, Sources& sources);

  bool has(std::string_view option) const { return options_.contains(option); }
  std::optional<std::string> value(std::string_view option) const;
  std::vector<std::string> values(std::string_view option) const;
  // An error if the value is not a whole number in the range.
  Result<std::optional<std::int64_t>> integer(std::string_view option, std::int64_t least,
                                              std::int64_t most) const;
  const std::vector<std::string>& operands() const { return operands_; }
  std::string format() const { return value("--format").value_or("text"); }
  bool wantsJson() const { return format() == "json"; }
  // --condor-version, if given.
  std::optional<CondorVersion> version() const;
  bool readsStandardInput() const;

  Sources& sources() const { return sources_; }
  // The same command, reading other files.
  Invocation withSources(Sources& sources) const { return {options_, operands_, sources}; }
  Invocation without(const std::vector<std::string>& options) const;

  // For standard output: colour on a terminal, unless NO_COLOR is set.
  static Palette palette();

  static void print(std::string_view text);
  // Prints an object, with schema_version as its first member.
  static void printReport(const Json& report);
  // To standard error.
  static void warn(const Diagnostic& diagnostic);

 private:
  Values options_;
  std::vector<std::string> operands_;
  Sources& sources_;
};

// Every subcommand, in the order of the help, with the options that all share.
std::vector<Command> allCommands();
std::string_view programVersion();

// Reads the words after the command's name. --help is an option of every command, and excuses missing
// operands.
Result<Invocation> parseArguments(const Command& command, const std::vector<std::string>& words,
                                  Sources& sources);

Diagnostic errorWithHint(std::string message, std::string hint);
Json warningsJson(const std::vector<Diagnostic>& warnings);

}  // namespace condor_policy::cli
