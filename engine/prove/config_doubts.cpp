#include "engine/prove/config_doubts.h"

#include <cmath>
#include <limits>

#include "engine/classad/walk.h"
#include "engine/facts/policy.h"

namespace condor_policy::prove {
namespace {

// The negotiator, the schedd or the startd itself looks these up in a slot's ad.
constexpr std::string_view kSteersDaemons =
    "WantClaiming WantAdRevaluate WantMatching PartitionableSlot DynamicSlot PslotRollupInformation "
    "MachineResources "
    "ConsumptionCpus Name MyType MyAddress StartdIpAddr RemoteScheddName PreemptingUser "
    "PreemptingAccountingGroup RestrictToAuthenticatedIdentity "
    "DaemonShutdown* NumDynamicSlots ChildCpus OCU";

}  // namespace

void doubtOddReals(Inquiry& inquiry, const pool::Knob& knob) {
  if (!knob.expr() || knob.isDefault()) return;
  classad::forEachNode(knob.expr(), [&](const classad::Expr& node) {
    if (node.literal().type() != classad::Type::Real) return;
    const double real = node.literal().asReal();
    if (asAdvertised(real) != real || std::abs(real) > std::numeric_limits<float>::max())
      inquiry.doubt(knob.spanOf(node),
                    "the negotiator does not keep a number of this length or size, which is not modelled");
  });
}

void doubtSlotConfig(Inquiry& inquiry, const SlotKind& kind) {
  for (const char* name : {"Start", "Rank"}) doubtUnpublished(inquiry, kind, *kind.knobOf(name));
  for (const startd::SlotAttribute& attribute : kind.configured) {
    if (attribute.knob == nullptr || attribute.knob->isDefault()) continue;
    if (attribute.published) doubtOddReals(inquiry, *attribute.knob);
    if (negotiator::refersToItself(kind.attributes, attribute.name) &&
        (attribute.listedIn == nullptr ||
         kind.namesBehind({"Start", "Rank", "PREEMPT", "WANT_SUSPEND", "SUSPEND", "MaxJobRetirementTime"})
             .contains(attribute.name)))
      inquiry.doubt(attribute.knob->valueSpan(), attribute.name,
                    " refers to itself, and what the daemons then do is not modelled");
    if (attribute.listedIn != nullptr && facts::isListedIn(kSteersDaemons, attribute.name))
      inquiry.doubt(attribute.knob->valueSpan(), "the daemons act on a slot's ", attribute.name,
                    ", and setting it is not modelled");
  }
  for (const std::string& name : kind.claimRules.jobAttributes) {
    if (facts::findPolicyExpression(name) || equalsIgnoreCase(name, "Requirements"))
      inquiry.doubt(kind.startd->knob("STARTD_JOB_ATTRS").valueSpan(), "a running job's ", name,
                    " replaces the slot's own, which is not modelled");
  }
  // The sizes that a machine's hardware decides are left open.
  for (const SlotResource& resource : kind.resources) {
    for (const char* prefix : {"", "Total", "TotalSlot"}) {
      const std::string name = prefix + resource.name;
      if (const pool::Knob* size = kind.knobOf(name);
          size != nullptr && (*prefix == 0 || kind.namesBehind({"Start", "Rank", "PREEMPT"}).contains(name)))
        inquiry.doubt(size->valueSpan(), "this replaces the ", name,
                      " that the slots advertise, which is not modelled");
    }
    if (resource.knob.empty()) continue;
    const config::Grounds& grounds = kind.startd->knob(resource.knob).grounds();
    if (const config::Premise* choice = grounds.find(config::PremiseKind::RandomChoice))
      inquiry.doubt(choice->span, choice->clause);
  }
}

void doubtGivenNames(Inquiry& inquiry) {
  for (const schedd::GivenValue& given : inquiry.queues().given()) {
    const auto lacksIt = [&given](const SlotKind& kind) { return !kind.attributes.has(given.attribute); };
    const std::string gives = cat(given.knob->name(), " gives a job its ", given.attribute);
    if (isTakenFromJob(given.attribute) && std::ranges::any_of(inquiry.kinds(), lacksIt))
      inquiry.doubtAll({given.knob->nameSpan(),
                        gives + ", which the startd uses if the slot has none; that is not modelled"});
    if (equalsIgnoreCase(given.attribute, "IsNoopJob") && inquiry.property().kind != PropertyKind::CanStart)
      inquiry.doubtAll(
          {given.knob->nameSpan(), gives + ", which may keep it from running; that is not modelled"});
  }
}

void doubtUnpublished(Inquiry& inquiry, const SlotKind& kind, const pool::Knob& reader) {
  if (!reader.expr()) return;
  const NameSet read =
      negotiator::withOwnReferences(kind.attributes.with("_Reader", reader.expr()), {"_Reader"});
  for (const startd::SlotAttribute& attribute : kind.configured) {
    if (!attribute.published && read.contains(attribute.name))
      inquiry.doubt(reader.valueSpan(), reader.name(), " reads ", attribute.name,
                    ", which the negotiator does not see; that is not modelled");
  }
}

void doubtSlotWeight(Inquiry& inquiry, const SlotKind& kind, const pool::Daemon& negotiator) {
  if (!inquiry.policyReads("SlotWeight")) return;
  const std::string message =
      "the negotiator may replace the SlotWeight that the policy reads, which is not modelled";
  if (const pool::Knob& forces = negotiator.knob("FORCE_NEGOTIATOR_SLOT_WEIGHT"); forces.boolean() == true)
    return inquiry.doubtAll({forces.valueSpan(), message});
  classad::AdBuilder slot(kind.attributes);
  for (const SlotResource& resource : kind.resources) slot.setInteger(resource.name, 1);
  if (!classad::evaluateAttribute("SlotWeight", slot.build()).toNumber())
    inquiry.doubtAll({kind.knobOf("SlotWeight")->valueSpan(), message});
}

void doubtDaemonConfig(Inquiry& inquiry, const pool::Daemon& daemon) {
  // A file that was not read may set any knob, such as this one.
  const config::Grounds unset = daemon.knob("DAEMON_SHUTDOWN").grounds();
  for (const config::Premise& premise : unset.premises()) {
    if (premise.kind == config::PremiseKind::UnreadFile || premise.kind == config::PremiseKind::NewerRelease)
      inquiry.doubt(premise.span, premise.clause);
  }
  // The master starts the daemon with these, and they outrank its files.
  const pool::Knob& environment = daemon.host().daemons().front()->knob(daemon.subsystem() + "_ENVIRONMENT");
  if (containsIgnoreCase(environment.text(), "_CONDOR_") ||
      containsIgnoreCase(environment.text(), "CONDOR_CONFIG"))
    inquiry.doubt(environment.valueSpan(), environment.name(),
                  " changes the daemon's configuration, which is not modelled");
  if (const std::vector<config::SyntaxError>& errors = daemon.config().errors(); !errors.empty())
    inquiry.doubt(errors.front().span, "HTCondor would refuse this file: ", errors.front().message);
}

}  // namespace condor_policy::prove
