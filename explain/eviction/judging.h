#pragma once

#include "explain/eviction/story.h"

// The steps by which a job's history becomes its story, in their order.
namespace condor_policy::eviction {

// How a run ended, as far as the logs and the job's ad tell. It takes the next three steps.
RunVerdict judgeFromLogs(const history::Logs& all, const JobHistory& history, const Run& run);

// What the submit host's record of a run settles: its events, or its shadow's or schedd's lines.
RunVerdict judgeFromEvents(const JobHistory& history, const Run& run);

// Every cause for which a release without eviction codes logs a bare eviction.
Causes uncodedCauses(const JobHistory& history, const Run& run);

// The negotiator's match that took the run's slot, or null. If other evidence shows that the run was
// `preempted`, the match may be long before its end, or in a zone that nothing else reveals.
const history::LoggedMatch* findPreemptingMatch(const history::Logs& all, const JobHistory& history,
                                                const Run& run, bool preempted);

// A slot's ad from after the eviction shows a preemption if another claim began at that very moment, and the
// machine has counted one of that kind. It serves a user who may not read the StartLog.
void readPresentSlot(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     RunVerdict& verdict);

// Whether the run ended with the pilot that provided its slot.
void readPilot(const JobHistory& history, const Run& run, RunVerdict& verdict);

// Says what the evidence leaves open about an eviction, and which commands fetch what would settle it.
void listWhatIsMissing(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                       RunVerdict& verdict);

// Once the runs are judged: diagnoses their holds and failures, judges those between the runs, lists all in
// order, and finds the state in which they leave the job.
void listSetbacks(const LogInquiry& inquiry, JobStory& story);

// As judgeFromEvents(), for a hold, a removal or a failure of a job that was not running.
RunVerdict judgeAct(const JobHistory& history, const JobEvent& event);

}  // namespace condor_policy::eviction
