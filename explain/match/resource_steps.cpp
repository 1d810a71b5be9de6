// What a job asks for besides cores, memory and disk, and what puts another job of its submitter first.
#include <algorithm>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/job_queue.h"
#include "engine/startd/ad_values.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

// The condition on a GPU, with the values that it reads and the line of the submit file behind it.
Citation citeGpuCondition(const Scene& scene, const classad::Expr& condition, const classad::Ad& job,
                          const classad::Ad& gpu) {
  Citation citation{.name = "RequireGPUs",
                    .origin = "the job's ad",
                    .expression = classad::unparse(job.find("RequireGPUs")),
                    .term = classad::unparse(condition)};
  for (const std::string& name : classad::referencedNames(condition)) {
    const bool isGpus = gpu.has(name) || !job.has(name);
    citation.inputs.push_back(cat(isGpus ? "its first GPU's " : "", name, " is ",
                                  classad::unparse(classad::evaluateAttribute(name, isGpus ? gpu : job))));
    if (!isGpus && !citation.span) citation.span = scene.submittedAt(name);
  }
  if (!citation.span) citation.span = scene.submittedAt("RequireGPUs");
  if (citation.span) citation.origin = citation.span.place();
  return citation;
}

}  // namespace

std::optional<ReasoningStep> gpuPropertyStep(const Scene& scene, const classad::Ad& slot,
                                             const classad::Ad& job) {
  static const classad::Expr kTooFew =
      classad::parseBuiltIn("countMatches(MY.RequireGPUs, TARGET.AvailableGPUs) < MY.RequestGPUs");
  const classad::Expr required = job.find("RequireGPUs");
  const std::vector<classad::Expr> gpus = startd::itemsIn(slot, "AvailableGPUs");
  if (!required || gpus.empty() ||
      negotiator::numberIn(job, "RequestGPUs") > static_cast<double>(gpus.size()))
    return std::nullopt;
  const classad::Expr first =
      gpus.front().kind() == classad::Kind::Attribute ? slot.find(gpus.front().key()) : gpus.front();
  const classad::Ad gpu =
      first && first.kind() == classad::Kind::Record ? classad::Ad::fromRecord(first) : classad::Ad();
  ReasoningStep step{Topic::Requirements,
                     cat(scene.slotName(negotiator::nameOf(slot)), " has ", counted(gpus.size(), "GPU"),
                         " free, but too few that are as the job requires:")};
  for (const classad::Expr& condition : classad::flatten(required, classad::Op::And)) {
    if (classad::evaluate(kTooFew, job.with("RequireGPUs", condition), &slot, scene.context()).isTrue())
      step.citations.push_back(citeGpuCondition(scene, condition, job, gpu));
  }
  return step.citations.empty() ? std::nullopt : std::optional(step);
}

void addLacking(Scene& scene, const classad::Ad& slot) {
  std::vector<std::string> lacking;
  for (const std::string_view name : scene.job().names()) {
    constexpr std::string_view kRequest = "Request";
    if (!startsWithIgnoreCase(name, kRequest) || !(negotiator::numberIn(scene.job(), name) > 0.0)) continue;
    const std::string resource(name.substr(kRequest.size()));
    const auto hasIt = [&resource](const negotiator::SlotVerdict& other) {
      return other.slot.has("TotalSlot" + resource);
    };
    if (!slot.has(resource) &&
        (equalsIgnoreCase(resource, "GPUs") || std::ranges::any_of(scene.verdicts(), hasIt)))
      lacking.push_back(resource);
  }
  if (lacking.empty()) return;
  const std::string names = listInWords(lacking, "or");
  scene.answer.verdict += cat(" It would get no ", names, ", although it asks for some.");
  scene.add({Topic::Requirements,
             cat("The slot has no ", names, ", and neither its Requirements nor the job's test Request",
                 lacking.front(), ".")});
}

bool addLeftoverLimit(Scene& scene, const simulate::Simulation& cycle) {
  if (!cycle.scheddPolicy.claimLeftovers) return false;
  for (const negotiator::Match& made : cycle.matches) {
    const negotiator::SlotVerdict* verdict = scene.verdictOn(made.slot);
    if (made.submitter != cycle.trace->submitter || verdict == nullptr ||
        !negotiator::isPartitionable(verdict->slot))
      continue;
    const std::string limits = negotiator::limitsOf(scene.job(), verdict->slot, scene.context());
    const classad::Ad* left = firstWith(cycle.slotsAfter, negotiator::nameOf, made.slot);
    if (limits.empty() || left == nullptr ||
        !classad::evaluateAttribute("Requirements", scene.job(), left, scene.context()).isTrue())
      continue;
    scene.answer.verdict += " Its concurrency limit keeps it from what they leave.";
    scene.add(
        {.topic = Topic::Limit,
         .text = cat("The job would fit in what is left of ", scene.slotName(made.slot),
                     ", but the schedd starts no job with a concurrency limit (", limits, ") on leftovers."),
         .remarks = {"Only the negotiator counts limits, so such jobs start at one for each partitionable "
                     "slot in each cycle."}});
    return true;
  }
  return false;
}

void addQueueOrder(Scene& scene, const simulate::Simulation& cycle, const std::vector<classad::Ad>& jobs) {
  const negotiator::QueueOrder own = negotiator::queueOrderOf(scene.job());
  for (const negotiator::Match& made : cycle.matches) {
    if (made.submitter != cycle.trace->submitter) continue;
    const negotiator::QueueOrder other = negotiator::queueOrderOf(jobs[made.job]);
    const auto key = static_cast<std::size_t>(std::ranges::mismatch(own, other).in1 - own.begin());
    if (key >= negotiator::kQueuePriorities.size() || own < other) continue;
    scene.add({Topic::Share, cat("The schedd offers ", scene.jobName(jobs[made.job]), " first, because its ",
                                 negotiator::kQueuePriorities[key], " is higher: ", -other[key], " against ",
                                 -own[key], ".")});
    return;
  }
}

}  // namespace condor_policy::explanation
