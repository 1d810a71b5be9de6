// One slot's verdict in words.
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/startd/partition.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::Stop;

std::string inWords(const classad::Value& value) {
  if (value.isUndefined() || value.isError()) return toUpper(classad::typeName(value.type()));
  if (value.isUnknown()) return "unknown";
  return value.type() == classad::Type::Real ? formatNumber(value.asReal()) : classad::unparse(value);
}

std::string asRank(const classad::Value& value) {
  return value.isNumber() ? formatNumber(value.toNumber().value_or(0)) : inWords(value);
}

class SlotAccount {
 public:
  SlotAccount(Scene& scene, const negotiator::SlotVerdict& verdict, bool byName)
      : scene_(scene),
        verdict_(verdict),
        pair_(Pair::of(verdict)),
        slot_(byName ? scene.slotName(verdict.name) : "the slot") {}

  void give() {
    switch (verdict_.stop) {
      case Stop::None:
      case Stop::Share:
      case Stop::ConcurrencyLimit: addMatch(); return;
      case Stop::SlotConstraint:
        add(Topic::Offer,
            cat("NEGOTIATOR_SLOT_CONSTRAINT ", verdict_.cannotTell ? "may hide " : "hides ", slot_,
                " from the negotiator."),
            citeKnob(scene_, "NEGOTIATOR_SLOT_CONSTRAINT", {pair_.slot, {}}));
        return;
      case Stop::RolledUp:
        add(Topic::Offer,
            "Under ALLOW_PSLOT_PREEMPTION a dynamic slot is offered only as part of its parent.",
            citeSetting(scene_.negotiatorKnob("ALLOW_PSLOT_PREEMPTION")));
        return;
      case Stop::OtherSchedd:
        add(Topic::Offer, cat(subject(), " is claimed as a whole by another schedd."));
        return;
      case Stop::Taken:
        add(Topic::Offer, cat(subject(), " went to another job earlier in the cycle."));
        return;
      case Stop::Consumption: addConsumption(); break;
      case Stop::JobRequirements: addRefusal(kJobSide); break;
      case Stop::SlotRequirements: addRefusal(kSlotSide); break;
      case Stop::PreemptionOff: addPreemptionOff(); return;
      case Stop::Retirement: addRetirement(); return;
      case Stop::Rival:
        addRank();
        addRival();
        break;
      case Stop::PreemptionRequirements:
        addRank();
        addPreemptionRequirements();
        break;
      case Stop::LowerRank: addRank(); break;
    }
    if (!verdict_.children.empty()) scene_.add(mergeStep(scene_, verdict_));
  }

 private:
  std::string subject() const { return slot_.starts_with("the ") ? withCapital(slot_) : slot_; }
  std::string holder() const { return scene_.submitterName(negotiator::holderOf(pair_.slot)); }
  classad::Value valueOf(classad::Side side, std::string_view name) const {
    return pair_.evaluate(attributeOf(side, name), scene_.context());
  }
  ReasoningStep& add(Topic topic, std::string text, std::vector<Citation> citations = {}) {
    return scene_.add({topic, std::move(text), std::move(citations)});
  }

  void addMatch() {
    const bool merges = !verdict_.victims.empty() && verdict_.victims.front() != verdict_.name;
    if (merges) {
      scene_.add(mergeStep(scene_, verdict_));
    } else if (verdict_.kind == negotiator::MatchKind::Idle) {
      addFit();
    } else {
      addRank();
      if (verdict_.kind == negotiator::MatchKind::PriorityPreemption) addPreemptionRequirements();
    }
    if (verdict_.kind != negotiator::MatchKind::RankPreemption) return;
    add(Topic::Priority,
        cat("PREEMPTION_REQUIREMENTS (", valueAndOrigin(scene_.negotiatorKnob("PREEMPTION_REQUIREMENTS")),
            ") is not consulted for rank preemption."));
  }

  void addFit() {
    if (!negotiator::isPartitionable(pair_.slot)) {
      add(Topic::Requirements, cat(subject(), " is unclaimed, and it and the job accept each other."));
      return;
    }
    add(Topic::Requirements, cat(subject(), " has room for the job, and the two accept each other.")).table =
        resourceTable();
  }

