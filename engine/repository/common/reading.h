// What every reader of a deployment tool asks of paths, files and YAML, with the helpers for texts and lists.
#pragma once

#include <string>
#include <string_view>

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"
#include "engine/repository/common/values.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {

// "a/b" for "a" and "b", and "b" for "." and "b".
inline std::string pathIn(std::string_view folder, std::string_view name) {
  return normalPath(joinPath(folder, name));
}
// The reverse.
inline std::string pathBelow(std::string_view folder, const std::string& path) {
  return path.substr(folder == "." ? 0 : folder.size() + 1);
}

inline bool isYamlName(std::string_view path) { return path.ends_with(".yml") || path.ends_with(".yaml"); }
inline bool isJinjaName(std::string_view path) {
  return path.ends_with(".j2") || path.ends_with(".jinja") || path.ends_with(".jinja2");
}

// In its name or in its text.
inline bool mentionsCondor(const Tree& tree, const std::string& path) {
  return containsIgnoreCase(fileName(path), "condor") || tree.mentions(path);
}
// Empty if it cannot be opened.
inline TracedText textAt(const Tree& tree, const std::string& path) {
  const SourceFile* const file = tree.open(path);
  return file != nullptr ? textOf(*file) : TracedText();
}

// The member with the first of these keys that the map has.
inline Data firstMember(const Data& map, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Data* const member = map.find(key)) return *member;
  }
  return map[*keys.begin()];
}
// These give copies, so that a loop may run over them.
inline Data::Items listAt(const Data& owner, std::string_view key) { return owner[key].items(); }
inline Data::Members membersAt(const Data& owner, std::string_view key) { return owner[key].members(); }
// A text stands for a list of one.
inline Data::Items listOrText(const Data& value) {
  return value.is(DataKind::Text) ? Data::Items{value} : value.items();
}

// Its text stands among the tasks or commands that install it.
inline bool isBlock(const Installation& file) { return file.span && file.span.file->name() == file.source; }
// For a file that installs we know not what.
inline Installation unreadable(const std::string& source, const Diagnostic& why) {
  return {
      .destination = {}, .source = source, .text = config::RenderedText(), .span = why.span, .failure = why};
}
// Whether something is taken that lies within a further condition.
inline config::Taken takenWithin(config::Taken outer, config::Taken own) {
  return outer == config::Taken::No || own == config::Taken::Yes ? outer : own;
}

}  // namespace condor_policy::repository
