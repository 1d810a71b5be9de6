// Expands macros against a table, keeping the record that Expansion describes.
#pragma once

#include "engine/config/expansion.h"
#include "engine/config/local_macros.h"
#include "engine/config/macro_table.h"

namespace condor_policy::config {

Expansion expandDefinition(const MacroDefinition& definition, const MacroTable& table,
                           const Branch* viewpoint);
Expansion expandMacros(const TracedText& text, const MacroTable& table, const Branch* viewpoint,
                       const LocalMacros* locals = nullptr);
// Follows only the links to earlier values.
Expansion flattenDefinition(const MacroDefinition& definition, const MacroTable& table);

// The default of `$(NAME:default)` as text that this reference produced.
TracedText defaultOf(const TracedText& call, int reference);
// A hole in the place of a macro.
TracedText holeAt(Segment place, Hole hole);

}  // namespace condor_policy::config
