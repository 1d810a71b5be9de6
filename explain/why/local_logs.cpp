#include "explain/why/local_logs.h"

#include <set>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::why {

std::vector<std::string> configuredLogPaths(const pool::Pool& pool, const FileSystem& files) {
  std::vector<std::string> paths;
  for (const pool::Host* host : pool.hosts()) {
    for (const char* name : {"LOG", "EVENT_LOG", "HISTORY", "JOB_EPOCH_HISTORY", "SCHEDD_LOG", "SHADOW_LOG",
                             "STARTD_LOG", "NEGOTIATOR_LOG", "NEGOTIATOR_MATCH_LOG", "DEFRAG_LOG"}) {
      const pool::Knob& knob = host->knob(name);
      const PathKind kind = knob.isSet() && knob.isKnown() ? files.kind(knob.text()) : PathKind::Missing;
      if (kind == PathKind::File || kind == PathKind::Folder) paths.push_back(knob.text());
    }
  }
  return paths;
}

std::vector<std::string> nearbyLogPaths(const FileSystem& files) {
  const Result<std::vector<std::string>> names = files.list(".");
  if (!names) return {};
  return allThat(*names, [&](const std::string& name) {
    return name.ends_with(".log") && files.kind(name) == PathKind::File;
  });
}

std::vector<std::string> logTimeFormats(const pool::Pool& pool) {
  std::set<std::string> formats;
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) {
      const pool::Knob& knob = daemon->knob("DEBUG_TIME_FORMAT");
      if (knob.isSet() && knob.isKnown()) formats.insert(knob.text());
    }
  }
  return {formats.begin(), formats.end()};
}

std::vector<std::string> describeContents(const history::Logs& all) {
  constexpr std::size_t kMostNamed = 12;
  std::optional<history::LogTime> first;
  std::optional<history::LogTime> last;
  for (const history::LogFile& file : all.files) {
    if (file.kinds.empty()) continue;
    for (const std::optional<history::LogTime>& time : {file.first, file.last}) {
      if (!time) continue;
      // Of equal times, one with a year says more.
      const int margin = time->year != 0 ? 1 : 0;
      if (!first || history::secondsBetween(*first, *time) < margin) first = time;
      if (!last || history::secondsBetween(*time, *last) < margin) last = time;
    }
  }
  std::vector<std::string> notes;
  if (first && last) notes.push_back(cat("they run from ", first->text(), " to ", last->text()));
  const history::JobCensus& census = all.census;
  if (census.some.empty()) {
    notes.emplace_back("they mention no job");
  } else if (census.some.size() > kMostNamed) {
    notes.push_back(cat("they mention ", census.complete() ? "" : "at least ", census.some.size(),
                        " jobs, from ", census.lowest->text(), " to ", census.highest->text()));
  } else {
    const std::vector<std::string> ids = mapEach(census.some, &history::JobKey::text);
    notes.push_back(cat("they mention ", ids.size() == 1 ? "only job " : "jobs ", listInWords(ids)));
  }
  return notes;
}

}  // namespace condor_policy::why
