#include "explain/diff/parts.h"

#include <algorithm>
#include <set>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::diff {
namespace {

// Without the parentheses that belong to the clauses around it.
std::string bareClause(std::string_view clause) {
  clause = trim(clause);
  auto open = std::count(clause.begin(), clause.end(), '(') - std::count(clause.begin(), clause.end(), ')');
  for (; open > 0 && clause.starts_with('('); --open) clause = trim(clause.substr(1));
  for (; open < 0 && clause.ends_with(')'); ++open) clause = trim(clause.substr(0, clause.size() - 1));
  return join(splitAny(clause, " \t\r"), " ");
}

std::vector<std::string> clausesOf(std::string_view text) {
  std::vector<std::string> clauses;
  std::size_t start = 0;
  bool isInString = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' && (at == 0 || text[at - 1] != '\\')) isInString = !isInString;
    for (const std::string_view joint : {"&&", "||", " + ", ";", "\n"}) {
      if (isInString || at < start || !text.substr(at).starts_with(joint)) continue;
      clauses.push_back(bareClause(text.substr(start, at - start)));
      start = at + joint.size();
    }
  }
  clauses.push_back(bareClause(text.substr(start)));
  std::erase(clauses, "");
  return clauses;
}

std::vector<std::string> partsOnlyIn(const std::vector<std::string>& own,
                                     const std::vector<std::string>& other) {
  std::multiset<std::string_view> left(other.begin(), other.end());
  std::vector<std::string> only;
  for (const std::string& part : own) {
    if (left.extract(part).empty()) only.push_back(part);
  }
  return only;
}

}  // namespace

ChangedParts changedParts(std::string_view before, std::string_view after) {
  constexpr std::size_t kLongestPlain = 60;
  if (std::max(before.size(), after.size()) <= kLongestPlain) return {};
  std::vector<std::string> were = clausesOf(before);
  std::vector<std::string> are = clausesOf(after);
  if (were.size() == 1 && are.size() == 1) {
    // In a call or a comparison, only commas part things.
    const std::string_view separators =
        cat(before, after).find_first_of("(<>") == std::string::npos ? ", \t" : ",";
    were = mapEach(splitAny(before, separators), bareClause);
    are = mapEach(splitAny(after, separators), bareClause);
  }
  ChangedParts parts{partsOnlyIn(were, are), partsOnlyIn(are, were)};
  const std::size_t kept = were.size() - parts.removed.size();
  return kept == 0 ? ChangedParts() : parts;
}

}  // namespace condor_policy::diff
