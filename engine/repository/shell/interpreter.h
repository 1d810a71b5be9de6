// Follows a script to see what it would write. Nothing is run.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/repository/shell/machine.h"
#include "engine/repository/shell/syntax.h"

namespace condor_policy::repository::shell {

struct ShellVariable {
  // Text or a List; Undefined once it is unset. Unknown if the repository never sets it: whoever starts the
  // script may, so it is a hole, but `${X:-default}` gives the default.
  Data value = {};
  bool exported = false;
  // Its name, where it is set.
  Span name = {};
};
using ShellVariables = std::map<std::string, ShellVariable, std::less<>>;
using Arguments = std::vector<TracedText>;

// The same text, holes and all.
bool isAlike(const Data& one, const Data& other);

// `Likely` is a command that does some work: what follows `&&` is done, but an `if` is open.
enum class CommandStatus : std::uint8_t { Failure, Unknown, Likely, Success };

// A copy goes on by itself, as an image does that is built on another.
class ShellSession {
 public:
  // `tree` may be null. Members of `given` outrank what scripts assign.
  ShellSession(const Tree* tree, Data given) : files_(tree), given_(std::move(given)) {}

  MachineFiles& files() { return files_; }
  const MachineFiles& files() const { return files_; }
  ShellVariables& variables() { return variables_; }
  const std::string& folder() const { return folder_; }
  void changeFolder(std::string_view path);
  std::string absolute(std::string_view path) const;
  // For a script that runs in a checkout: a path that is not on the machine is looked for from here upwards.
  void setCheckout(std::string folder) { checkout_ = std::move(folder); }
  void exportVariable(const TracedText& name, Data value);

  TracedText expand(const ShellWord& word);
  // In a shell of its own, which leaves the variables alone, or else as `source` does.
  void runScript(const TracedText& text, bool sourced = false);
  void runCommand(const Arguments& arguments, const Span& span);
  // Under a condition that cannot be decided.
  void perhaps(const Span& tag, const std::function<void()>& work);

  // The files of the repository that were followed as scripts.
  const std::set<std::string>& scripts() const { return scripts_; }
  bool startsMaster() const { return startsMaster_; }
  // What has been run so far was not the container's main process.
  void forgetDaemons() {
    daemonVariables_.reset();
    areDaemonsSettled_ = false;
  }
  // Adds the files, the daemons' environment and what could not be followed.
  void describe(Deployment& deployment) const;

 private:
  enum class Course : std::uint8_t { Onward, Continue, Break, Return, Exit };
  struct Alternative {
    Span tag;
    std::function<void()> work;
  };
  // An arm of `if` or `case`. Without a test it is `else`.
  struct TestedArm {
    Span tag;
    std::function<CommandStatus()> test;
    const ShellCommand* body = nullptr;
  };
  struct ShellCall {
    std::string name;
    Arguments arguments;
    Span span;
  };
  // What a function or script has of its own.
  struct CallFrame {
    // Absent if they are unknown.
    std::optional<Arguments> arguments;
    ShellVariables hidden = {};
  };

  // interpreter.cpp
  bool spend(std::size_t steps = 1);
  bool spend(const TracedText& text) { return spend(1 + text.size() / 32 + text.segments().size()); }
  CommandStatus run(const ShellCommand& command);
  CommandStatus runBare(const ShellCommand& command);
  CommandStatus runList(const ShellCommand& list, std::size_t first);
  CommandStatus runChain(const ShellCommand& chain);
  CommandStatus runPipeline(const ShellCommand& pipeline);
  CommandStatus runIf(const ShellCommand& command);
  CommandStatus runCase(const ShellCommand& command);
  CommandStatus runArms(const std::vector<TestedArm>& arms);
  void choose(const std::vector<Alternative>& alternatives, bool mayDoNothing);
  void passOver(const Span& tag, const std::function<void()>& work);
  CommandStatus isolated(const std::function<CommandStatus()>& work);
  CommandStatus call(const ShellCommand& body, std::optional<Arguments> arguments);
  CommandStatus interpret(const TracedText& text, std::optional<Arguments> arguments, bool sourced);
  void noteDaemons();
  Chunks captured(const std::function<void()>& work);

  // loops.cpp
  void runFor(const ShellCommand& loop);
  void runWhile(const ShellCommand& loop);
  bool endsLoop();

  // expansion.cpp
  Data valueOf(std::string_view name) const;
  Data parameter(const WordPart& part);
  TracedText expand(const WordPart& part);
  TracedText edited(const TracedText& value, const WordPart& part);
  std::optional<std::string> patternOf(const ShellWord& word);
  void addFields(const ShellWord& word, Arguments& fields);
  void addPaths(const TracedText& pattern, Arguments& fields);
  void assign(const TracedText& name, Data value);
  void assign(const ShellAssignment& assignment);

  // conditions.cpp
  CommandStatus test(const Arguments& words, const std::vector<ShellWord>* written);
  CommandStatus testOne(std::span<const TracedText> words, const ShellWord* last);
  std::optional<std::int64_t> calculate(std::string_view expression) const;

  // builtins.cpp
  CommandStatus runSimple(const ShellCommand& command);
  CommandStatus invoke(Arguments words, const Span& span);
  std::optional<CommandStatus> runBuiltIn(const ShellCall& command);
  CommandStatus runProgram(const ShellCall& command, const std::string& path);
  CommandStatus runShell(const ShellCall& command);
  CommandStatus runFile(const std::string& path, Arguments arguments, bool sourced, const Span& span);
  void declare(const ShellCommand& command);
  void forget(const ShellCall& command);
  CommandStatus leave(const ShellCall& command);

  // file_commands.cpp
  bool runFileCommand(const ShellCall& command);
  void print(const TracedText& text, const Span& span);
  void print(const Chunks& chunks);
  void printFormatted(const ShellCall& command);
  void copy(const ShellCall& command);
  void copy(const std::string& from, const std::string& to, const ShellCall& command);
  void filter(const ShellCall& command);
  void substitute(const ShellCall& command);
  void printJinja(const Chunks& source, const Span& span);
  void download(const ShellCall& command);
  std::optional<std::string> inCheckout(std::string_view path) const;
  std::optional<Chunks> read(const std::string& path) const;
  Chunks readOrHole(const std::string& path, const Span& span);
  Chunks input(const Span& span);
  Chunk chunkOf(TracedText text, const Span& span) const;

  MachineFiles files_;
  Data given_;
  ShellVariables variables_;
  std::map<std::string, std::shared_ptr<const ShellCommand>> functions_;
  std::set<std::string> called_;
  std::set<std::string> running_;
  std::vector<CallFrame> frames_ = {{}};
  std::string folder_{config::kHoleText};
  std::optional<std::string> checkout_;

  BranchPath route_;
  Course flow_ = Course::Onward;
  // An arm that may have been taken left the loop or function.
  Course possibleFlow_ = Course::Onward;
  std::optional<Chunks> input_;
  Chunks* output_ = nullptr;
  int depth_ = 0;
  std::size_t steps_ = 0;

  std::set<std::string> scripts_;
  std::optional<ShellVariables> daemonVariables_;
  BranchPath daemonRoute_;
  bool areDaemonsSettled_ = false;
  bool startsMaster_ = false;
  std::vector<Note> unseen_;
};

}  // namespace condor_policy::repository::shell
