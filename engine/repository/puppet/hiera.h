// One layer of Hiera, of version 3 or 5: a site's or a module's.
#pragma once

#include <functional>
#include <map>

#include "engine/repository/common/tree.h"

namespace condor_policy::repository::puppet {

// What a kind of node settles, by factName(): {"role", "worker"}.
using Facts = std::map<std::string, std::string>;

// One name for the spellings of a fact: "certname" for "trusted.certname" and "::fqdn".
std::string factName(std::string_view written);

class Hiera {
 public:
  // The text of a variable in a level's path, or nothing.
  using Resolver = std::function<std::optional<std::string>(const std::string&)>;
  struct Hit {
    Data value;
    // Only some nodes of this kind read the file that holds it.
    bool isDoubtful = false;
  };
  // A file that only the nodes with these facts read.
  struct Variant {
    std::string file;
    Facts facts;
  };

  // For the site or module in `folder`. `config` is its hiera.yaml, which need not exist.
  Hiera(const Tree& tree, const std::string& folder, const std::string& config);

  // The key's values, the strongest first.
  std::vector<Hit> find(const std::string& key, const Resolver& resolve) const;
  std::vector<Variant> variants() const;

 private:
  void addLevels(const std::string& datadir, const Data& paths, std::string_view extension);
  const std::vector<std::string>& filesLike(const std::string& pattern) const;

  const Tree& tree_;
  // Paths with their %{...}.
  std::vector<std::string> levels_;
  mutable std::map<std::string, std::vector<std::string>> matches_;
};

// The text with `replace` applied to what each %{...} holds.
TracedText replaceInterpolations(const TracedText& text,
                                 const std::function<TracedText(const std::string&)>& replace);

}  // namespace condor_policy::repository::puppet
