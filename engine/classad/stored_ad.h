#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/classad/ad_file.h"
#include "engine/classad/name_index.h"
#include "engine/classad/parser.h"
#include "engine/classad/value_table.h"

// An ad as it lies in a file: a row of values, and a list of names that it shares with its like.
namespace condor_policy::classad {

struct ParsedValue {
  std::string_view text;
  // Unknown, if there is an error.
  Expr expr;
  std::optional<ParseError> error;
  // What ValueStore::readPlain() makes of it.
  std::optional<Value> plain;
};

// One spelling of a name, shared by the ads of a file.
struct StoredName {
  Name name;
  // Its value where it first appears. Most ads repeat most values, and this copy is in the processor's cache.
  std::string_view first;
  mutable std::atomic<const ParsedValue*> firstParsed = nullptr;
  // The next ad's value is likely to be the same, and this finds it without a lock.
  mutable std::atomic<const ParsedValue*> recent = nullptr;
};

// The names of an ad in the order of the file. Of a repeated name, the last is found.
class Shape {
 public:
  explicit Shape(std::vector<const StoredName*> names);

  const std::vector<const StoredName*>& names() const { return names_; }
  std::size_t repeats() const { return repeats_; }
  std::uint32_t find(Name name) const {
    return index_.find(name, [this](std::size_t at) { return names_[at]->name; });
  }

 private:
  std::vector<const StoredName*> names_;
  NameIndex index_;
  std::size_t repeats_ = 0;
};

// Parses each distinct value of a file once, when it is first wanted. Safe from several threads.
class ValueStore {
 public:
  ValueStore(const SourceFile& file, AdFormat format, CondorVersion version)
      : file_(file), format_(format), version_(version) {}

  const SourceFile& file() const { return file_; }
  AdFormat format() const { return format_; }
  // Whether the range of a node is a range of the file's text.
  bool keepsRanges() const { return format_ == AdFormat::Long || format_ == AdFormat::New; }

  // Reads the commonest literals with no parser. A string points into the file.
  bool readPlain(std::string_view text, Value& value) const;
  const ParsedValue& parsed(const StoredName& name, std::string_view text) const;
  // The error of a value that lies at `text`.
  Diagnostic explain(const StoredName& name, std::string_view text, const ParseError& error) const;
  // Those met so far, in the order of the file.
  std::vector<Diagnostic> errors() const;

 private:
  struct Shard {
    std::mutex mutex;
    std::unordered_map<std::string_view, ParsedValue> values;
    // By the text of the value: the error at the earliest place where it has been read.
    std::unordered_map<std::string_view, Diagnostic> errors;
  };

  Result<Expr, ParseError> decode(std::string_view text) const;

  const SourceFile& file_;
  AdFormat format_;
  CondorVersion version_;
  mutable std::array<Shard, 16> shards_;
};

class StoredAd {
 public:
  StoredAd(const ValueStore& store, const Shape& shape, std::string_view text, ValueRow values,
           const ShortValues& copies)
      : store_(&store), shape_(&shape), text_(text), values_(values), copies_(copies.bytes()) {}

  const ValueStore& store() const { return *store_; }
  const Shape& shape() const { return *shape_; }
  std::string_view text() const { return text_; }

  // These take a position in the shape.
  const StoredName& nameAt(std::size_t at) const { return *shape_->names()[at]; }
  std::string_view textAt(std::size_t at) const {
    return {text_.data() + values_.offsetAt(at), values_.handleAt(at).size()};
  }
  // The same text, quicker to reach but not at its place in the file.
  std::string_view contentAt(std::size_t at) const {
    const Handle handle = values_.handleAt(at);
    if (!handle.isCopy()) return handle.isLikeFirst() ? nameAt(at).first : textAt(at);
    const char* const copy = copies_ + handle.placeOfCopy();
    __builtin_prefetch(copy + ShortValues::kReadAhead);
    return {copy, handle.size()};
  }
  bool isLikeFirstAt(std::size_t at) const { return values_.handleAt(at).isLikeFirst(); }
  const ParsedValue& parsedAt(std::size_t at) const {
    const StoredName& name = nameAt(at);
    std::atomic<const ParsedValue*>& memo = isLikeFirstAt(at) ? name.firstParsed : name.recent;
    const ParsedValue* known = memo.load(std::memory_order_acquire);
    if (known != nullptr && (isLikeFirstAt(at) || known->text == contentAt(at))) return *known;
    const ParsedValue& value = store_->parsed(name, textAt(at));
    // The store must hear of each place where a faulty value is read.
    if (!value.error) memo.store(&value, std::memory_order_release);
    return value;
  }

  // The positions of the values that stand.
  template <typename Visit>
  void forEachPosition(const Visit& visit) const {
    for (std::size_t at = 0; at < shape_->names().size(); ++at) {
      if (shape_->repeats() == 0 || shape_->find(nameAt(at).name) == at) visit(at);
    }
  }

 private:
  const ValueStore* store_;
  const Shape* shape_;
  std::string_view text_;
  ValueRow values_;
  const char* copies_;
};

}  // namespace condor_policy::classad
