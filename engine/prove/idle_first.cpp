#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/policy.h"
#include "engine/prove/preemption.h"
#include "engine/prove/searches.h"
#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

using classad::Expr;
using classad::Value;

// A job that can take a busy slot, and an idle one elsewhere that it fits too.
class SortingSearch {
 public:
  SortingSearch(Scenario scenario, const Preemption& preemption, const SlotKind& idleKind)
      : scenario_(std::move(scenario)),
        preemption_(preemption),
        negotiator_(*preemption.negotiator),
        busy_(preemption.way.merges ? scenario_.addVariant(preemption.offered, "RemoteUser",
                                                           Value::string("various_dSlot_users"))
                                    : preemption.offered),
        idle_(scenario_.addIdleSlot("idle slot", idleKind, &negotiator_, preemption.running.slot)) {
    scenario_.require(idleMatch(scenario_, negotiator_, idle_, preemption.waiting));
  }

  // A job's own Rank can break any tie on the pre-job rank, so that alone must put the idle slot first. But
  // an example that needs no Rank is the more telling.
  Attempt run(Inquiry& inquiry) {
    scenario_.require(solve::negated(beats(negotiator::kPreJobRank, idle_, busy_)));
    if (scenario_.namesRead().contains("Name"))
      scenario_.require("MY.Name != TARGET.Name", idle_, preemption_.offered);
    if (inquiry.isImpossible(scenario_)) return {true};

    const Scenario withAnyRank = scenario_;
    // The built-in post-job rank puts a sleeping machine last, and rightly so.
    scenario_.require("MY.Offline =!= true", idle_);
    scenario_.require(solve::anyOf(
        {beats(negotiator::kPreJobRank, busy_, idle_), beats(negotiator::kPostJobRank, busy_, idle_)}));
    Attempt plain = attempt(inquiry, scenario_, [&](Story& story) { return tell(inquiry, story, false); });
    if (plain.counterexample) return plain;
    return attempt(inquiry, withAnyRank, [&](Story& story) { return tell(inquiry, story, true); });
  }

 private:
  solve::Condition beats(negotiator::Key key, AdId slot, AdId other) {
    const negotiator::NamedKey& named = negotiator_.tests().keys[key];
    const auto keyOf = [&](AdId ad) {
      return solve::Quantity{scenario_.term(named.expr, ad, preemption_.request), named.fallback,
                             named.singlePrecision};
    };
    return solve::above(keyOf(slot), keyOf(other));
  }

  std::optional<double> score(const Story& story, negotiator::Key key, AdId slot) const {
    const auto number =
        story.valueOf(negotiator_.tests().keys[key].expr, slot, preemption_.request).toNumber();
    return number ? std::optional<double>(static_cast<float>(*number)) : std::nullopt;
  }

  void tellSorting(Story& story, bool byJobRank) const {
    const pool::Daemon& daemon = negotiator_.daemon();
    const auto compare = [&](negotiator::Key key) {
      const auto words = [&](AdId slot) {
        const auto number = score(story, key, slot);
        return number ? formatNumber(*number) : "no number";
      };
      const std::string_view name = negotiator_.tests().keys[key].name;
      const bool tied = score(story, key, busy_) == score(story, key, idle_);
      story.tell(tied ? cat(name, " does not tell that slot from the idle ", story.nameOf(idle_))
                      : cat(name, " gives that slot ", words(busy_), " and the idle ", story.nameOf(idle_),
                            " only ", words(idle_)),
                 daemon, daemon.knob(name));
      story.blame();
      return tied;
    };
    if (!compare(negotiator::kPreJobRank)) return;
    if (byJobRank) {
      story.tell("the job's own Rank, which comes next, prefers the busy slot");
    } else {
      compare(negotiator::kPostJobRank);
    }
  }

