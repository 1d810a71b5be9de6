#pragma once

#include <string>
#include <string_view>

#include "engine/history/records.h"

// What a hold, or a failure that HTCondor words like one, means to the job's owner.
namespace condor_policy::hold {

// What HTCondor recorded, and what is known of the job at that time.
struct HoldRecord {
  std::string reason;
  // 0 in a shadow's exception, a SchedLog or an old release. The reason's wording then stands in for it.
  int code = 0;
  int subcode = 0;
  bool hadStarted = false;
  history::ResourceUse use = {};
  const history::JobAd* ad = nullptr;
  // For a policy: its knob or submit command, and the clause that was true, as far as they are known.
  std::string knob = {};
  std::string clause = {};
};

struct Diagnosis {
  // "missing-input". docs/holds.md lists them.
  std::string kind;
  // A clause that can follow "because".
  std::string what;
  // Sentences. The administrator's may be empty.
  std::string fix = {};
  std::string forAdministrator = {};
  // The file, URL, image or limit concerned.
  std::string subject = {};
  // The submit command to change, and for a size, the value to try in MB.
  std::string command = {};
  std::int64_t megabytes = 0;
  // Another machine might well have run the job.
  bool mayBeTheMachine = false;
};

Diagnosis diagnose(HoldRecord record);

// The code that goes with HTCondor's stock wording, or 0.
int codeOfReason(std::string_view reason);

// The job's error file as a phrase: "its error file, /home/ann/job.err".
std::string describeErrorFile(const history::JobAd* ad);

// "1500 MB", "4 GB": as a submit file takes them.
std::string formatMegabytes(double megabytes);

}  // namespace condor_policy::hold
