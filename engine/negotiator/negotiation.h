#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/job_queue.h"
#include "engine/negotiator/matchmaker.h"

namespace condor_policy::negotiator {

// The submitter's own group, and the one in whose turn it was matched.
struct MatchedGroups {
  GroupId own = kRootGroup;
  GroupId negotiating = kRootGroup;
};

// A match, with what the schedd needs to claim the slot.
struct Grant {
  Match match;
  // An index into the submitters.
  std::size_t submitter = 0;
  MatchedGroups groups;
};

struct CycleOptions {
  std::size_t cycle = 1;
  std::optional<std::size_t> watchedJob = {};
  // Whether refusalOf() will be asked.
  bool explainsIdle = false;
};

// One negotiation cycle. It removes the jobs that it matches from their queues.
class Negotiation {
 public:
  // Submitters of equal priority and usage take their turns in the order given.
  Negotiation(Matchmaker& matchmaker, std::vector<Submitter*> submitters, CycleOptions options);

  // In the order made.
  std::vector<Grant> run();

  // These are for afterwards. Why a job is still in its queue:
  Refusal refusalOf(std::size_t submitter, const QueuedJob& job);
  // Once. The watched job need not be in any queue; `request` is the job as the negotiator would get it.
  JobTrace trace(const std::string& submitter, const classad::Ad& request, bool jobStarts);
  bool submittersTied() const { return submittersTied_; }
  // With the usage that the cycle has left.
  std::vector<GroupStanding> groupStandings() const;

 private:
  // What the negotiator keeps of a submitter.
  struct Bidder {
    AccountId account = 0;
    // False if NEGOTIATOR_SUBMITTER_CONSTRAINT leaves it out.
    bool admitted = true;
    bool atCeiling = false;
    std::size_t matches = 0;
    // The autocluster of the watched job while that waits in this queue, and how many of its nodes do.
    std::optional<std::size_t> watchedAutocluster = {};
    std::size_t watchedNodes = 0;
    // The last word on each autocluster.
    std::map<std::size_t, Refusal> refusals = {};
  };
  // Indexes of submitters. One that is satisfied leaves the list for good.
  using Roster = std::vector<std::size_t>;
  // What is being divided: the pool, or a group's part of it.
  struct Pie {
    GroupId group = kRootGroup;
    std::optional<GroupStanding> standing = {};
    // False for the pool, and for the root group when all may regroup there.
    bool capsUsage = false;
    double size = 0;
    bool floorRound = false;
  };
  struct Spin {
    std::size_t number = 1;
    // Whether a submitter that is over its share may still preempt by rank.
    bool allowsRankPreemption = false;
    double worstPriority = 0;
    double normalisation = 0;
    double groupUsage = 0;
    double left = 0;
  };
  // One search on the watched job's behalf. With no turn, the negotiator itself did not make it.
  struct WatchedSearch {
    Choice choice;
    std::optional<std::size_t> turn = {};
    std::optional<FullLimit> fullLimit = {};
  };
  enum class TurnEnd : std::uint8_t { Satisfied, WantsMore };

  const Account& accountOf(std::size_t submitter) const { return accountant_[bidders_[submitter].account]; }

  // In negotiation.cpp.
  bool admits(const Submitter& submitter) const;
  void negotiateByGroup(const Roster& everyone);
  void divideWithFloors(Pie pie, Roster& roster);
  void divide(const Pie& pie, Roster& roster);
  bool isGroupFull(const Pie& pie) const;
  void measure(const Pie& pie, const Roster& roster, Spin& spin) const;
  Turn sliceOf(std::size_t submitter, const Pie& pie, const Spin& spin) const;

  // In turn.cpp.
  TurnEnd takeTurn(std::size_t submitter, Turn turn, const Pie& pie, Spin& spin);
  TurnEnd serveRequests(std::size_t submitter, Allowance allowance, double room, const Pie& pie, Spin& spin);
  std::optional<Pick> findSlot(std::size_t submitter, const QueuedJob& job, const Allowance& allowance,
                               GroupId group);
  void hand(const Pick& pick, std::size_t submitter, const QueuePlace& headPlace, const QueuedJob& head,
            const Allowance& allowance, GroupId group);
  Refusal holdUpOf(std::size_t submitter, double cost) const;

  // In watch.cpp.
  void noteReach(const Allowance& allowance);
  void noteSearch(Choice choice, std::optional<std::size_t> turn);

  const Policy& policy_;
  std::vector<Submitter*> submitters_;
  classad::Context context_;
  CycleOptions options_;
  Accountant& accountant_;
  Matchmaker& matchmaker_;
  std::vector<Bidder> bidders_;
  // By group; empty without quotas.
  std::vector<GroupStanding> standings_;
  std::vector<Grant> grants_;
  bool submittersTied_ = false;
  JobTrace trace_;
  // The refusal, unless a match has followed it; and the first match that evicts, or else the last.
  std::optional<WatchedSearch> refused_;
  std::optional<WatchedSearch> granted_;
};

}  // namespace condor_policy::negotiator
