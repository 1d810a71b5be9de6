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
#include "engine/classad/name_grid.h"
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
  // Only while the file is scanned.
  mutable NameGrid::KnownRow row;
};

// The names of an ad in the order of the file. Of a repeated name, the last is found.
class Shape {
 public:
  // The grid must have room for the names.
  Shape(std::vector<const StoredName*> names, NameGrid& grid);

  const std::vector<const StoredName*>& names() const { return names_; }
  std::size_t repeats() const { return repeats_; }
  std::uint32_t find(Name name) const { return grid_->find(name, column_); }

 private:
  const NameGrid* grid_;
  std::size_t column_;
  std::vector<const StoredName*> names_;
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

  // Reads the commonest literals with no parser. A string points into the text.
  bool readPlain(std::string_view text, Value& value) const;
  // The text must last as long as the store.
  const ParsedValue& parsed(std::string_view text) const;
  // For each place in the file where a faulty value is read.
  void noteError(const StoredName& name, std::string_view text, const ParseError& error) const;
  // Those met so far, in the order of the file.
  std::vector<Diagnostic> errors() const;

 private:
  struct Shard {
    std::mutex mutex;
    std::unordered_map<std::string_view, ParsedValue> values;
  };

  const SourceFile& file_;
  AdFormat format_;
  CondorVersion version_;
  mutable std::array<Shard, 16> shards_;
  mutable std::mutex errorsMutex_;
  // By the text of the value: the error at the earliest place where it has been read.
  mutable std::unordered_map<std::string_view, Diagnostic> errors_;
};

class StoredAd {
 public:
  StoredAd(const ValueStore& store, const Shape& shape, std::string_view text, ValueRow values,
           const ValueCopies& copies)
      : store_(&store), shape_(&shape), text_(text), values_(values), copies_(&copies) {}

  const ValueStore& store() const { return *store_; }
  const Shape& shape() const { return *shape_; }
  std::string_view text() const { return text_; }

  // These take a position in the shape.
  const StoredName& nameAt(std::size_t at) const { return *shape_->names()[at]; }
  std::string_view textAt(std::size_t at) const {
    return {text_.data() + values_.offsetAt(at), values_.handleAt(at).size()};
  }
  // The same text, quicker to reach but not at its place in the file.
  std::string_view contentAt(std::size_t at) const { return contentOf(values_.handleAt(at), at); }
  // Reads a value that differs from ad to ad, and so is not worth remembering, if it is a plain one.
  bool readPlainAt(std::size_t at, Value& value) const {
    const Handle handle = values_.handleAt(at);
    return handle.source() != Handle::Source::First && store_->readPlain(contentOf(handle, at), value);
  }
  const ParsedValue& parsedAt(std::size_t at) const {
    const Handle handle = values_.handleAt(at);
    const bool isFirst = handle.source() == Handle::Source::First;
    const bool isLong = handle.source() == Handle::Source::LongCopy;
    std::atomic<const ParsedValue*>& memo = isFirst  ? nameAt(at).firstParsed
                                            : isLong ? copies_->memoOfLongCopy(handle)
                                                     : nameAt(at).recent;
    const ParsedValue* known = memo.load(std::memory_order_acquire);
    if (known != nullptr && (isFirst || isLong || sameBytes(known->text, contentOf(handle, at))))
      return *known;
    return parseAt(at, memo);
  }

  // The positions of the values that stand.
  template <typename Visit>
  void forEachPosition(const Visit& visit) const {
    for (std::size_t at = 0; at < shape_->names().size(); ++at) {
      if (shape_->repeats() == 0 || shape_->find(nameAt(at).name) == at) visit(at);
    }
  }

 private:
  std::string_view contentOf(Handle handle, std::size_t at) const {
    switch (handle.source()) {
      case Handle::Source::ShortCopy: return copies_->shortCopy(handle);
      case Handle::Source::LongCopy: return copies_->longCopy(handle);
      case Handle::Source::First: return nameAt(at).first;
      case Handle::Source::File: break;
    }
    return textAt(at);
  }
  const ParsedValue& parseAt(std::size_t at, std::atomic<const ParsedValue*>& memo) const;

  const ValueStore* store_;
  const Shape* shape_;
  std::string_view text_;
  ValueRow values_;
  const ValueCopies* copies_;
};

}  // namespace condor_policy::classad
