// The values of variables, as every template language and deployment tool has them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/config/traced_text.h"

namespace condor_policy::repository {

using config::TracedText;

enum class DataKind : std::uint8_t {
  Unknown,    // The repository does not settle it: it may be anything, or not be defined.
  Undefined,  // It is known not to be defined.
  Null,
  Boolean,
  Integer,
  Real,
  Text,  // It may have holes. One that is only a hole is defined, with contents that we do not know.
  List,
  Map,
};

// Immutable, and cheap to copy. How a value prints, compares and counts as true is its language's affair.
class Data {
 public:
  using Items = std::vector<Data>;
  // In the order written.
  using Members = std::vector<std::pair<std::string, Data>>;

  Data() = default;
  static Data undefined();
  static Data null();
  static Data boolean(bool value);
  static Data integer(std::int64_t value);
  static Data real(double value);
  static Data text(TracedText value);
  // Text that was worked out, and so stands nowhere. Each kHoleText in it becomes a hole.
  static Data text(std::string_view value);
  static Data list(Items items);
  // Of members with one key, the last gives the value and the first the place.
  static Data map(Members members);

  DataKind kind() const { return kind_; }
  bool is(DataKind kind) const { return kind_ == kind; }
  // No part of it is Unknown or a hole.
  bool isKnown() const { return known_; }

  // For another kind, each of these is false, 0 or empty. asReal() takes an integer too.
  bool asBoolean() const;
  std::int64_t asInteger() const;
  double asReal() const;
  const TracedText& asText() const;
  const std::string& str() const { return asText().str(); }
  const Items& items() const;
  const Members& members() const;

  // A map's member, or null.
  const Data* find(std::string_view key) const;
  // Undefined if there is no such member; Unknown in an Unknown.
  Data operator[](std::string_view key) const;
  // A map with this member added or replaced.
  Data with(std::string key, Data value) const;
  // The members of `over` replace this map's. If `deep`, maps within both are merged likewise.
  Data mergedWith(const Data& over, bool deep) const;

  // The name of the variable where the repository sets it, such as a key in group_vars. Reports cite it as
  // the origin of what a template prints. Pass it on to a value that is worked out from this one.
  const Span& variable() const { return variable_; }
  Data fromVariable(const Span& name) const;

  // Of equal kind and contents, wherever they were written. Nothing equals a value that is not known.
  bool isSameAs(const Data& other) const;

 private:
  using Held = std::variant<std::int64_t, double, std::shared_ptr<const TracedText>,
                            std::shared_ptr<const Items>, std::shared_ptr<const Members>>;

  Data(DataKind kind, Held contents, bool known = true)
      : kind_(kind), known_(known), contents_(std::move(contents)) {}

  DataKind kind_ = DataKind::Unknown;
  bool known_ = false;
  Held contents_;
  Span variable_;
};

// A known text, number, boolean or null as a config would have it; nothing for any other value.
std::optional<std::string> plainText(const Data& value);
// A file's text, without a byte-order mark.
TracedText textOf(const SourceFile& file);
// A hole that stands for what is written at `span`.
TracedText holeFor(const Span& span);

}  // namespace condor_policy::repository
