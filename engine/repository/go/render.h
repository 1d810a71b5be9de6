// Go templates, with the functions that Helm adds.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"
#include "engine/repository/go/syntax.h"

namespace condor_policy::repository::go {

// `variables` are both `.` and `.Values`. Any other name is Unknown.
void render(const TracedText& source, const Data& variables, Output& out);

// What the templates of one chart share.
struct TemplateSet {
  // Adds the template and those that it defines. Returns why it does not parse.
  std::optional<Diagnostic> add(const std::string& name, const TracedText& source);

  std::map<std::string, std::shared_ptr<const GoNodes>, std::less<>> templates = {};
  // The text of one of the chart's files. `.Files` is a Map from each name to the argument for this.
  std::function<TracedText(const std::string&)> readFile = {};
  // What `include` and `tpl` make of their output.
  std::function<TracedText(const Output&)> asText = &Output::asText;
  // The hole for `.Release.Name`. Most charts ask whether it contains their own name, only to keep the names
  // of objects short. It is taken not to, so that those names still tell the objects apart.
  Data releaseName = Data::text(config::kHoleText);
  // A member that a map lacks is Unknown, not nil.
  bool hasOpenMaps = false;
};

void render(const TemplateSet& set, const std::string& name, const Data& dot, Output& out);

}  // namespace condor_policy::repository::go
