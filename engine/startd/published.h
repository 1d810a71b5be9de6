// What a slot's ad may come to hold while the startd runs, besides its standard and configured attributes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/config/grounds.h"
#include "engine/pool/host.h"

namespace condor_policy::startd {

class PublishedNames {
 public:
  PublishedNames() = default;
  explicit PublishedNames(const pool::Daemon& startd);

  // The startd keeps it up to date because its config says so: a latch, or another slot's attribute.
  bool isKeptByStartd(std::string_view name) const;
  // It has a standard form such as Slot2_State, but nothing in this config publishes it.
  bool isNeverPublished(std::string_view name) const;

  bool runsPrograms() const { return !programs_.empty(); }
  // The cron job or other program whose output may set the attribute, over any value that the config gives.
  // Such a program is taken to leave alone the policy, what the startd itself measures, and a job's names.
  std::optional<config::Premise> programThatMaySet(std::string_view name) const;

  // Equal for two startds that publish alike.
  std::string fingerprint() const;

 private:
  struct Program {
    // "the cron job 'probe'"
    std::string name;
    // Of every name that it sets.
    std::string prefix;
    Span span;
  };

  void addCronJobs(const pool::Daemon& startd, std::string_view family, std::string_view builtIn);

  CondorVersion version_;
  std::vector<std::string> patterns_;
  std::vector<Program> programs_;
};

}  // namespace condor_policy::startd
