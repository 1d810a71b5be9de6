// Whether two forms of a policy expression can treat a job and a slot differently.
#pragma once

#include <optional>
#include <string>

#include "engine/pool/host.h"
#include "explain/diff/difference.h"

namespace condor_policy::diff {

// Whether the daemon evaluates the knob against jobs or slots.
bool isPolicy(const pool::Daemon& daemon, std::string_view knob);

// A policy knob as a daemon will evaluate it.
struct PolicyForm {
  const pool::Daemon* daemon = nullptr;
  // The site's own slot attributes that it reads.
  std::vector<std::string> attributes;
  // Equal for two forms that compare alike with any other.
  std::string key;
};

PolicyForm readPolicyForm(const pool::Daemon& daemon, std::string_view knob);

Behaviour compareBehaviour(std::string_view knob, const PolicyForm& before, const PolicyForm& after);

// Whether the startd puts the knob's value in its slots' ads, through STARTD_ATTRS.
bool isSiteAttribute(const pool::Daemon& daemon, std::string_view knob);

}  // namespace condor_policy::diff
