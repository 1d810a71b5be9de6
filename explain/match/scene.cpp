#include "explain/match/scene.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/dedicated.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kShortValue = 24;

std::string commonDomain(const std::vector<negotiator::SlotVerdict>& verdicts) {
  const auto domainOf = [](const negotiator::SlotVerdict& verdict) {
    return std::string_view(verdict.name).substr(withoutDomain(verdict.name).size());
  };
  if (verdicts.empty()) return {};
  const std::string_view first = domainOf(verdicts.front());
  const auto hasIt = [&](const negotiator::SlotVerdict& other) { return domainOf(other) == first; };
  return std::string(std::ranges::all_of(verdicts, hasIt) ? first : "");
}

std::vector<FunnelStage> funnelOf(const negotiator::Choice& choice) {
  std::map<negotiator::Stop, std::size_t> counts;
  for (const negotiator::SlotVerdict& verdict : choice.verdicts) {
    if (!verdict.matches()) ++counts[verdict.stop];
  }
  std::vector<FunnelStage> funnel;
  std::size_t left = choice.verdicts.size();
  for (const auto& [stop, count] : counts) {
    left -= count;
    funnel.push_back({stop, count, left});
  }
  return funnel;
}

std::string withoutSuffix(std::string_view text, std::string_view suffix) {
  if (text.ends_with(suffix)) text.remove_suffix(suffix.size());
  return std::string(text);
}

}  // namespace

Scene::Scene(const pool::Pool& pool, const negotiator::Policy& policy, const negotiator::Choice& choice,
             classad::Ad job, const Circumstances& circumstances, const schedd::SubmittedJob* submitted)
    : answer{.job = job.has("ClusterId") ? negotiator::idOf(job).text() : "",
             .submitter = negotiator::submitterOf(job),
             .version = policy.version,
             .uncertain = choice.uncertain,
             .funnel = funnelOf(choice)},
      pool_(pool),
      policy_(policy),
      choice_(choice),
      job_(std::move(job)),
      submitted_(submitted),
      context_{.now = circumstances.now, .version = policy.version},
      negotiator_(circumstances.negotiator != nullptr ? *circumstances.negotiator
                                                      : pool.daemonOrDefaults(pool::DaemonKind::Negotiator)),
      startd_(circumstances.startd),
      slotDomain_(commonDomain(choice.verdicts)),
      submitterDomain_(
          answer.submitter.substr(std::min(answer.submitter.rfind('@'), answer.submitter.size()))) {}

Span Scene::submittedAt(std::string_view attribute) const {
  return submitted_ != nullptr ? submitted_->spanOf(attribute) : Span();
}

const negotiator::SlotVerdict* Scene::verdictOn(std::string_view slot) const {
  return firstWith(choice_.verdicts, &negotiator::SlotVerdict::name, slot);
}

std::string Scene::slotName(std::string_view slot) const { return withoutSuffix(slot, slotDomain_); }

std::string Scene::slotNames(const std::vector<std::string>& slots) const {
  return listInWords(mapEach(slots, [this](const std::string& slot) { return slotName(slot); }), "and", 3);
}

std::string Scene::submitterName(std::string_view submitter) const {
  return negotiator::isDedicatedScheduler(submitter) ? "the dedicated scheduler"
                                                     : withoutSuffix(submitter, submitterDomain_);
}

std::string Scene::jobName(std::string_view id, std::string_view user) const {
  if (user.empty()) return id.empty() ? "a job" : cat("job ", id);
  return id.empty() ? cat("a job of ", submitterName(user)) : cat("job ", id, " (", submitterName(user), ")");
}

std::string Scene::jobName(const classad::Ad& job) const {
  return jobName(job.has("ClusterId") ? negotiator::idOf(job).text() : "",
                 negotiator::stringIn(job, "User").value_or(negotiator::stringIn(job, "Owner").value_or("")));
}

const pool::Daemon* Scene::startdOf(const classad::Ad& slot) const {
  if (startd_ != nullptr) return startd_;
  const pool::Host* host = pool_.hostOfMachine(negotiator::machineOf(slot));
  return host != nullptr ? &host->viewAs(pool::DaemonKind::Startd) : nullptr;
}

const pool::Knob& Scene::negotiatorKnob(std::string_view name) {
  restOn(negotiator_, name);
  return negotiator_.knob(name);
}

void Scene::restOn(const pool::Daemon& daemon, std::string_view knob) {
  addOnce(answer.knobs, toUpper(knob));
  if (!daemon.host().isStandIn()) addOnce(answer.hosts, daemon.host().name());
}

std::string_view withoutDomain(std::string_view slot) {
  const bool endsInAddress = !slot.empty() && isDigit(slot.back());
  return endsInAddress ? slot : slot.substr(0, slot.find('.', slot.rfind('@') + 1));
}

std::string rounded(double number) {
  return formatNumber(std::abs(number) < 1e12 ? std::round(number * 100) / 100 + 0.0 : number);
}

std::string valueAndOrigin(const pool::Knob& knob) {
  if (!knob.isSet()) return knob.isWritten() ? cat("empty, ", knob.origin()) : "not set";
  return knob.text().size() <= kShortValue ? cat(knob.text(), ", ", knob.origin()) : knob.origin();
}

}  // namespace condor_policy::explanation
