// The macros that HTCondor defines by looking at its host.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/config/load.h"
#include "engine/config/record.h"

namespace condor_policy::config {

// Before any file is read: the platform and the hardware. Files may change these.
void detectPlatform(const Machine& machine, Record& record);
// After the root file, which therefore cannot use $(HOSTNAME) in an `if` or an `include`.
// Gives the full name.
std::string detectHostName(const Machine& machine, Record& record);
// After all files, so that these cannot be set. A dump has already told us about its host.
void detectIdentity(const Machine& machine, bool keepHostValues, Record& record);

// An empty value is one that only the host knows.
void defineDetected(std::string_view name, std::string_view value, Record& record, bool assumed = false);
std::vector<std::string_view> detectedNames();
bool isDetectedName(std::string_view name);

}  // namespace condor_policy::config
