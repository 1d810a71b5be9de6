// The images that a repository builds, and the containers that start from them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/repository/shell/interpreter.h"

namespace condor_policy::repository::docker {

struct Container {
  shell::ShellSession session;
  shell::Arguments entrypoint = {};
  shell::Arguments command = {};
  Span commandPlace = {};
  // The image from elsewhere that it starts from.
  std::string base = {};
  // Those of the repository that went into it.
  std::vector<std::string> dockerfiles = {};

  // The words of its main process.
  shell::Arguments commandLine() const;
};

// What a compose file may say of a build.
struct BuildRequest {
  std::string dockerfile;
  // If it is empty, files are looked for beside the Dockerfile and above.
  std::string context = {};
  Data arguments = Data::map({});
  std::string target = {};
};

class Images {
 public:
  Images(const Tree& tree, Data given);

  const Tree& tree() const { return tree_; }
  bool hasDockerfileUnder(const std::string& folder) const;
  Container build(const BuildRequest& request);
  // The repository's image of this name, or else an empty one. `user` is the file that names it.
  Container named(const std::string& image, const std::string& user);
  void addName(const std::string& image, const BuildRequest& request);

  // Follows its start-up scripts, and adds what it then has.
  void start(Container& container, Deployment& deployment);
  // A machine for each image that no container has started from.
  Deployments startTheRest();
  // The scripts that images and containers have followed.
  const std::set<std::string>& scripts() const { return scripts_; }

 private:
  // In build.cpp.
  Container followDockerfile(const BuildRequest& request);
  std::optional<BuildRequest> find(const std::string& image, const std::string& user) const;

  const Tree& tree_;
  Data given_;
  // Those that have to do with HTCondor.
  std::vector<std::string> dockerfiles_;
  std::map<std::string, BuildRequest> names_;
  std::map<std::string, Container> built_;
  std::set<std::string> building_;
  std::set<std::string> started_;
  std::set<std::string> scripts_;
};

}  // namespace condor_policy::repository::docker
