// What the names in an expression can refer to: HTCondor's attributes, and those that the site adds.
#pragma once

#include "rules/expressions/attribute_lists.h"
#include "rules/expressions/expression_knobs.h"

namespace condor_policy::rules {

// For RuleContext::shared, with the pool.
class SiteAttributes {
 public:
  SiteAttributes(lint::RuleContext& context, const pool::Pool& pool);

  // These count the site's machine resources.
  const std::optional<facts::Attribute>& standard(std::string_view name, CondorVersion version) const;
  bool isStandardOn(facts::Carrier ad, std::string_view name, CondorVersion version) const;
  std::optional<std::string> nearestStandard(std::string_view name, CondorVersion version) const;

  // The same for a name in a transform. One that the host's files use twice is taken to be the site's own.
  std::optional<std::string> nearestInCode(std::string_view name, const pool::Daemon& daemon) const;
  // In all the values that the administrator wrote on the host.
  std::size_t timesWritten(std::string_view word, const pool::Host& host) const;
  // By a list or the project file; a mention in a transform does not count.
  bool isListed(std::string_view name) const { return listed_.contains(name) || pool_.isSiteAttribute(name); }
  // Listed, standard, or set by the expression's own submit file.
  bool isDeclared(std::string_view name, const ExpressionKnob& where) const;

  // Whether the site puts the name in that ad on some host, or may: through a list, a job transform or the
  // project file.
  bool isGiven(std::string_view name, facts::Carrier ad) const;
  // In any ad.
  bool isGiven(std::string_view name) const;
  bool isKnown(std::string_view name, CondorVersion version) const {
    return standard(name, version) || isGiven(name);
  }
  // The slots that this daemon sees may have attributes that no file shows, as from a cron job.
  bool slotsMayHaveOthers(const pool::Daemon& daemon) const;
  // Whether a startd whose slots this daemon sees copies the name from the running job, or may.
  bool mayBeCopiedToSlot(std::string_view name, const pool::Daemon& daemon) const;

 private:
  std::optional<std::string> nearestIfUnknown(std::string_view name, CondorVersion version) const;
  void readJobRewrites(const pool::Daemon& daemon);

  const pool::Pool& pool_;
  std::vector<std::string> resources_;
  std::map<facts::Carrier, NameSet> given_;
  NameSet listed_;
  std::set<const pool::Host*> hostsWithOthers_;
  mutable std::map<const pool::Host*, std::map<std::string, std::size_t, LessIgnoreCase>> words_;
  mutable std::map<std::pair<std::string, CondorVersion>, std::optional<facts::Attribute>> standard_;
};

// Every node that is evaluated in the knob's own two ads, parents first. Left out is what lies in a [record]
// or before a dot, and what a function evaluates in other ads.
std::vector<classad::Expr> ownNodes(const classad::Expr& root);
// The Attribute nodes among them.
std::vector<classad::Expr> ownReferences(const classad::Expr& root);

// Whether the daemon's config gives the name a value that an expression may have been meant to see.
bool isMacro(std::string_view name, const pool::Daemon& daemon);

}  // namespace condor_policy::rules
