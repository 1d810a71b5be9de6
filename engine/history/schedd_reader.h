#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "engine/history/record_keeper.h"

namespace condor_policy::history {

// Follows the runs of wanted jobs through a SchedLog or a ShadowLog.
class ScheddReader {
 public:
  explicit ScheddReader(RecordKeeper& keeper) : keeper_(keeper) {}

  // Each is false if the message is not that daemon's.
  bool readShadowLine(std::string_view message);
  bool readScheddLine(std::string_view message);
  void finish();

 private:
  void open(LogAuthor witness, JobKey job, std::string_view place);
  void followShadow(RunSighting& sighting, std::string_view message);
  void readShadowExit(JobKey job, int status);
  void addSign(RunSighting& sighting, SignKind kind);
  void addEvent(RunSighting& sighting, JobEvent event);
  RunSighting* openRun(LogAuthor witness, JobKey job);

  RecordKeeper& keeper_;
  std::map<std::pair<LogAuthor, JobKey>, RunSighting> runs_;
};

}  // namespace condor_policy::history
