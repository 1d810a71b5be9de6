#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace condor_policy {

// Bytes, and whatever keeps them alive: a string or a mapping.
struct Contents {
  std::string_view text;
  std::shared_ptr<const void> owner;
  bool isMapped = false;

  static Contents of(std::string text);
};

// Both count from 1. A column counts bytes, as compilers do.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;

  friend bool operator==(const Position&, const Position&) = default;
};

enum class Origin {
  File,         // written by the user
  BuiltIn,      // HTCondor's defaults and templates
  CommandLine,  // an argument, such as --set
};

struct Span;

// A text that spans point into. Sources owns every one.
class SourceFile {
 public:
  SourceFile(std::string name, Contents contents, Origin origin);

  const std::string& name() const { return name_; }
  std::string_view text() const { return contents_.text; }
  Origin origin() const { return origin_; }

  // Gives back the memory under a view into a mapped file. The text stays readable, from any thread.
  void dropPages(std::string_view part) const;

  // The first call indexes the file's lines.
  Position position(std::size_t offset) const;
  // The line that holds the offset, without its line end.
  Span lineAt(std::size_t offset) const;
  // The span of a view into text().
  Span spanOf(std::string_view part) const;

 private:
  std::string name_;
  Contents contents_;
  Origin origin_;
  mutable std::once_flag indexed_;
  mutable std::vector<std::size_t> lineStarts_;
};

// The bytes [begin, end) of a file. The default span is nowhere, and false.
struct Span {
  const SourceFile* file = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  explicit operator bool() const { return file != nullptr; }
  std::string_view text() const {
    return file ? file->text().substr(begin, end - begin) : std::string_view();
  }
  Position position() const { return file ? file->position(begin) : Position(); }
  bool contains(const Span& other) const {
    return file == other.file && begin <= other.begin && other.end <= end;
  }
  bool isBuiltIn() const { return file != nullptr && file->origin() == Origin::BuiltIn; }
  // "file:line", or only the name of a text that is not a file.
  std::string place() const;

  friend bool operator==(const Span&, const Span&) = default;
};

}  // namespace condor_policy
