#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/outcome.h"
#include "engine/pool/pool.h"
#include "engine/startd/hardware.h"
#include "engine/startd/policy.h"

// Negotiation cycles and what follows them. To replay a remedy, simulate the same snapshot on pool.with(...).
namespace condor_policy::simulate {

// A pool at one moment. Slots have distinct names.
struct Snapshot {
  std::vector<classad::Ad> slots;
  // The idle ones are negotiated for. The running ones are needed only to say more about victims, since
  // claims are read from the slots.
  std::vector<classad::Ad> jobs;
  negotiator::Priorities priorities;
  std::int64_t now = 0;

  // If present, `slots` is not used: they are made from the config of the pool that is simulated, for these
  // machines and for one machine of each execute host that none of them names.
  std::optional<std::vector<startd::MachineSpec>> machines = {};
  // The indexes of idle jobs that are given slots before the first cycle, evicting nobody.
  std::vector<std::size_t> placedFirst = {};
};

struct SimulationOptions {
  // They are NEGOTIATOR_INTERVAL apart. No job finishes, and a victim goes as soon as it gets its signal.
  std::size_t cycles = 1;
  // How many of the idle jobs are released before each cycle, in order of id; all at once if absent.
  std::optional<std::size_t> arrivals = {};
  // The index of an idle job to keep a trace for.
  std::optional<std::size_t> watchedJob = {};
  // Called with the number of each cycle as it begins.
  std::function<void(std::size_t)> onCycle = {};
};

struct Eviction {
  // The index in Simulation::matches of the match that causes it. Times count from that cycle.
  std::size_t match = 0;
  std::string slot;
  std::string submitter;
  // The slot's JobId; empty if it names none.
  std::string jobId;
  // If the job is among those given.
  std::optional<std::size_t> job;
  startd::EvictionTimes times;
  // The slot as it was, with its claim.
  classad::Ad ad;
};

// A slot that a job was given and still has at the end. A parallel job has one for each node, and runs only
// if it has them all.
struct Start {
  std::size_t cycle = 1;
  std::size_t job = 0;
  // On a partitionable slot, the new dynamic one.
  std::string slot;
  std::string machine;
  // The schedd got it without the negotiator, from what an earlier claim left of a partitionable slot.
  bool fromLeftovers = false;
};

struct Simulation {
  negotiator::Policy policy;
  negotiator::ScheddPolicy scheddPolicy;
  // Fewer than were asked for if no job was left to place.
  std::size_t cycles = 0;
  // The jobs that were idle at the start and need a slot.
  std::size_t waitingJobs = 0;

  // Each in the order in which they happened.
  std::vector<negotiator::Match> matches;
  std::vector<Eviction> evictions;
  std::vector<Start> starts;
  // Every job that waits at the end, victims included, in the order given. A parallel job that holds only
  // some of its nodes is here as well as in `starts`.
  std::vector<negotiator::IdleJob> idle;
  // With quotas: every group, the root first, as the last cycle left it.
  std::vector<negotiator::GroupStanding> groups;
  // Submitters with idle jobs had the same priority and usage, so that the real order of their turns is
  // chance.
  bool submittersTied = false;

  // As they were in the first cycle, with any overrides applied, and as they are at the end.
  std::vector<classad::Ad> slotsBefore;
  std::vector<classad::Ad> slotsAfter;
  // Clauses that can follow "assuming that", and what could not be done or is not modelled.
  std::vector<std::string> assumptions;
  std::vector<Diagnostic> warnings;
  // The files that were not read, and the cron jobs that may set what the matching reads of a made slot.
  config::Grounds grounds;
  // Of the cycle in which the watched job was first matched, or else the last.
  std::optional<negotiator::JobTrace> trace;

  // The kind of match by which a job gets all its slots, even if it must wait for a victim to retire; for a
  // parallel job, that of the first node that evicts. Nothing if it does not get them.
  std::optional<negotiator::MatchKind> outcomeOf(std::size_t job) const;
};

// One with nothing in it but its two policies. It is an error if the negotiator would exit on its config.
Result<Simulation> withPoliciesOf(const pool::Pool& pool);

// The pool's overrides of startd knobs are applied to the slots; otherwise the ads outrank the configuration.
// It is an error if the negotiator would exit on its configuration.
Result<Simulation> run(const pool::Pool& pool, const Snapshot& snapshot,
                       const SimulationOptions& options = {});

}  // namespace condor_policy::simulate
