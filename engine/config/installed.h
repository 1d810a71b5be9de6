// A host's files as a deployment tool leaves them, by their paths on the host. engine/repository works these
// out.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/rendered_text.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::config {

struct Rendering {
  RenderedText text;
  // Why it could not be rendered. The file then counts as unread.
  std::optional<Diagnostic> failure = {};
};

// Gives the text of a file that is a site's template, and null for any other. Safe from several threads.
using Renderer = std::function<std::shared_ptr<const Rendering>(const SourceFile&)>;

// When HTCondor reads it, unless a file that it has read says otherwise.
enum class InstallStage : std::uint8_t { Root, Packaged, Fragment, Local, Other, Environment };

struct InstalledFile {
  std::string path;
  InstallStage stage = InstallStage::Other;
  // The files of the repository that give its text. Not empty.
  std::vector<const SourceFile*> sources;
  // Null if it is a copy of its one source.
  std::shared_ptr<const Rendering> rendering = {};
};

// Configuration that a host has and the repository does not.
struct Elsewhere {
  // What it may set. It is taken to be read before the host's own files, or after them if `comesLast`.
  UnreadFile unread;
  bool comesLast = false;
  // Statements that it is known to have, a line each.
  std::string_view settings = {};
};

}  // namespace condor_policy::config
