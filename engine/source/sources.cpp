#include "engine/source/sources.h"

#include <utility>

#include "engine/source/secrets.h"

namespace condor_policy {

Result<const SourceFile*> Sources::open(const std::string& path) {
  const std::string name = path == "-" ? "<standard input>" : normalPath(path);
  const std::lock_guard lock(mutex_);
  if (const auto known = opened_.find(name); known != opened_.end()) return known->second;
  Result<Contents> contents = fileSystem_.read(path);
  if (!contents) return contents.error();
  noteSecretsOf(name, *contents);
  return opened_[name] = &files_.emplace_back(name, *std::move(contents), Origin::File);
}

void Sources::alias(const std::string& path, const SourceFile* file) {
  const std::lock_guard lock(mutex_);
  opened_.try_emplace(normalPath(path), file);
}

const SourceFile* Sources::add(std::string name, std::string text, Origin origin) {
  const std::lock_guard lock(mutex_);
  if (const auto known = added_.find({name, text}); known != added_.end()) return known->second;
  Contents contents = Contents::of(std::move(text));
  if (origin != Origin::BuiltIn) noteSecretsOf(name, contents);
  const SourceFile& file = files_.emplace_back(std::move(name), std::move(contents), origin);
  return added_[{file.name(), file.text()}] = &file;
}

}  // namespace condor_policy
