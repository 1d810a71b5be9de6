// What there is to say about the name under the cursor.
#pragma once

#include "editor/hover_text.h"
#include "editor/symbols.h"
#include "engine/classad/functions.h"

namespace condor_policy::editor {

// In hover_knob.cpp and hover_attribute.cpp.
void describeKnob(const Occurrence& macro, const Cursor& cursor, HoverText& text);
void describeAttribute(const Occurrence& attribute, const Cursor& cursor, HoverText& text);

// No host of the folder reads the file, so its only host is one made up for it.
bool isReadByNoHost(const Cursor& cursor);

// These are short enough for a list of completions: "integer, read by the startd".
std::string summariseKnob(const facts::KnobFacts& knob);
std::string summariseAttribute(const facts::Attribute& attribute);
std::string summariseFunction(const classad::Function& function);

// "cm, worker and 3 more"
std::string listHosts(const std::vector<std::string>& names);

}  // namespace condor_policy::editor