  bool tell(const Inquiry& inquiry, Story& story, bool byJobRank) const {
    const AdId job = preemption_.waiting;
    const Expr prefersBusy = Expr::binary(classad::Op::Equal, Expr::attribute("Name", classad::Scope::Target),
                                          Expr::literal(Value::string(story.nameOf(preemption_.offered))));
    story.set(job, "Rank", byJobRank ? prefersBusy : Expr::literal(Value::real(0)));
    story.result().summary = "a job evicts another while an idle slot fits it";
    story.introduce(job, "waiting job");
    if (byJobRank) story.result().actors.back().traits.push_back("Rank = " + classad::unparse(prefersBusy));
    story.introduce(preemption_.running.job, "running job");
    story.introduce(preemption_.running.slot, "busy slot");
    story.introduce(idle_, "idle slot");
    story.tell(cat("the running job starts on ", story.nameOf(preemption_.start.slot)));
    const bool replays = tellPreemption(story, preemption_, {story.published(idle_)});
    tellSorting(story, byJobRank);
    // A transform may replace the job's Rank, which decides after a tie.
    const bool isTie =
        score(story, negotiator::kPreJobRank, busy_) == score(story, negotiator::kPreJobRank, idle_);
    return replays && (!isTie || inquiry.queues().mayKeepRank(story.published(job), story.result().now));
  }

  Scenario scenario_;
  Preemption preemption_;
  const Negotiator& negotiator_;
  AdId busy_;
  AdId idle_;
};

void consultSorting(Inquiry& inquiry, const Negotiator& negotiator) {
  const pool::Knob& knob = inquiry.consult(negotiator.daemon().knob("NEGOTIATOR_PRE_JOB_RANK"));

  for (const Expr& reference : classad::references(knob.expr())) {
    if (reference.isAttribute("Rank") && reference.scope() == classad::Scope::Target) {
      inquiry.doubt(knob.spanOf(reference), "the job's own Rank could not be modelled here");
    }
  }
}

// With no counterexample, `impossible` says whether it was proved that the slot is never preempted that way.
Attempt contend(Inquiry& inquiry, const SlotKind& busy, const Negotiator& negotiator, Way way,
                bool wasSuspended) {
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("running job", busy, {});
  const Placement running =
      addRunning(scenario, start, {}, {.wasSuspended = wasSuspended, .seenBy = &negotiator});
  const Preemption preemption =
      addPreemption(scenario, negotiator, way, start, running, inquiry.property().job);
  if (inquiry.isImpossible(scenario)) return {true};

  consultSorting(inquiry, negotiator);
  for (const SlotKind& idle : inquiry.kinds()) {
    if (!hasItem(inquiry.negotiatorsFor(idle), &negotiator)) continue;
    Attempt outcome = SortingSearch(scenario, preemption, idle).run(inquiry);
    if (outcome.counterexample) return outcome;
  }
  return {};
}

}  // namespace

std::optional<Counterexample> findNeedlessEviction(Inquiry& inquiry) {
  inquiry.assume("the job's submitter is within its share");
  inquiry.assume("the job's Requirements ask only for the resources that it requests");
  assumeAboutBusySlots(inquiry);
  inquiry.doubtUnmodelled(facts::kSortsSlots);
  for (const SlotKind& busy : inquiry.kinds()) {
    const std::vector<bool> histories = suspensions(inquiry, busy, {});
    bool neverPreempted = true;
    for (const Negotiator* negotiator : inquiry.negotiatorsFor(busy)) {
      if (negotiator->policy().earlyPreemption)
        inquiry.assume(
            "a slot that is already retiring its job does not count as one that needs an eviction");
      for (const Way way : waysToPreempt(inquiry, *negotiator, busy)) {
        for (const bool wasSuspended : histories) {
          Attempt outcome = contend(inquiry, busy, *negotiator, way, wasSuspended);
          if (outcome.counterexample) return std::move(outcome.counterexample);
          neverPreempted = neverPreempted && outcome.impossible;
        }
      }
    }
    if (inquiry.hasDoubts()) continue;
    if (!neverPreempted) {
      inquiry.remark(
          {{},
           "this is about the slots that one job is offered; an idle slot is matched only once in a cycle, "
           "even a partitionable one, so the later jobs of a burst may still evict beside free cores"});
    }
    inquiry.ruleOut(neverPreempted
                        ? "the negotiator gives no busy slot away"
                        : "NEGOTIATOR_PRE_JOB_RANK puts every idle slot that fits above every busy one",
                    busy.hosts);
  }
  return std::nullopt;
}

}  // namespace condor_policy::prove
