#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace condor_policy::simulate {

// What can be due. Within one second, things happen in this order.
enum class Occasion : std::uint8_t {
  JobExit,
  JobRemoval,
  JobReview,  // of its periodic policy
  SlotPoll,
  Requeue,
  ClaimTimeout,  // of a claim that waits for a job to retire
  ClaimFree,     // for its next job, or for the claim that waits
  ClaimEnd,
  DedicatedPlan,
  ScheddUpdate,
  DefragPoll,
  Cycle,
};

struct DueEvent {
  std::int64_t time = 0;
  Occasion occasion = Occasion::Cycle;
  std::uint64_t serial = 0;
  // A job or a slot, and its version. No event is taken back: one whose subject has moved on is ignored.
  std::size_t subject = 0;
  std::uint64_t version = 0;

  friend auto operator<=>(const DueEvent&, const DueEvent&) = default;
};

class EventQueue {
 public:
  void add(std::int64_t time, Occasion occasion, std::size_t subject = 0, std::uint64_t version = 0) {
    events_.push({time, occasion, serial_++, subject, version});
  }
  bool empty() const { return events_.empty(); }
  std::int64_t nextTime() const { return events_.top().time; }
  DueEvent take() {
    const DueEvent next = events_.top();
    events_.pop();
    return next;
  }

 private:
  std::priority_queue<DueEvent, std::vector<DueEvent>, std::greater<>> events_;
  std::uint64_t serial_ = 0;
};

// The first time from `earliest` on at which a timer fires that has fired, or will, at `once`.
constexpr std::int64_t nextTick(std::int64_t earliest, std::int64_t once, std::int64_t interval) {
  return earliest + ((once - earliest) % interval + interval) % interval;
}

}  // namespace condor_policy::simulate
