#include "engine/prove/prove.h"

#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/prove/searches.h"
#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

std::optional<Diagnostic> checkHost(const pool::Pool& pool, const std::string& name) {
  std::vector<std::string> names;
  for (const pool::Daemon* startd : pool.daemons(pool::DaemonKind::Startd))
    names.push_back(startd->host().name());
  if (name.empty() || hasItem(names, name)) return std::nullopt;
  Diagnostic error{pool.findHost(name) != nullptr
                       ? cat("the host '", name, "' runs no startd")
                       : cat("no host is named '", name, "'", didYouMean(name, names))};
  if (!names.empty()) error.notes.push_back({{}, cat("--on takes ", listInWords(names, "or", 8))});
  return error;
}

// A promise about no job at all would hold, and mean nothing.
std::optional<Diagnostic> checkSelector(Inquiry& inquiry, const Selector& selector, std::string_view option) {
  if (!selector) return std::nullopt;
  Scenario scenario = inquiry.scenario();
  scenario.addJob("job", selector);
  const solve::Answer answer = scenario.ask();
  if (answer.unknown())
    inquiry.doubt(selector.text, "no job that meets ", option, " was found: ", answer.reason);
  if (!answer.impossible()) return std::nullopt;

  Diagnostic error{cat("no job can meet this ", option, " condition"), selector.text};
  for (const std::string& name : classad::referencedNames(selector.expr)) {
    const auto known = facts::findAttribute(name, inquiry.pool().version());
    if (known && known->isOn(facts::Carrier::Slot) && !known->isOn(facts::Carrier::Job)) {
      error.notes.push_back({{}, cat(name, " is an attribute of slots, not of jobs")});
    }
  }
  for (const std::string& assumption : answer.assumptions) {
    if (std::ranges::any_of(splitAny(assumption, " @"),
                            [&](std::string_view word) { return selector.reads(word); }))
      error.notes.push_back({{}, assumption});
  }
  return error;
}

// Where the submit hosts accept no such job, no such job is evicted or starts; but none can start either.
void allowForSubmitHosts(Inquiry& inquiry) {
  if (!inquiry.narrowToQueuedJobs()) return;
  const auto isKeptOut = [&inquiry](const Selector& selector) {
    Scenario scenario = inquiry.scenario();
    scenario.addJob("job", selector);
    return scenario.ask().impossible();
  };
  if (isKeptOut({})) return inquiry.doubt(Span(), "the submit hosts accept no job of the model");
  for (const Selector* selector : {&inquiry.property().job, &inquiry.property().by}) {
    if (!*selector || !isKeptOut(*selector)) continue;
    Note note{selector->text, "no such job gets into a queue: the submit hosts refuse it, or change it"};
    if (inquiry.property().kind == PropertyKind::CanStart) {
      inquiry.doubt(std::move(note));
    } else {
      inquiry.remark(std::move(note));
    }
  }
}

std::optional<Counterexample> search(Inquiry& inquiry) {
  switch (inquiry.property().kind) {
    case PropertyKind::NeverEvicted: return findEviction(inquiry);
    case PropertyKind::IdleFirst: return findNeedlessEviction(inquiry);
    case PropertyKind::NeverStarts: return findStart(inquiry);
    case PropertyKind::CanStart: break;
  }
  return findRefusedJob(inquiry);
}

// A startd cron job may give a slot any attribute, and the config does not say which. False if the answer
// depends on that.
bool allowForCron(Inquiry& inquiry, bool failed) {
  const config::Grounds programs = inquiry.programsRead();
  // What a cron job adds can only break the other promises, and can only mend this one.
  if (programs.areFirm() || failed != (inquiry.property().kind == PropertyKind::CanStart)) return true;
  if (!failed && inquiry.hasDoubts()) return true;
  Inquiry again(inquiry.pool(), inquiry.property(), CronAttributes::Any);
  again.narrowToQueuedJobs();
  if (search(again).has_value() == failed && !again.hasDoubts()) return true;
  for (const config::Premise& program : programs.premises()) inquiry.doubt(program.span, program.clause);
  inquiry.remark({{}, "write TARGET. before a name that is the job's, or give the cron job a PREFIX"});
  return false;
}

// The search passes over the statements of transforms that the model leaves out.
bool survivesTransforms(Inquiry& inquiry, const Counterexample& example) {
  const NameSet read = inquiry.namesConsulted();
  if (inquiry.doubtEditsOf(read, &example)) return false;
  if (example.cause == Cause::Refused) return true;
  std::optional<Note> doubt = inquiry.queues().doubtAboutMatches(example, read);
  if (doubt) inquiry.doubt(*doubt);
  return !doubt;
}

}  // namespace

Result<Proof> prove(const pool::Pool& pool, const Property& property) {
  if (auto error = checkHost(pool, property.on)) return *error;
  Inquiry inquiry(pool, property, CronAttributes::None);
  if (auto error = checkSelector(inquiry, property.job, "--job")) return *error;
  if (auto error = checkSelector(inquiry, property.by, "--by")) return *error;
  allowForSubmitHosts(inquiry);
  inquiry.assume(
      "a submit file gives a job plain values (no expression, no NaN), under names that no slot has");
  std::optional<Counterexample> counterexample = search(inquiry);
  if (!allowForCron(inquiry, counterexample.has_value())) counterexample.reset();
  if (counterexample && !survivesTransforms(inquiry, *counterexample)) counterexample.reset();
  return inquiry.conclude(std::move(counterexample));
}

std::vector<CheckedPromise> checkPromises(const pool::Pool& pool,
                                          const std::vector<pool::Promise>& promises) {
  std::vector<CheckedPromise> checked;
  for (const pool::Promise& promise : promises) {
    const Result<Property> property = parseProperty(promise.words, pool.sources(), pool.version());
    Result<Proof> proof = property ? prove(pool, *property) : property.error();
    if (!proof) {
      const Diagnostic& cause = proof.error();
      Diagnostic error{cat("the promise '", promise.name, "' cannot be checked: ", cause.message),
                       promise.span, cause.notes};
      if (cause.span) error.notes.insert(error.notes.begin(), {cause.span, "here"});
      proof = std::move(error);
    }
    checked.push_back({promise, std::move(proof)});
  }
  return checked;
}

}  // namespace condor_policy::prove
