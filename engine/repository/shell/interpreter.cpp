#include "engine/repository/shell/interpreter.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

CommandStatus opposite(CommandStatus status) {
  if (status == CommandStatus::Success) return CommandStatus::Failure;
  return status == CommandStatus::Failure ? CommandStatus::Success : CommandStatus::Unknown;
}

// What holds after either of two arms.
void mergeInto(ShellVariables& merged, const ShellVariables& other) {
  for (const auto& [name, variable] : other) merged.try_emplace(name);
  for (auto& [name, variable] : merged) {
    const auto found = other.find(name);
    const ShellVariable theirs = found != other.end() ? found->second : ShellVariable();
    variable.exported = variable.exported || theirs.exported;
    if (!variable.name) variable.name = theirs.name;
    if (!isAlike(variable.value, theirs.value)) variable.value = Data::text(holeFor(variable.name));
  }
}

}  // namespace

bool ShellSession::spend(std::size_t steps) { return (steps_ += steps) <= kMaxRenderSteps; }

std::string ShellSession::absolute(std::string_view path) const {
  return normalPath(path.starts_with(config::kHoleText) ? std::string(path) : joinPath(folder_, path));
}

void ShellSession::changeFolder(std::string_view path) {
  folder_ = absolute(path);
  files_.addFolder(folder_);
}

void ShellSession::runScript(const TracedText& text, bool sourced) {
  interpret(text, std::nullopt, sourced);
  flow_ = possibleFlow_ = Course::Onward;
}

void ShellSession::runCommand(const Arguments& arguments, const Span& span) {
  isolated([&] { return invoke(arguments, span); });
  areDaemonsSettled_ = daemonVariables_.has_value();
}

void ShellSession::perhaps(const Span& tag, const std::function<void()>& work) {
  choose({{tag, work}}, true);
}

CommandStatus ShellSession::interpret(const TracedText& text, std::optional<Arguments> arguments,
                                      bool sourced) {
  if (!spend(text)) return CommandStatus::Unknown;
  const ShellScript script = parseScript(text);
  if (script.error && script.error->span && !isDormant(route_) && containsIgnoreCase(text.str(), "condor")) {
    unseen_.push_back({script.error->span, cat("the script is not followed past ", script.error->span.place(),
                                               ", where ", script.error->message)});
  }
  if (sourced) return call(script.commands, std::move(arguments));
  return isolated([&] {
    const auto outer = std::exchange(functions_, {});
    call(script.commands, std::move(arguments));
    if (frames_.size() == 1 && !daemonVariables_) noteDaemons();
    // A function that nothing calls here is still read.
    for (const auto& function : decltype(functions_)(functions_)) {
      if (!called_.contains(function.first))
        passOver(function.second->span, [&] { call(*function.second, std::nullopt); });
    }
    functions_ = outer;
    return CommandStatus::Likely;
  });
}

CommandStatus ShellSession::call(const ShellCommand& body, std::optional<Arguments> arguments) {
  frames_.push_back({std::move(arguments)});
  const Course before = std::exchange(possibleFlow_, Course::Onward);
  CommandStatus status = run(body);
  if (std::exchange(possibleFlow_, before) != Course::Onward) status = CommandStatus::Unknown;
  if (flow_ != Course::Exit) flow_ = Course::Onward;
  for (auto& [name, variable] : frames_.back().hidden) variables_[name] = std::move(variable);
  frames_.pop_back();
  return status;
}

CommandStatus ShellSession::isolated(const std::function<CommandStatus()>& work) {
  if (!spend(variables_.size() / 8)) return CommandStatus::Unknown;
  auto saved = std::tuple(variables_, folder_, frames_.back(), flow_, possibleFlow_);
  flow_ = possibleFlow_ = Course::Onward;
  const CommandStatus status = work();
  std::tie(variables_, folder_, frames_.back(), flow_, possibleFlow_) = std::move(saved);
  return status;
}

void ShellSession::passOver(const Span& tag, const std::function<void()>& work) {
  route_.push_back({.choice = newChoice(), .dormant = true, .tag = tag});
  const auto functions = functions_;
  isolated([&work] {
    work();
    return CommandStatus::Unknown;
  });
  for (const auto& [name, body] : functions) functions_[name] = body;
  spend(functions.size() / 8);
  route_.pop_back();
}

