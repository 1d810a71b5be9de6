#include "engine/repository/common/deployment.h"

#include <utility>

#include "engine/pool/layout.h"
#include "engine/repository/common/file_survey.h"
#include "engine/source/file_system.h"

namespace condor_policy::repository {

Installation Installation::of(std::string destination, std::string source, const Output& rendered,
                              const Span& span) {
  return {.destination = std::move(destination),
          .source = std::move(source),
          .text = rendered.asConfig(),
          .span = span,
          .failure = rendered.failure()};
}

bool mayBeConfigPath(std::string_view destination) {
  const std::string folder = parentPath(destination);
  // A file for HTCondor in /etc/rsyslog.d or /etc/profile.d is that other program's.
  const bool isOthers = pool::isFragmentFolder(folder) && !containsIgnoreCase(folder, "condor");
  return destination.empty() || (containsIgnoreCase(destination, "condor") && !isOthers) ||
         fileName(folder) == "config.d" || hasText(folder, config::kHoleText) ||
         destination.starts_with(config::kHoleText);
}

bool looksLikeConfig(std::string_view text) { return surveyFile("", text).kind == FileKind::Config; }

}  // namespace condor_policy::repository
