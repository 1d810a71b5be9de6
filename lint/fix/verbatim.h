// Whether edits reach the configuration as they are written, in a template or inside a file of another kind.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/pool/host.h"
#include "lint/finding.h"

namespace condor_policy::lint {

// Why these edits of one file would damage a template's tag, or the text around an embedded setting.
std::optional<std::string> whyEditsDamageFile(const std::vector<Edit>& edits);

// A host's reading of one file.
struct FileReading {
  const pool::Host* host = nullptr;
  const SourceFile* file = nullptr;
};

// Whether `after` reads just what `before` did, with the edits made to it.
bool readsAsEdited(const FileReading& before, const FileReading& after, const std::vector<Edit>& edits);

}  // namespace condor_policy::lint