  // What the job asks for, or under a consumption policy what it would be given, beside what is free.
  Table resourceTable() const {
    const bool consumes = negotiator::Consumption::hasPolicy(pair_.slot);
    Table table{{"resource", consumes ? "the job takes" : "the job asks for", "free"}};
    for (const std::string& resource : startd::divisibleResources(pair_.slot)) {
      const classad::Value wanted =
          consumes ? valueOf(kSlotSide, "Consumption" + resource) : valueOf(kJobSide, "Request" + resource);
      const std::optional<double> free = negotiator::numberIn(pair_.slot, resource);
      if (!free || wanted.isFalse() || (wanted.isUndefined() && !consumes)) continue;
      const char* unit = resource == "Memory" ? " (MiB)" : resource == "Disk" ? " (KiB)" : "";
      table.rows.push_back(
          {resource + unit, wanted.isNumber() ? Json(wanted.toNumber()) : Json(inWords(wanted)), *free});
    }
    return table;
  }

  void addConsumption() {
    add(Topic::Requirements, cat(subject(),
                                 " has a consumption policy, under which a job must take something, and "
                                 "no more than is free."))
        .table = resourceTable();
  }

  void addRefusal(classad::Side side) {
    const bool isJobs = side == kJobSide;
    if (!(isJobs ? pair_.job : pair_.slot).has("Requirements")) {
      add(Topic::Requirements,
          cat(isJobs ? "The job" : subject(),
              "'s ad has no Requirements, so it matches nothing. Was it cut down with -attributes?"));
      return;
    }
    const classad::Value value = valueOf(side, "Requirements");
    const std::string how = value.isFalse() ? "" : cat(": they are ", inWords(value));
    const char* refuse = verdict_.cannotTell ? "may refuse " : "refuse ";
    ReasoningStep& step = add(Topic::Requirements,
                              isJobs ? cat("The job's Requirements ", refuse, slot_, how, ".")
                                     : cat(subject(), "'s Requirements ", refuse, "the job", how, "."),
                              citeAttribute(scene_, side, "Requirements", pair_));
    const std::string state = negotiator::stringIn(pair_.slot, "State").value_or("");
    if (!isJobs && (state == "Drained" || state == "Matched" || state == "Preempting")) {
      step.remarks.push_back(cat("A startd refuses every job while a slot is in the ", state, " state."));
    }
  }

  void addPreemptionOff() {
    const std::string name = holder();
    add(Topic::Offer,
        cat(subject(), " is claimed", name.empty() ? "" : " by " + name,
            ", and with preemption off the negotiator passes over claimed slots."),
        citeSetting(scene_.negotiatorKnob("NEGOTIATOR_CONSIDER_PREEMPTION")));
  }

  void addRetirement() {
    const std::optional<std::int64_t> left = negotiator::integerIn(pair_.slot, "RetirementTimeRemaining");
    add(Topic::Timing,
        cat("The job on ", slot_, " has ", left ? formatDuration(*left) : "an unknown time",
            " of retirement left."),
        citeSlotSetting(scene_, "MaxJobRetirementTime", pair_.slot));
    add(Topic::Offer,
        cat("Until then the slot is not offered, because NEGOTIATOR_CONSIDER_EARLY_PREEMPTION is off (",
            scene_.negotiatorKnob("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION").origin(), ")."));
  }

  void addRank() {
    const classad::Value newRank = valueOf(kSlotSide, "Rank");
    const classad::Value oldRank = valueOf(kSlotSide, "CurrentRank");
    const std::string other =
        pair_.slot.has("PreemptingRank") ? "the one that already waits for the slot" : "the running one";
    const std::string ranks =
        cat("RANK is ", asRank(newRank), " for it and ", asRank(oldRank), " for ", other);
    std::string text;
    if (newRank.isUnknown() || oldRank.isUnknown()) {
      text = cat(subject(), " may or may not prefer the new job: ", ranks, ".");
    } else if (!newRank.isNumber() || !oldRank.isNumber()) {
      const std::string_view name = newRank.isNumber() ? "CurrentRank" : "Rank";
      text =
          cat(subject(), " cannot compare the new job: ", ranks, ". That forbids both kinds of preemption.",
              pair_.slot.has(name) ? "" : cat(" Its ad has no ", name, "."));
    } else if (verdict_.kind == negotiator::MatchKind::RankPreemption) {
      text = cat(subject(), " prefers the new job: ", ranks, ".");
    } else if (newRank.toNumber() == oldRank.toNumber()) {
      text = cat(subject(), " likes the new job no better than ", other, ": RANK is ", asRank(newRank),
                 " for both. That leaves priority preemption.");
    } else {
      text = cat(subject(), " likes the new job less: ", ranks, ". That forbids both kinds of preemption.");
    }
    const classad::Expr rank = pair_.slot.find("Rank");
    add(Topic::Rank, std::move(text),
        rank && rank.kind() != classad::Kind::Literal ? citeAttribute(scene_, kSlotSide, "Rank", pair_)
                                                      : citeSlotSetting(scene_, "Rank", pair_.slot));
  }

