#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "engine/history/collector.h"

namespace condor_policy::history {

// Follows the runs of wanted jobs through a SchedLog or a ShadowLog.
class ScheddReader {
 public:
  explicit ScheddReader(Collector& collector) : collector_(collector) {}

  // Each is false if the message is not that daemon's.
  bool readShadowLine(std::string_view message);
  bool readScheddLine(std::string_view message);
  void finish();

 private:
  void open(Witness witness, JobId job, std::string_view place);
  void followShadow(Sighting& sighting, std::string_view message);
  void readShadowExit(JobId job, int status);
  void addEvent(Sighting& sighting, Event event);
  Sighting* openRun(Witness witness, JobId job);

  Collector& collector_;
  std::map<std::pair<Witness, JobId>, Sighting> runs_;
};

}  // namespace condor_policy::history
