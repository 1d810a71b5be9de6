#include "lint/suppression.h"
#include "lint/former_findings.h"

#include <optional>
#include <set>
#include <utility>

#include "lint/rule.h"
#include "lint/statement_index.h"

namespace condor_policy::lint {
namespace {

constexpr std::string_view kMarker = "condor-policy";
constexpr std::string_view kForStatement = "ignore";
constexpr std::string_view kForFile = "ignore-file";

// The text before the reason, which may start with a dash that an editor has made of "--".
std::string_view withoutReason(std::string_view text) {
  for (const std::string_view dash : {"--", " - ", "\u2013", "\u2014", "#"}) text = textBefore(text, dash);
  return text;
}

std::optional<Suppression> readComment(const Span& comment) {
  std::string_view text = comment.text();
  text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
  if (!startsWithIgnoreCase(text, kMarker)) return std::nullopt;
  text = trimLeft(text.substr(kMarker.size()));
  // Without its colon it may be prose that starts with our name.
  if (!text.starts_with(':') && !startsWithIgnoreCase(text, cat(kForStatement, " "))) return std::nullopt;

  Suppression suppression{.comment = comment, .verb = comment};
  const std::vector<std::string_view> words = splitAny(withoutReason(text), ":, \t\r\\");
  if (!words.empty()) suppression.verb = comment.file->spanOf(words.front());
  for (std::size_t i = 1; i < words.size(); ++i)
    suppression.names.push_back({comment.file->spanOf(words[i])});
  return suppression;
}

Span scopeOf(const Suppression& suppression, const StatementIndex& index) {
  const Span& comment = suppression.comment;
  if (!suppression.hasKnownVerb()) return {};
  if (suppression.isForFile()) return {comment.file, 0, comment.file->text().size()};
  const config::Statement* statement = index.holding(comment);
  if (statement == nullptr) statement = index.following(comment);
  return statement != nullptr ? statement->span : Span();
}

}  // namespace

bool Suppression::isForFile() const { return equalsIgnoreCase(verb.text(), kForFile); }

bool Suppression::hasKnownVerb() const { return isForFile() || equalsIgnoreCase(verb.text(), kForStatement); }

bool Suppression::use(const Rule& rule, const Span& place) {
  if (!scope || !scope.contains({place.file, place.begin, place.begin})) return false;
  bool covers = false;
  for (NamedRule& name : names) {
    if (rule.answersTo(name.span.text()) || namesFormerRule(rule, name.span.text()))
      covers = name.isUsed = true;
  }
  return covers;
}

std::vector<Suppression> findSuppressions(const pool::Pool& pool) {
  std::vector<Suppression> found;
  std::set<std::pair<const SourceFile*, std::size_t>> seen;
  for (const pool::Host* host : pool.hosts()) {
    std::optional<StatementIndex> index;
    for (const config::Comment& comment : host->config().comments()) {
      std::optional<Suppression> suppression = readComment(comment.span);
      if (!suppression || !seen.emplace(comment.span.file, comment.span.begin).second) continue;
      if (!index) index.emplace(*host);
      suppression->host = host;
      suppression->scope = scopeOf(*suppression, *index);
      found.push_back(*std::move(suppression));
    }
  }
  for (const SourceFile* file : submitFilesOf(pool)) {
    // The comments since the last line of any other kind.
    std::size_t waiting = found.size();
    for (const std::string_view line : splitAny(withoutByteOrderMark(file->text()), "\r\n")) {
      if (trim(line).empty()) continue;
      if (!trim(line).starts_with('#')) {
        for (; waiting < found.size(); ++waiting) {
          if (!found[waiting].scope && found[waiting].hasKnownVerb())
            found[waiting].scope = file->spanOf(line);
        }
      } else if (std::optional<Suppression> suppression = readComment(file->spanOf(trim(line)))) {
        suppression->host = &pool.daemonOrDefaults(pool::DaemonKind::Schedd).host();
        if (suppression->isForFile()) suppression->scope = file->spanOf(file->text());
        found.push_back(*std::move(suppression));
      }
    }
  }
  return found;
}

}  // namespace condor_policy::lint