  std::string priorities() const {
    return cat(rounded(valueOf(kJobSide, "SubmitterUserPrio").toNumber().value_or(0)), " against ",
               rounded(valueOf(kSlotSide, "RemoteUserPrio").toNumber().value_or(0)), " for ", holder(),
               "; lower is better");
  }

  void addRival() {
    if (verdict_.cannotTell) {
      add(Topic::Priority, cat("It is not known who holds ", slot_, "."));
    } else if (scene_.policy().comparesPriorities()) {
      add(Topic::Priority,
          cat("Before HTCondor 8.7.9 only a submitter of better priority may preempt, and this "
              "one's is ",
              priorities(), "."));
    } else {
      add(Topic::Priority, cat("The slot is held by the same submitter, ", holder(),
                               ", and priority preemption needs another."));
    }
  }

  void addPreemptionRequirements() {
    const pool::Knob& knob = scene_.negotiatorKnob("PREEMPTION_REQUIREMENTS");
    const classad::Value value =
        knob.isSet() ? pair_.evaluate(knob.expr(), scene_.context()) : classad::Value();
    const bool allows = verdict_.stop != Stop::PreemptionRequirements;
    const std::string text =
        !knob.isSet() ? "PREEMPTION_REQUIREMENTS is empty, which allows every priority preemption."
        : allows ? cat("PREEMPTION_REQUIREMENTS is true, so the job may take the slot from ", holder(), ".")
        : verdict_.cannotTell
            ? "PREEMPTION_REQUIREMENTS cannot be worked out."
            : cat("PREEMPTION_REQUIREMENTS is ", inWords(value), knob.isDefault() ? " (built in)" : "",
                  ", so ", holder(), " keeps the slot.");
    ReasoningStep& step = add(Topic::Priority, text, citeKnob(scene_, knob.name(), pair_));
    if (!allows && value.isTrue())
      step.remarks.emplace_back("Only the boolean true counts here, not a number.");
    const bool isBetter =
        valueOf(kJobSide, "SubmitterUserPrio").toNumber() < valueOf(kSlotSide, "RemoteUserPrio").toNumber();
    if (allows && !isBetter) {
      step.remarks.push_back(cat("The new job's user priority is no better (", priorities(),
                                 "), but the negotiator itself does not compare them."));
    } else if (!allows && isBetter && !verdict_.cannotTell) {
      step.remarks.push_back(cat("A better user priority is not enough (", priorities(), ")."));
    }
  }

  Scene& scene_;
  const negotiator::SlotVerdict& verdict_;
  Pair pair_;
  std::string slot_;
};

}  // namespace

void addSlotSteps(Scene& scene, const negotiator::SlotVerdict& verdict, bool byName) {
  SlotAccount(scene, verdict, byName).give();
}

std::string describeStop(negotiator::Stop stop) {
  switch (stop) {
    case Stop::None: break;
    case Stop::SlotConstraint: return "NEGOTIATOR_SLOT_CONSTRAINT hides the slot";
    case Stop::RolledUp: return "the slot is offered only as part of its parent";
    case Stop::OtherSchedd: return "the slot is claimed by another schedd";
    case Stop::Consumption: return "the slot's consumption policy has no room";
    case Stop::JobRequirements: return "the job's Requirements refuse the slot";
    case Stop::SlotRequirements: return "the slot's Requirements refuse the job";
    case Stop::Taken: return "the slot goes to an earlier match";
    case Stop::PreemptionOff: return "the slot is claimed, and preemption is off";
    case Stop::Retirement: return "the running job has retirement time left";
    case Stop::Rival: return "the submitter may not preempt the slot's user";
    case Stop::PreemptionRequirements: return "PREEMPTION_REQUIREMENTS is not true";
    case Stop::LowerRank: return "the slot's RANK does not allow preemption";
    case Stop::Share: return "the slot is beyond the submitter's share";
    case Stop::ConcurrencyLimit: return "a concurrency limit is full";
  }
  return "the slot matches";
}

}  // namespace condor_policy::explanation
