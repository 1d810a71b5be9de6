#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/source/source_file.h"

namespace condor_policy::classad {

class StoredAd;
class AdLayer;

// A set of named expressions, blind to the case of names. It is immutable, cheap to copy and safe to share
// between threads; a change is an overlay on the original. An ad from a file points into that file's Sources.
// To read a value, see evaluate.h.
class Ad {
 public:
  Ad() = default;
  explicit Ad(std::shared_ptr<const StoredAd> stored);
  // The members of a Record node.
  static Ad fromRecord(const Expr& record);
  // For tests and texts in our own source code: "Name = expression" lines. A mistake aborts the program.
  static Ad fromText(std::string_view lines);

  bool has(Name name) const;
  // A quick test that may miss: if it is true, has() says the same of both.
  bool plainlyHasNamesOf(const Ad& other) const;
  // The attribute's expression, or an empty Expr. One that does not parse is Unknown: see ad_file.h.
  Expr find(Name name) const;
  // Each attribute once, as it was spelt: those of the file in its order, then those that were added.
  std::vector<std::string_view> names() const;
  std::size_t size() const { return names().size(); }
  bool empty() const { return size() == 0; }
  // The attributes that are more than a literal; the others are passed over unparsed. Equal texts in one file
  // share one Expr, here and in find().
  void forEachExpression(const std::function<void(std::string_view name, const Expr&)>& visit) const;

  // The value as the file spells it, unparsed; nothing if it is absent or comes from an overlay. Within one
  // file, equal texts mean equal expressions, which makes this the cheap way to compare ads.
  std::optional<std::string_view> text(Name name) const;
  // Where the ad was read, or nowhere.
  Span span() const;
  // Where text(name) lies, or nowhere.
  Span spanOf(Name name) const;
  // Where a node of find(name) lies; the whole value in a JSON or XML file.
  Span spanOf(Name name, const Expr& node) const;

  // For several changes at once, AdBuilder is cheaper.
  [[nodiscard]] Ad with(Name name, Expr expr) const;
  [[nodiscard]] Ad with(Name name, Value value) const;
  [[nodiscard]] Ad without(Name name) const;

  // For the evaluator: a plain value from a file is read with no tree being built.
  struct Definition {
    const Expr* expr = nullptr;
    Value plain;
  };
  bool lookUp(Name name, Definition& definition) const;
  const StoredAd* stored() const { return stored_.get(); }

 private:
  friend class AdBuilder;

  // What the overlay has for the name, an empty Expr being a removal; null if the file decides.
  const Expr* overlaid(Name name) const;

  std::shared_ptr<const StoredAd> stored_;
  std::shared_ptr<const AdLayer> overlay_;
};

//   Ad slot = AdBuilder(parent).setInteger("Cpus", 4).set("Start", start).remove("ChildCpus").build();
// Of several changes to one name, the last stands.
class AdBuilder {
 public:
  struct Change {
    std::string name;
    std::uint32_t hash;
    Expr expr;  // empty for a removal
  };

  AdBuilder() = default;
  explicit AdBuilder(Ad base);

  AdBuilder& set(Name name, Expr expr);
  AdBuilder& set(Name name, Value value);
  AdBuilder& setBoolean(Name name, bool value);
  AdBuilder& setInteger(Name name, std::int64_t value);
  AdBuilder& setReal(Name name, double value);
  AdBuilder& setString(Name name, std::string_view value);
  // Every attribute of another ad.
  AdBuilder& setAll(const Ad& other);
  AdBuilder& remove(Name name);

  // The ad so far. The builder may go on.
  [[nodiscard]] Ad build() const;

 private:
  Ad base_;
  std::vector<Change> changes_;
};

// The ad as -long prints it: a "Name = expression" line for each attribute, in order of name.
std::string toLongForm(const Ad& ad);
// The ad as a Record node.
Expr toRecord(const Ad& ad);

}  // namespace condor_policy::classad
