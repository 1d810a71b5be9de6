// The tests that the schedd itself makes before it runs a queued job, or offers it to the negotiator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/schedd/submit_host.h"

namespace condor_policy::schedd {

struct ClosedGate {
  // The knob or the job attribute that keeps the job idle.
  std::string name;
  Diagnostic cause;
  // The job's own Requirements are at fault.
  bool isJobsOwn = false;
};

struct Passage {
  // The job is of the scheduler or the local universe, and needs no slot.
  bool runsOnSubmitHost = false;
  std::optional<ClosedGate> closed = {};
  // What START_VANILLA_UNIVERSE still asks of a slot, with MY the job and TARGET the slot. Empty if nothing.
  classad::Expr slotTest = {};
  // A gate that may be closed, for all that we can tell.
  std::optional<Diagnostic> doubt = {};
};

// A quick test: if it is false, the job passes with no more ado.
bool mayMeetGate(const SubmitHost& host, const classad::Ad& job);
// For an idle job, on a submit host that runs nothing yet.
Passage passGates(const SubmitHost& host, const classad::Ad& job, std::int64_t now);

// START_VANILLA_UNIVERSE with MY the job and TARGET the slot, and Unknown for what it reads of the owner and
// of the schedd. Empty if it is not in force.
classad::Expr vanillaGate(const pool::Daemon& schedd);
// Over a job: whether the schedd offers it to the negotiator. There is no SLOT yet, and only false counts.
classad::Expr vanillaGateWithNoSlot(const pool::Daemon& schedd);

}  // namespace condor_policy::schedd
