// Templates for envsubst, and those with @NAME@ placeholders.
#pragma once

#include <functional>
#include <optional>

#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"

namespace condor_policy::repository::shell {

// Fills in $NAME, ${NAME}, ${NAME:-default} and @NAME@, but not HTCondor's $(KNOB) or $ENV(NAME).
void render(const TracedText& source, const Data& variables, Output& out);
// The same for `@VAR@` alone.
void renderAtSigns(const TracedText& source, const Data& variables, Output& out);

// As envsubst does. `lookUp` gives nothing for a name that is to stay as it is.
using VariableLookUp = std::function<std::optional<Data>(std::string_view)>;
// `escape`, unless it is empty, is the two characters that stand for a plain $.
TracedText withVariables(const TracedText& source, std::string_view escape, const VariableLookUp& lookUp);

// A value as a shell has it. What is unknown is a hole for `place`.
TracedText asShellText(const Data& value, const Span& place);

}  // namespace condor_policy::repository::shell