void ShellSession::choose(const std::vector<Alternative>& alternatives, bool mayDoNothing) {
  if (!spend(alternatives.size() * (1 + variables_.size() / 4))) return;
  const auto before = std::tuple(variables_, folder_, frames_.back().arguments);
  auto merged = mayDoNothing ? std::optional(before) : std::nullopt;
  Course possible = possibleFlow_;
  BranchArm turn{.choice = newChoice()};
  for (const Alternative& alternative : alternatives) {
    std::tie(variables_, folder_, frames_.back().arguments) = before;
    possibleFlow_ = Course::Onward;
    turn.tag = alternative.tag;
    route_.push_back(turn);
    alternative.work();
    route_.pop_back();
    ++turn.arm;
    // What follows matters only if the script goes on.
    const Course flow = std::exchange(flow_, Course::Onward);
    if (flow == Course::Exit) continue;
    possible = std::max({possible, flow, possibleFlow_});
    if (!merged) merged = {variables_, folder_, frames_.back().arguments};
    auto& [variables, folder, arguments] = *merged;
    mergeInto(variables, variables_);
    if (folder != folder_) folder = config::kHoleText;
    if (arguments.value_or(Arguments()).size() != frames_.back().arguments.value_or(Arguments()).size())
      arguments.reset();
  }
  std::tie(variables_, folder_, frames_.back().arguments) = merged.value_or(before);
  possibleFlow_ = possible;
}

// The daemons may be started from here, with these variables.
void ShellSession::noteDaemons() {
  if (areDaemonsSettled_ || isDormant(route_) || !spend(variables_.size() / 4)) return;
  if (daemonVariables_ && !route_.empty() && !liesWithin(route_, daemonRoute_))
    return mergeInto(*daemonVariables_, variables_);
  daemonVariables_ = variables_;
  daemonRoute_ = route_;
}

Chunks ShellSession::captured(const std::function<void()>& work) {
  Chunks chunks;
  Chunks* const outer = std::exchange(output_, &chunks);
  work();
  output_ = outer;
  return chunks;
}

CommandStatus ShellSession::run(const ShellCommand& command) {
  using Kind = RedirectionKind;
  if (depth_ >= kMaxNesting) spend(kMaxRenderSteps);
  if (!spend()) return CommandStatus::Unknown;
  ++depth_;
  const Redirection* destination = nullptr;
  std::string path;
  bool hasInput = false;
  for (const Redirection& redirection : command.redirections) {
    TracedText text = expand(*redirection.word);
    if (redirection.kind == Kind::Line) text.append(madeAt("\n", command.span));
    if (redirection.kind == Kind::Read) {
      input_ = readOrHole(absolute(text.str()), command.span);
    } else if (redirection.kind == Kind::Text || redirection.kind == Kind::Line) {
      input_ = Chunks{chunkOf(std::move(text), command.span)};
    } else {
      destination = &redirection;
      path = absolute(text.str());
    }
    hasInput = hasInput || destination != &redirection;
  }
  CommandStatus status = CommandStatus::Unknown;
  if (destination == nullptr) {
    status = runBare(command);
  } else {
    Chunks chunks = captured([&] { status = runBare(command); });
    if (destination->kind != Kind::Discard && !path.starts_with("/dev/"))
      files_.write(path, std::move(chunks), route_, destination->kind == Kind::Append);
  }
  if (hasInput) input_.reset();
  --depth_;
  return command.negated ? opposite(status) : status;
}

CommandStatus ShellSession::runBare(const ShellCommand& command) {
  using Kind = ShellCommandKind;
  switch (command.kind) {
    case Kind::Simple: return runSimple(command);
    case Kind::List: return runList(command, 0);
    case Kind::Chain: return runChain(command);
    case Kind::Pipeline: return runPipeline(command);
    case Kind::Subshell: return isolated([&] { return run(command.children.front()); });
    case Kind::If: return runIf(command);
    case Kind::Case: return runCase(command);
    case Kind::For:
    case Kind::While: {
      const Course before = std::exchange(possibleFlow_, Course::Onward);
      command.kind == Kind::For ? runFor(command) : runWhile(command);
      if (possibleFlow_ != Course::Return) possibleFlow_ = before;
      break;
    }
    case Kind::Function:
      if (spend(100))
        functions_[std::string(command.words.front().bare())] =
            std::make_shared<const ShellCommand>(command.children.front());
      break;
    case Kind::Test:
      return test(mapEach(command.words, [this](const ShellWord& word) { return expand(word); }),
                  &command.words);
  }
  return CommandStatus::Likely;
}

CommandStatus ShellSession::runList(const ShellCommand& list, std::size_t first) {
  CommandStatus status = CommandStatus::Success;
  for (std::size_t next = first; next < list.children.size(); ++next) {
    const Span& place = list.children[next].span;
    if (flow_ == Course::Onward && possibleFlow_ == Course::Onward) {
      status = run(list.children[next]);
      continue;
    }
    if (depth_ >= kMaxNesting) break;
    ++depth_;
    const auto rest = [&] { runList(list, next); };
    flow_ == Course::Onward ? perhaps(place, rest) : passOver(place, rest);
    --depth_;
    break;
  }
  return status;
}

