#pragma once

#include <string>
#include <vector>

#include "engine/source/terminal.h"
#include "explain/why/answer.h"

namespace condor_policy::why {

// A titled part of a report, ready to print.
struct ReportSection {
  std::string title;
  std::string body;
};

// For several jobs, their groups; then for the lead job its answer, its timeline, the proof and the settings,
// lint's findings, and what to fetch and what to do.
std::string renderAnswer(const history::Logs& all, const WhyAnswer& answer, Palette palette = {});

// The lead job's possible causes, evidence and settings, and what a negotiation cycle adds.
std::vector<ReportSection> proofSections(const history::Logs& all, const WhyAnswer& answer,
                                         Palette palette = {});

// What the answer lacks, and the commands that were run for it; "" if none was.
std::string renderCommands(const live::PoolQuery& query, const std::vector<std::string>& gaps,
                           Palette palette = {});

}  // namespace condor_policy::why
