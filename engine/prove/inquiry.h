// One check of one property: the daemons in play, and a record of what was proved, assumed and left open.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/pool.h"
#include "engine/prove/proof.h"
#include "engine/prove/queues.h"
#include "engine/prove/scenario.h"

namespace condor_policy::prove {

class Inquiry {
 public:
  Inquiry(const pool::Pool& pool, const Property& property, CronAttributes cron);

  const pool::Pool& pool() const { return pool_; }
  const Property& property() const { return proof_.property; }
  // Of the hosts that the property is about.
  const std::vector<SlotKind>& kinds() const { return kinds_; }
  // Those that work with the kind's hosts or, if none was given, one with the built-in defaults.
  std::vector<const pool::Daemon*> daemonsFor(const SlotKind& kind, pool::DaemonKind daemon);
  std::vector<const Negotiator*> negotiatorsFor(const SlotKind& kind);
  // Only those that were given, and that are in the startd's own pool.
  std::vector<const pool::Daemon*> daemonsWith(const pool::Daemon& startd, pool::DaemonKind kind) const;

  // From now on a job is one that a submit host lets into its queue. False if that may be any job.
  bool narrowToQueuedJobs();
  const Queues& queues() const { return queues_; }
  Scenario scenario() const { return Scenario(surroundings_); }
  // Notes the assumptions of an impossible answer, and the reason of an unknown one.
  solve::Answer ask(const Scenario& scenario);
  // For a question that only saves asking others, so that an unknown answer does no harm.
  bool isImpossible(const Scenario& scenario);

  // A proof rests on the knob, so it is in doubt if the knob may have another value.
  const pool::Knob& consult(const pool::Knob& knob);
  // The same for a list, a switch or a number, where the solver cannot allow for a part that is not known.
  const pool::Knob& consultSetting(const pool::Knob& knob);
  // Each knob that is set, is not modelled, and may have one of these effects becomes a doubt.
  void doubtUnmodelled(std::uint8_t effects);
  // Each statement of a transform that the model leaves out, and that changes one of these, becomes a doubt.
  // False if there is none. With an example, only those count that may keep it from being real.
  bool doubtEditsOf(const NameSet& attributes, const Counterexample* example = nullptr);
  // Whether the slots' or the negotiators' policy reads an attribute that matches one of the patterns.
  bool policyReads(std::string_view patterns) const;
  // What the property reads, and the site's knobs that were consulted so far.
  NameSet namesConsulted() const;
  // What the questions so far have read, and a cron job may set.
  const config::Grounds& programsRead() const { return programsRead_; }
  void doubt(Note note);
  template <typename... Parts>
  void doubt(const Span& place, const Parts&... message) {
    doubt({place, cat(message...)});
  }
  // The same, but no example can be trusted either.
  void doubtAll(Note note);
  bool hasDoubts() const { return !proof_.doubts.empty(); }
  void assume(std::string clause);
  void remark(Note note);
  void ruleOut(const std::string& clause, const std::vector<std::string>& hosts);

  Proof conclude(std::optional<Counterexample> counterexample);

 private:
  void addKinds(const pool::Daemon& startd, std::vector<std::string>& fingerprints);
  solve::Answer answer(const Scenario& scenario);

  // Of any of the startds that the property is about.
  std::vector<const pool::Daemon*> ownDaemons(pool::DaemonKind kind) const;
  const Negotiator& negotiatorOf(const pool::Daemon& daemon);
  std::vector<classad::Expr> policyOverSlots();
  void findWithheld();

  Span spanOf(const classad::Expr& node) const;

  const pool::Pool& pool_;
  Surroundings surroundings_;
  std::vector<const pool::Daemon*> startds_;
  config::Grounds programsRead_;
  std::vector<SlotKind> kinds_;
  std::deque<Negotiator> negotiators_;
  std::vector<const pool::Knob*> consulted_;
  NameSet namesInPolicy_;
  Queues queues_;
  bool trustsExamples_ = true;
  Proof proof_;
};

// It does not parse, whatever fills any holes in it.
bool isMalformed(const pool::Knob& knob);
// Whether its settings let it drain any machine.
bool drainsAtAll(const pool::Daemon& defrag);

}  // namespace condor_policy::prove
