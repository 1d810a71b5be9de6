#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

// Pieces of the reasons that HTCondor gives for a hold.
namespace condor_policy::hold {

// Linux's numbers, which a subcode holds. Other systems agree on those below 35.
enum SystemErrorNumber {
  kNotPermitted = 1,
  kNoSuchFile = 2,
  kArgumentsTooLong = 7,
  kNotAProgram = 8,
  kNoMemory = 12,
  kPermissionDenied = 13,
  kNotAFolder = 20,
  kIsAFolder = 21,
  kDiskFull = 28,
  kReadOnly = 30,
  kTimerExpired = 62,
  kOverQuota = 122,
};

// Without "Error from slot1@node1: ".
std::string_view withoutSender(std::string_view reason);
// `: "REASON"` without the sender, cut to a length that fits a sentence; "" for an empty one.
std::string quoteReason(std::string_view reason);
// What lies between the two marks; "" if either is missing.
std::string_view textBetween(std::string_view text, std::string_view open, std::string_view close);
// What follows the machine's ".../dir_123/scratch/"; the whole path if it lies elsewhere.
std::string_view withinScratch(std::string_view path);
// Ignoring case.
bool mentionsAny(std::string_view text, std::initializer_list<std::string_view> parts);
// The one that the reason gives as "(errno 2)" or "(errno=2: ...)", else the subcode.
int errorNumberOf(std::string_view reason, int subcode);
// "it does not exist", "permission was denied"; "" for a number that we have no words for.
std::string_view describeErrorNumber(int number);
// Those words after a colon or, if there are none, the quoted reason.
std::string errorOrReason(int number, std::string_view reason);

}  // namespace condor_policy::hold
