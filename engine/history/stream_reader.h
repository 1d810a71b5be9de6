#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/history/ad_reader.h"
#include "engine/history/event_reader.h"
#include "engine/history/negotiator_reader.h"
#include "engine/history/record_keeper.h"
#include "engine/history/schedd_reader.h"
#include "engine/history/startd_reader.h"

namespace condor_policy::history {

// Reads a log and its rotated parts, oldest first. Each line is recognised by what it says, so neither the
// file's name nor its first line matters, and several logs may follow one another in one stream.
class StreamReader {
 public:
  explicit StreamReader(RecordKeeper& keeper);

  void read(std::string_view block);
  void finishFile();
  // After the last file.
  void finish();
  bool sawStamps() const { return sawStamps_; }

 private:
  void readLine(std::string_view line);
  bool dispatch(std::string_view line);
  void readMessage(std::string_view message);
  void readBanner(std::string_view message);
  void hold(std::string_view part);

  RecordKeeper& keeper_;
  EventReader events_;
  AdReader ads_;
  StartdReader startd_;
  ScheddReader schedd_;
  NegotiatorReader negotiator_;
  std::string partial_;  // a line that runs on into the next block
  bool overlong_ = false;
  bool sawStamps_ = false;
  std::optional<Line> startdBanner_;
};

}  // namespace condor_policy::history
