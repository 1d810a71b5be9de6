#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/history/record_keeper.h"

namespace condor_policy::history {

// Reads the matches of a NegotiatorLog or MatchLog, and the requests of a DefragLog.
class NegotiatorReader {
 public:
  explicit NegotiatorReader(RecordKeeper& keeper) : keeper_(keeper) {}

  // False if the message is neither daemon's.
  bool read(std::string_view message);
  void finish();

 private:
  void readPreempting(std::string_view text);
  void readMatched(std::string_view text);
  void readMergeable(std::string_view text);

  RecordKeeper& keeper_;
  // A "Preempting" line, which a "Matched" line confirms unless D_MATCH is sent elsewhere.
  std::optional<LoggedMatch> pending_;
  // Why each partitionable slot could be had by the job under negotiation.
  std::map<std::string, Sign, std::less<>> mergeable_;
  std::shared_ptr<const Line> requirements_;
};

}  // namespace condor_policy::history
