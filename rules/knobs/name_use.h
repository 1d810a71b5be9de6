// Which names a pool's files refer to. It spans the pool, as a shared file may define a macro that only one
// of its hosts uses.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// STARTD_ATTRS, SUBMIT_EXPRS, SLOT1_STARTD_ATTRS: a list of macros whose values go into an ad.
bool publishesMacros(std::string_view knob, CondorVersion version);

class NameUse {
 public:
  explicit NameUse(const pool::Pool& pool);

  // By `$()`, a macro function, an `if` or a template's arguments, other than in its own assignment.
  bool isExpanded(std::string_view name) const;
  // Likewise, but by the whole name with its prefix.
  bool isExpandedAsWritten(std::string_view name) const { return expanded_.contains(name); }
  // Expanded, or a word in another value: a list's item, or an attribute in an expression.
  bool isReferredTo(std::string_view name) const;
  bool isTestedForBeingDefined(std::string_view name) const { return tested_.contains(name); }
  bool isPublished(std::string_view name) const { return published_.contains(name); }
  // An entry of DAEMON_LIST, or the argument of some -local-name.
  bool isLocalName(std::string_view name) const { return daemons_.contains(name); }
  const facts::SiteNames& site() const { return site_; }
  // As facts::findKnob with site(), at a cost that does not grow with the number of published names.
  std::optional<facts::KnobFacts> findKnob(std::string_view name, CondorVersion version) const;

 private:
  void addMentions(const config::Config& config);
  void addAssignment(const config::Statement& statement, const config::Config& config);

  NameSet expanded_;
  NameSet words_;
  NameSet tested_;
  NameSet published_;
  NameSet daemons_;
  facts::SiteNames site_;
};

}  // namespace condor_policy::rules
