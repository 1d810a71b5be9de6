#include "explain/eviction/citation.h"

#include <algorithm>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/history/log_text.h"
#include "engine/schedd/periodic_policy.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

// Of "The system macro X expression '...' evaluated to TRUE"; empty for any other reason.
classad::Expr loggedExpression(std::string_view reason) {
  const std::string_view rest = textAfter(reason, " expression '");
  const auto parsed = classad::parse(rest.substr(0, rest.rfind("' evaluated to ")));
  return parsed ? *parsed : classad::Expr();
}

// Releases up to 9.0 hold a job whose rule comes out so.
bool wasUndefined(const RunVerdict& verdict) {
  return history::isOfUndefinedPolicy(verdict.code) || verdict.reason.ends_with("evaluated to UNDEFINED");
}

struct Suspect {
  const pool::Daemon* schedd;
  const pool::Knob* knob;
  bool gaveTheReason;
};

// In the order in which the schedd tries them.
std::vector<const pool::Knob*> policiesOf(const pool::Daemon& schedd, const std::string& family) {
  return allThat(schedd::systemPolicyKnobs(schedd, family), &pool::Knob::isSet);
}

std::optional<Suspect> suspect(const pool::Daemon& schedd, const pool::Knob& knob, const RunReplay& replay,
                               const RunVerdict& verdict) {
  const auto companion = [&](const char* suffix) {
    const pool::Knob& other = schedd.knob(knob.name() + suffix);
    return other.isSet() ? replay.onJob(other.expr()).value() : classad::Value();
  };
  const classad::Value subcode = companion("_SUBCODE");
  if (verdict.code == code::kSystemPolicy && !subcode.isUnknown() &&
      subcode.toInteger().value_or(0) != verdict.subcode) {
    return std::nullopt;
  }
  if (const classad::Expr logged = loggedExpression(verdict.reason)) {
    if (!knob.expr().hasUnknown() && !classad::sameExpression(logged, knob.expr())) return std::nullopt;
    return Suspect{&schedd, &knob, !knob.expr().hasUnknown()};
  }
  const pool::Knob& reason = schedd.knob(knob.name() + "_REASON");
  if (!reason.isSet()) return std::nullopt;
  if (companion("_REASON").toString() == verdict.reason) return Suspect{&schedd, &knob, true};
  // One that is put together from the job's attributes may have read otherwise at the time.
  if (reason.expr().kind() == classad::Kind::Literal) return std::nullopt;
  std::size_t longest = 0;
  classad::forEachNode(reason.expr(), [&](const classad::Expr& node) {
    const auto text = node.kind() == classad::Kind::Literal ? node.literal().toString() : std::nullopt;
    if (text && hasText(verdict.reason, *text)) longest = std::max(longest, text->size());
  });
  constexpr std::size_t kTellingLength = 10;
  return Suspect{&schedd, &knob, longest >= kTellingLength};
}

// Keeps those that pass, unless none does.
template <typename Test>
void prefer(std::vector<Suspect>& suspects, Test test) {
  if (std::ranges::any_of(suspects, test)) std::erase_if(suspects, std::not_fn(test));
}

}  // namespace

void citeSystemPolicy(const pool::Pool& pool, const JobHistory& history, const RunReplay& replay,
                      RunVerdict& verdict) {
  const std::string family = verdict.knob.empty() ? "SYSTEM_PERIODIC_REMOVE" : verdict.knob;
  const std::vector<const pool::Daemon*> schedds = pool.daemons(pool::DaemonKind::Schedd);
  std::vector<Suspect> suspects;
  for (const pool::Daemon* schedd : schedds) {
    for (const pool::Knob* knob : policiesOf(*schedd, family)) {
      if (const auto one = suspect(*schedd, *knob, replay, verdict)) suspects.push_back(*one);
    }
  }
  if (history.ad != nullptr) {
    const std::string id = history.ad->string("GlobalJobId");
    const std::string_view host = textBefore(history::machineOf(textBefore(id, "#")), ".");
    prefer(suspects, [&](const Suspect& one) { return equalsIgnoreCase(one.schedd->host().name(), host); });
  }
  prefer(suspects, [](const Suspect& one) { return one.gaveTheReason; });
  const auto wasTrue = [&](const Suspect& one) { return replay.onJob(one.knob->expr()).value().isTrue(); };
  prefer(suspects, wasTrue);
  if (!verdict.cause() && (suspects.empty() || !suspects.front().gaveTheReason)) return;
  if (suspects.empty()) {
    if (!schedds.empty()) {
      verdict.remarks.push_back(cat("No ", family,
                                    " policy in the given configuration fits the log's reason, so it has "
                                    "changed since or belongs to another submit host."));
    }
    return;
  }
  verdict.possible = {StopCause::SystemPolicy};
  verdict.knob = family;
  // Of several that are true, the first fires.
  if (suspects.size() == 1 || wasTrue(suspects.front())) {
    suspects.resize(1);
    verdict.knob = suspects.front().knob->name();
  } else {
    verdict.remarks.emplace_back("The log's reason fits each of the policies shown.");
  }
  for (const Suspect& one : suspects) {
    CitedSetting& setting = verdict.settings.emplace_back(cite(*one.schedd, *one.knob));
    if (suspects.size() > 1 || wasUndefined(verdict)) continue;
    markTrueClause(setting, one.knob, one.knob->expr(), replay,
                   [&](const auto& e) { return replay.onJob(e); });
  }
}

void citeJobPolicy(const JobHistory& history, const RunReplay& replay, RunVerdict& verdict) {
  std::string attribute;
  for (const std::string_view word : splitAny(verdict.knob, "_")) attribute += withCapital(std::string(word));
  classad::Expr rule = loggedExpression(verdict.reason);
  if (!rule && history.adHas(attribute)) rule = history.ad->ad.find(attribute);
  if (!rule) return;
  CitedSetting setting{
      .knob = verdict.knob, .value = classad::unparse(rule), .origin = "the job's submit file"};
  if (wasUndefined(verdict)) {
    setting.remarks.emplace_back("It came out UNDEFINED, so an attribute that it reads was not set.");
  } else if (!verdict.knob.starts_with("allowed_")) {
    markTrueClause(setting, nullptr, rule, replay, [&](const auto& e) { return replay.onJob(e); });
  }
  verdict.settings.push_back(std::move(setting));
}

}  // namespace condor_policy::eviction
