#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"

namespace condor_policy::classad {

enum class AdFormat { Long, Json, Xml, New };

struct AdFile {
  AdFormat format = AdFormat::Long;
  // None for an empty file, which is what the tools print when nothing matches.
  std::vector<Ad> ads;
  // What was passed over: a line that is no attribute, or the end of a dump that was cut short.
  std::vector<Diagnostic> warnings;
};

// Reads what condor_status, condor_q, condor_history and condor_userprio print with -long, -json, -jsonl,
// -xml or -long:new, telling the forms apart by content and passing over banner lines. A file that is not
// ads is an error. This only indexes the text; a value is parsed, as by `version`, when it is first read.
Result<AdFile> readAds(Sources& sources, const std::string& path, CondorVersion version = {});
Result<AdFile> readAds(const SourceFile& file, CondorVersion version = {});
// Part of a file, such as an ad in a log.
Result<AdFile> readAds(const Span& part, CondorVersion version = {});
// With the text cut into so many stretches, each for a thread; the others choose by size. The result is the
// same for any number.
Result<AdFile> readAdsInStretches(const Span& part, CondorVersion version, std::size_t stretches);

// A value that does not parse reads as Unknown. This gives the place and cause of each that has been read so
// far, and so costs nothing. Print these, as warnings, when the work is done.
std::vector<Diagnostic> unreadableAttributes(const AdFile& file);

}  // namespace condor_policy::classad
