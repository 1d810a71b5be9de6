#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/history/record_keeper.h"

namespace condor_policy::history {

// A line, or an ad, that is longer is skipped with a warning.
inline constexpr std::size_t kMaxRecordBytes = 16 * 1024 * 1024;

// Cuts a stream into single ads, be they jobs or events, in the long, JSON or XML form. Only those of wanted
// jobs go on to the ClassAd parser.
class AdReader {
 public:
  explicit AdReader(RecordKeeper& keeper) : keeper_(keeper) {}

  // Takes the line if it starts an ad.
  bool start(std::string_view line);
  bool inAd() const { return form_ != AdSyntax::None; }
  // Takes the line if it belongs to the open ad; otherwise closes that.
  bool read(std::string_view line);
  void finishFile();

 private:
  enum class AdSyntax { None, Long, Json, Xml };

  void append(std::string_view line);
  void noteIdentity(std::string_view line);
  void close();
  void parse();
  // Takes the ad, or the ads within it if it is a search engine's answer.
  void take(const JobAd& record, int depth);

  RecordKeeper& keeper_;
  AdSyntax form_ = AdSyntax::None;
  std::size_t indent_ = 0;
  std::size_t memberIndent_ = 0;
  std::size_t firstLine_ = 0;
  std::string text_;
  std::optional<int> cluster_;
  std::optional<int> proc_;
  bool isEvent_ = false;
  bool several_ = false;
  std::string lastTime_;
};

}  // namespace condor_policy::history
