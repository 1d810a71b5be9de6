// The manual's pages on the rules, made from the rules themselves.
#pragma once

#include <string>

#include "engine/source/json.h"
#include "lint/rule.h"

namespace condor_policy::lint {

// A rule's prose with each paragraph on one line.
std::string withLinesJoined(std::string_view prose);

// A line for each rule, by group.
std::string renderRuleList(const Rules& rules, Palette palette);
std::string renderRulePage(const Rule& rule, Palette palette);
// A heading for each group, and under it each rule's page.
std::string renderRulesAsMarkdown(const Rules& rules);
Json toJson(const Rule& rule);

}  // namespace condor_policy::lint
