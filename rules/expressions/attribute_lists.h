// The lists through which configuration gets into ads: STARTD_ATTRS, SUBMIT_ATTRS and their kin.
#pragma once

#include "engine/facts/attributes.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// One name in such a list.
struct ListedAttribute {
  std::string name;
  const pool::Daemon* daemon = nullptr;
  const pool::Knob* list = nullptr;
  // Nowhere if the list has it from HTCondor, and not from the administrator.
  Span span;
  // The ad that gets it; nothing for that of a daemon with no policy.
  std::optional<facts::Carrier> ad;
  // The knob of that name, and its forms for single slots and slot types, if they are set.
  std::vector<const pool::Knob*> values;
};

// For RuleContext::shared.
class AttributeLists {
 public:
  explicit AttributeLists(const pool::Host& host);

  const std::vector<ListedAttribute>& entries() const { return entries_; }
  // The first that puts the name in that ad, or null.
  const ListedAttribute* find(std::string_view name, facts::Carrier ad) const;
  // The knob that gives the name its value in that ad, if exactly one does.
  const pool::Knob* soleValueOf(std::string_view name, facts::Carrier ad) const;
  // False if part of a list is unknown, so that it may name anything.
  bool areKnown() const { return areKnown_; }

 private:
  void read(const pool::Daemon& daemon);

  std::vector<ListedAttribute> entries_;
  std::multimap<std::string, std::size_t, LessIgnoreCase> byName_;
  bool areKnown_ = true;
};

// The daemons that run on the host and, if its files do not say which do, any other that they set a knob for.
std::vector<const pool::Daemon*> possibleDaemons(const pool::Host& host);

// The knobs that the daemon's files assign, without "STARTD." and the like, each once.
std::vector<std::string> assignedKnobs(const pool::Daemon& daemon);

// "START" for "SLOT_TYPE_1_START", "SLOT2_START" and "START".
std::string_view withoutSlotPrefix(std::string_view knob);

// Where an item of a list stands, or nowhere if the administrator did not write it.
Span writtenSpan(const config::TracedText& item);

}  // namespace condor_policy::rules
