// A host's transforms and routes, each as the engine runs it on any job.
#pragma once

#include <deque>

#include "engine/schedd/job_router.h"
#include "lint/rule.h"

namespace condor_policy::rules {

enum class BodyRole : std::uint8_t { JobTransform, RouterTransform, Route };

struct TransformBody {
  BodyRole role = BodyRole::JobTransform;
  const pool::Daemon* daemon = nullptr;
  schedd::TransformOutcome outcome;
  // For a Route that is listed.
  const schedd::Route* route = nullptr;
  // No list names it, so for now it does nothing.
  bool isUnlisted = false;

  const schedd::Transform& transform() const { return *outcome.transform; }
  // "the transform Tag", "the route Slurm"
  std::string inWords() const;
  // HTCondor-CE's own files, which a site's repository seldom has, may give it macros and lists.
  bool mayHaveUnseenDefaults() const {
    return role != BodyRole::JobTransform && daemon->presence() != pool::Presence::Listed;
  }
};

// For RuleContext::shared. It leaves out those that HTCondor's templates give.
class TransformBodies {
 public:
  TransformBodies(lint::RuleContext& context, const pool::Host& host);

  auto begin() const { return bodies_.begin(); }
  auto end() const { return bodies_.end(); }
  // Null if the files give it nothing to do.
  const schedd::SubmitHost* submitHost() const { return submitHost_.get(); }
  const schedd::JobRouter* router() const { return router_.get(); }

  // In any of them.
  const NameSet& macrosSet() const { return macrosSet_; }
  const NameSet& macrosRead() const { return macrosRead_; }
  const NameSet& attributesSet() const { return attributesSet_; }

 private:
  void addRouter(const pool::Pool& pool, const pool::Daemon& daemon);
  void addUnlisted(const pool::Daemon& daemon, std::string_view prefix, BodyRole role);
  void add(TransformBody body);

  std::unique_ptr<const schedd::SubmitHost> submitHost_;
  std::unique_ptr<const schedd::JobRouter> router_;
  std::deque<schedd::Transform> unlisted_;
  std::vector<TransformBody> bodies_;
  NameSet knobs_;
  NameSet macrosSet_;
  NameSet macrosRead_;
  NameSet attributesSet_;
};

// The name that an `if defined NAME` tests; empty for any other statement.
config::TracedText nameTestedBy(const schedd::TransformStatement& statement);

}  // namespace condor_policy::rules
