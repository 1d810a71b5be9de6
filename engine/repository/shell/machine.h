// The files of a machine or container, as far as the repository tells what they hold.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::shell {

// One arm of a condition that cannot be decided, or an arm that is not taken.
struct BranchArm {
  int choice = 0;
  int arm = 0;
  bool dormant = false;
  Span tag = {};

  friend bool operator==(const BranchArm&, const BranchArm&) = default;
};
// The arms that lead to a command, outermost first.
using BranchPath = std::vector<BranchArm>;

// A number that no other choice has.
int newChoice();
bool isDormant(const BranchPath& route);
// Whoever takes `route` has also taken `outer`.
bool liesWithin(const BranchPath& route, const BranchPath& outer);

// Takes the turn that the event stands for. The first `kept` arms are never left.
void follow(const Output::Event& event, BranchPath& route, std::size_t kept = 0);
// The reverse: closes and opens arms of `out` until `open` is `wanted`.
void turnTo(const BranchPath& wanted, BranchPath& open, Output& out);

// What one command writes.
struct Chunk {
  // The file of the repository that holds it.
  std::string source;
  // Absent for the whole of that file, as it stands.
  std::optional<TracedText> text = {};
  Span span = {};
  BranchPath route = {};
  // It was written with `>`, so what came before it is gone if its route is taken.
  bool replaces = false;
};
using Chunks = std::vector<Chunk>;

// What the chunks make of a file, with their routes as branches.
std::vector<Installation> installationsOf(const std::string& path, Chunks chunks);

// Paths are absolute, or start with kHoleText.
class MachineFiles {
 public:
  explicit MachineFiles(const Tree* tree) : tree_(tree) {}

  // While it is, nothing is written or removed. Returns what it was.
  bool setReadOnly(bool readOnly) { return std::exchange(isReadOnly_, readOnly); }
  const Tree* tree() const { return tree_; }

  void write(const std::string& path, Chunks chunks, const BranchPath& route, bool appends);
  // For an edit in place.
  void replace(const std::string& path, Chunks chunks) {
    if (!isReadOnly_) files_[followed(path)] = std::move(chunks);
  }
  void remove(const std::string& path, const BranchPath& route);
  void link(const std::string& path, const std::string& target) { links_[path] = target; }
  void addFolder(const std::string& path) { folders_.insert(path); }
  // Puts a file of the repository, or the contents of a folder, at `path`.
  void install(const std::string& source, const std::string& path, const Span& span,
               const BranchPath& route = {});

  // What a command on this route may find in the file. Nothing if the repository does not put it there.
  std::optional<Chunks> read(const std::string& path, const BranchPath& route) const;
  bool isFolder(const std::string& path) const;
  // The files at any depth.
  std::vector<std::string> under(const std::string& folder) const;
  // The files and folders that match a shell's pattern.
  std::vector<std::string> matching(const std::string& pattern) const;

  TracedText textOf(const Chunk& chunk) const;
  // With a hole for what is uncertain on this route.
  TracedText textOf(const Chunks& chunks, const BranchPath& route) const;

  // Adds what HTCondor may read, and what goes to other programs.
  void describe(Deployment& deployment) const;

 private:
  std::string followed(std::string path) const;

  const Tree* tree_;
  std::map<std::string, Chunks> files_;
  std::map<std::string, std::string> links_;
  std::set<std::string> folders_;
  bool isReadOnly_ = false;
};

// HTCondor's packages read a file at this path.
bool isUsualConfigPath(std::string_view path);
bool matchesGlob(const std::string& text, const std::string& pattern, bool asPath = false);

}  // namespace condor_policy::repository::shell
