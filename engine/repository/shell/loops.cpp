#include <algorithm>

#include "engine/repository/shell/interpreter.h"

namespace condor_policy::repository::shell {
namespace {

constexpr int kMaxWhileRounds = 1000;

}  // namespace

bool isAlike(const Data& one, const Data& other) {
  return one.kind() == other.kind() && one.str() == other.str() &&
         std::ranges::equal(one.items(), other.items(), isAlike);
}

bool ShellSession::endsLoop() {
  const bool ends = flow_ >= Course::Break || !spend();
  if (flow_ <= Course::Break) flow_ = Course::Onward;
  if (possibleFlow_ == Course::Continue) possibleFlow_ = Course::Onward;
  return ends;
}

void ShellSession::runFor(const ShellCommand& loop) {
  Arguments items;
  for (std::size_t at = 1; at < loop.words.size(); ++at) addFields(loop.words[at], items);
  const TracedText name = expand(loop.words.front());
  const auto round = [&](const TracedText& item) {
    assign(name, Data::text(item));
    run(loop.children.front());
  };
  if (items.empty()) passOver(loop.span, [&] { round(holeFor(loop.span)); });
  for (const TracedText& item : items) {
    item.hasHole() ? perhaps(loop.span, [&] { round(item); }) : round(item);
    if (endsLoop()) break;
  }
}

void ShellSession::runWhile(const ShellCommand& loop) {
  const auto body = [&] { run(loop.children.back()); };
  for (int round = 0;; ++round) {
    const CommandStatus status = run(loop.children.front());
    if (status == CommandStatus::Failure) {
      if (round == 0) passOver(loop.span, body);
      return;
    }
    if (status != CommandStatus::Success || round == kMaxWhileRounds) {
      // A first pass makes unknown whatever the body changes, such as a counter.
      const bool wasReadOnly = files_.setReadOnly(true);
      captured([&] { perhaps(loop.span, body); });
      files_.setReadOnly(wasReadOnly);
      if (wasReadOnly) return;
      if (possibleFlow_ != Course::Return) possibleFlow_ = Course::Onward;
      return perhaps(loop.span, body);
    }
    const ShellVariables before = variables_;
    const std::size_t arguments = frames_.back().arguments.value_or(Arguments()).size();
    body();
    const auto valueIn = [](const auto& variable) { return variable.second.value; };
    const bool isStuck = arguments == frames_.back().arguments.value_or(Arguments()).size() &&
                         std::ranges::equal(before, variables_, isAlike, valueIn, valueIn);
    if (endsLoop() || isStuck || possibleFlow_ != Course::Onward || !spend(before.size() / 8)) return;
  }
}

}  // namespace condor_policy::repository::shell
