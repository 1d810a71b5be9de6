#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/trace.h"
#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// The job and its slot at the moment of an eviction, rebuilt from the job's ad and the logs. What they do not
// give is Unknown, so that no answer rests on it.
class RunReplay {
 public:
  RunReplay(const LogInquiry& inquiry, const JobHistory& history, const Run& run, const pool::Daemon* startd);
  // The job alone, when it was held or removed while it had no slot. `hold` is the one that it was on then,
  // or null.
  RunReplay(const JobHistory& history, const JobEvent& act, const JobEvent* hold,
            const history::ResourceUse& use);

  // A startd's expression, over the slot and the job or, if given, another job.
  classad::Trace onSlot(const classad::Expr& expr, const classad::Ad* otherJob = nullptr) const;
  // A schedd's expression, over the job.
  classad::Trace onJob(const classad::Expr& expr) const;
  // The negotiator's, with the priorities that it logged.
  classad::Trace onMatch(const classad::Expr& expr, const history::PreemptionFigures& contest,
                         const classad::Ad* rival) const;

  // ": MemoryUsage was 305 and Memory was 128"; "" if the expression reads nothing.
  std::string describeInputs(const classad::Trace& trace) const;
  // The slot's own ad, from a snapshot that was taken during the run.
  const classad::Ad* recordedSlot() const { return recordedSlot_; }

 private:
  classad::Trace traceAtEnd(const classad::Expr& expr, const classad::Ad& my,
                            const classad::Ad* target) const;
  classad::Ad slotFor(const classad::Expr& expr, const classad::Ad& job) const;
  classad::Ad jobFor(const classad::Expr& expr) const;

  const pool::Daemon* startd_;
  const classad::Ad* recordedSlot_ = nullptr;
  bool hasAd_;
  std::optional<std::int64_t> now_;
  std::int64_t started_ = 0;
  classad::Ad job_;
  classad::Ad slot_;
};

// The ad of the job that took the slot, if one was given.
std::optional<classad::Ad> rivalAd(const LogInquiry& inquiry, const RunVerdict& verdict);

}  // namespace condor_policy::eviction
