#include "engine/history/match_index.h"

#include <algorithm>

namespace condor_policy::history {

void MatchIndex::add(std::size_t place, const LogTime& time, std::int64_t cluster) {
  byCluster_.emplace_back(cluster, place);
  bySecond_.emplace_back(time.second, place);
}

void MatchIndex::sort() {
  std::sort(byCluster_.begin(), byCluster_.end());
  std::sort(bySecond_.begin(), bySecond_.end());
}

void MatchIndex::findBetween(const KeyedPlaces& all, std::int64_t first, std::int64_t last,
                             std::vector<std::size_t>& places) {
  for (auto entry = std::lower_bound(all.begin(), all.end(), std::pair(first, std::size_t{0}));
       entry != all.end() && entry->first <= last; ++entry)
    places.push_back(entry->second);
}

void MatchIndex::findOfCluster(std::int64_t cluster, std::vector<std::size_t>& places) const {
  findBetween(byCluster_, cluster, cluster, places);
}

void MatchIndex::findAround(const LogTime& time, std::int64_t before, std::int64_t after,
                            std::vector<std::size_t>& places) const {
  constexpr std::int64_t kDay = 86'400;
  // The span may reach over midnight at either end.
  for (const std::int64_t shift : {-kDay, std::int64_t{0}, kDay})
    findBetween(bySecond_, time.second + shift - before, time.second + shift + after, places);
}

}  // namespace condor_policy::history