CommandStatus ShellSession::runChain(const ShellCommand& chain) {
  CommandStatus status = run(chain.children.front());
  for (std::size_t next = 1; next < chain.children.size() && flow_ == Course::Onward; ++next) {
    const ShellCommand& command = chain.children[next];
    const CommandStatus runs = command.onFailure ? opposite(status) : status;
    CommandStatus own = CommandStatus::Unknown;
    const auto work = [&] { own = run(command); };
    if (runs == CommandStatus::Failure) {
      passOver(command.span, work);
    } else if (runs != CommandStatus::Unknown) {
      work();
      status = std::min(own, runs);
    } else {
      bool leaves = false;
      perhaps(command.span, [&] {
        work();
        leaves = flow_ == Course::Exit;
      });
      if (command.onFailure) status = leaves ? CommandStatus::Likely : std::max(status, own);
      if (!command.onFailure) status = std::min(status, own);
    }
  }
  return status;
}

CommandStatus ShellSession::runPipeline(const ShellCommand& pipeline) {
  CommandStatus status = CommandStatus::Unknown;
  for (const ShellCommand& command : pipeline.children) {
    const auto work = [&] { status = isolated([&] { return run(command); }); };
    if (&command != &pipeline.children.back()) {
      input_ = captured(work);
    } else {
      work();
    }
  }
  input_.reset();
  return status;
}

CommandStatus ShellSession::runIf(const ShellCommand& command) {
  std::vector<TestedArm> arms;
  for (std::size_t at = 0; at < command.children.size(); at += 2) {
    const ShellCommand& first = command.children[at];
    const Span tag = at == 0 || first.children.empty() ? command.span : first.children.front().span;
    if (at + 1 == command.children.size()) {
      arms.push_back({tag, nullptr, &first});
    } else {
      arms.push_back({tag, [this, &first] { return run(first); }, &command.children[at + 1]});
    }
  }
  return runArms(arms);
}

CommandStatus ShellSession::runCase(const ShellCommand& command) {
  const TracedText subject = expand(command.words.front());
  std::vector<TestedArm> arms;
  for (const ShellCommand& arm : command.children) {
    const auto matches = [this, &arm, &subject] {
      CommandStatus status = CommandStatus::Failure;
      for (const ShellWord& word : arm.words) {
        const std::optional<std::string> pattern = patternOf(word);
        if (pattern == "*" || (pattern && !subject.hasHole() && matchesGlob(subject.str(), *pattern)))
          return CommandStatus::Success;
        if (!pattern || subject.hasHole()) status = CommandStatus::Unknown;
      }
      return status;
    };
    arms.push_back({arm.span, matches, &arm});
  }
  return runArms(arms);
}

CommandStatus ShellSession::runArms(const std::vector<TestedArm>& arms) {
  CommandStatus result = CommandStatus::Likely;
  std::vector<Alternative> possible;
  bool isSettled = false;
  for (const TestedArm& arm : arms) {
    const CommandStatus status = isSettled  ? CommandStatus::Failure
                                 : arm.test ? arm.test()
                                            : CommandStatus::Success;
    if (status == CommandStatus::Failure) {
      passOver(arm.tag, [&] { run(*arm.body); });
    } else {
      possible.push_back({arm.tag, [this, &arm, &result] { result = run(*arm.body); }});
    }
    isSettled = isSettled || status == CommandStatus::Success;
  }
  if (possible.size() == 1 && isSettled) {
    possible.front().work();
    return result;
  }
  if (!possible.empty()) choose(possible, !isSettled);
  return CommandStatus::Likely;
}

void ShellSession::describe(Deployment& deployment) const {
  const std::size_t first = deployment.files.size();
  files_.describe(deployment);
  if (steps_ > kMaxRenderSteps) {
    const std::string why =
        cat("the script passes the limit of ", kMaxRenderSteps, " steps or ", kMaxNesting, " levels");
    for (Installation& file : std::span(deployment.files).subspan(first)) {
      if (file.text) file.failure = {why, file.span};
    }
    deployment.unseen.push_back({{}, "a script is too long or too deep to follow to its end"});
  }
  addAll(deployment.unseen, unseen_);
  for (const auto& [name, variable] : daemonVariables_ ? *daemonVariables_ : variables_) {
    if (!variable.exported || !variable.value.is(DataKind::Text)) continue;
    const bool isWritten = variable.name.text() == name;
    deployment.environment.push_back(
        {isWritten ? TracedText::written(name, variable.name) : madeAt(name, variable.name),
         variable.value.asText()});
  }
}

}  // namespace condor_policy::repository::shell
