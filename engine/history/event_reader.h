#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/history/record_keeper.h"

namespace condor_policy::history {

// Reads events in the text form: a header line, a body, and "...".
class EventReader {
 public:
  explicit EventReader(RecordKeeper& keeper) : keeper_(keeper) {}

  static bool isHeader(std::string_view line);
  bool inEvent() const { return headerLine_ != 0; }

  void readHeader(std::string_view line);
  void readBody(std::string_view line);
  // Keeps what there is of an event that lacks its end.
  void breakOff();
  void finishFile();

 private:
  void readDetail(JobEvent& event, std::string_view text);
  void close();

  RecordKeeper& keeper_;
  std::size_t headerLine_ = 0;
  JobKey job_;
  std::optional<JobEvent> event_;
  std::string lastStamp_;
  UsageReader usage_;
};

// An event in the XML or JSON form, if it is of a type that we use.
std::optional<JobEvent> eventFromAd(const JobAd& ad);

}  // namespace condor_policy::history
