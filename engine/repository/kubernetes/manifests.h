// Kubernetes objects, from plain YAML or from what a chart prints.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/repository/shell/machine.h"

namespace condor_policy::repository::kubernetes {

struct Manifest {
  Data object;
  std::string source;
  // The folder or chart. A name is looked for there first.
  std::string scope;
  // Its name, for an object whose own is unknown.
  std::string chart = {};

  // Without the name of the release.
  std::string name() const;
};

// YAML has no room for a template's open and dormant arms. So an arm that holds config is set aside, and a
// comment that gives its number stands in for it. A block of text keeps that comment, and gets the arm back.
class SetAside {
 public:
  TracedText flatten(const Output& rendered);
  // The documents that parse. Adds the errors of those that do not.
  std::vector<Data> parse(const TracedText& flattened, std::vector<Diagnostic>* errors = nullptr);
  // Both steps. The template's own failure is an error too.
  std::vector<Data> parse(const Output& rendered, std::vector<Diagnostic>& errors);
  // A text in one of them, with its arms.
  shell::Chunks chunksOf(const TracedText& text, const Span& place);
  // The documents in the arms that no text has got back, each with whether it may be taken.
  std::vector<std::pair<Data, config::Taken>> takeTheRest();

 private:
  struct KeptArm {
    TracedText text;
    shell::BranchArm turn;
    // Of the comment.
    std::size_t indent = 0;
  };
  class Flattener;

  void addChunks(const TracedText& text, const Span& place, const shell::BranchPath& route,
                 shell::Chunks& chunks);
  TracedText standIn(const TracedText& text, shell::BranchArm turn);

  std::vector<KeptArm> arms_;
  std::set<std::size_t> returned_;
};

// Objects that are installed together.
struct Bundle {
  std::vector<Manifest> manifests = {};
  SetAside arms = {};
  std::string pool = {};
  // Templates that mention HTCondor and could not be read.
  std::vector<Installation> failures = {};
};

}  // namespace condor_policy::repository::kubernetes
