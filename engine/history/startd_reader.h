#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/history/record_keeper.h"

namespace condor_policy::history {

// Follows each wanted job through a StartLog, from its activation to the slot's next use. Slot names are
// reused, so a line counts only while the job is the slot's latest.
class StartdReader {
 public:
  explicit StartdReader(RecordKeeper& keeper) : keeper_(keeper) {}

  // A line that starts with a slot's name. False if the message has none.
  bool readSlotLine(std::string_view message);
  // Any other line. False if it is not a startd's.
  bool read(std::string_view message);
  // A line without a stamp, which may be part of a drain request.
  bool readContinuation(std::string_view line);
  // The daemon has started up, at this address.
  void restart(const Line& banner, std::string_view address);
  void finish();

 private:
  struct WatchedRun {
    JobKey job;
    RunSighting sighting;
    // The slot that the job's successor runs on: its own, or a new one if slots were merged.
    std::optional<std::string> heir = {};
    bool awaitsMergedSlot = false;
  };

  bool readAbout(std::string_view slot, std::string_view message);
  void activate(std::string_view slot, JobKey job);
  void follow(const std::string& slot, WatchedRun& watch, std::string_view message);
  void followStateChange(const std::string& slot, WatchedRun& watch, std::string_view change);
  void noteOwner(std::string_view slot, std::string_view owner);
  void signRunning(const Sign& sign);
  void retire(std::string_view slot);
  void release(std::size_t keep);

  RecordKeeper& keeper_;
  std::string address_;
  std::map<std::string, std::string, std::less<>> owners_;
  std::map<std::string, WatchedRun, std::less<>> watches_;
  // Runs that have left their slot, and whose successor's job is still to be named.
  std::vector<WatchedRun> departed_;
  std::optional<Sign> request_;
  std::optional<Sign> drain_;
  bool inDrainRequest_ = false;
};

}  // namespace condor_policy::history
