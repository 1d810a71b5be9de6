#include "engine/classad/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

namespace condor_policy::classad {
namespace {

constexpr std::size_t kCachedPatterns = 16;
constexpr std::uint32_t kMatchHeapKibibytes = 64 * 1024;

std::uint32_t patternFlags(std::string_view options) {
  std::uint32_t flags = 0;
  for (const char letter : options) {
    if (letter == 'i') flags |= PCRE2_CASELESS;
    if (letter == 'm') flags |= PCRE2_MULTILINE;
    if (letter == 's') flags |= PCRE2_DOTALL;
    if (letter == 'x') flags |= PCRE2_EXTENDED;
  }
  return flags;
}

// PCRE2's own limit starts afresh at each place in the subject, so the whole is counted here.
struct WorkMeter {
  std::size_t most;
  std::size_t position;
  std::size_t work = 0;
};

int countWork(pcre2_callout_block* block, void* data) {
  WorkMeter& meter = *static_cast<WorkMeter*>(data);
  meter.work += 1 + std::max(block->current_position, meter.position) - meter.position;
  meter.position = block->current_position;
  return meter.work > meter.most ? PCRE2_ERROR_MATCHLIMIT : 0;
}

}  // namespace

Pattern::Pattern(std::string_view text, std::string_view options) : text_(text), options_(options) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  const auto compile = [&](std::uint32_t flags) {
    return pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text_.c_str()), text_.size(), flags, &error, &offset,
                         nullptr);
  };
  pcre2_code* code = compile(patternFlags(options) | PCRE2_AUTO_CALLOUT);
  // The callouts take room, and HTCondor has none.
  if (code == nullptr) code = compile(patternFlags(options));
  code_.reset(code, pcre2_code_free);
  if (code != nullptr) return;
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  problem_ = reinterpret_cast<const char*>(message.data());
}

PatternMatch Pattern::match(std::string_view subject, std::size_t from, bool nonEmptyHere,
                            std::size_t mostWork) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
      pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  WorkMeter meter = {mostWork, from};
  pcre2_set_callout(context.get(), countWork, &meter);
  pcre2_set_heap_limit(context.get(), kMatchHeapKibibytes);
  const int status = pcre2_match(
      code_.get(), reinterpret_cast<PCRE2_SPTR>(subject.empty() ? "" : subject.data()), subject.size(), from,
      nonEmptyHere ? PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED : 0, data.get(), context.get());

  PatternMatch result = {.work = meter.work};
  if (status == PCRE2_ERROR_MATCHLIMIT || status == PCRE2_ERROR_HEAPLIMIT) {
    result.outcome = PatternOutcome::TooMuchWork;
  } else if (status != PCRE2_ERROR_NOMATCH) {
    result.outcome = status < 0 ? PatternOutcome::Failed : PatternOutcome::Found;
  }
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(data.get());
  for (int group = 0; group < status; ++group, ends += 2) {
    result.groups.push_back(ends[0] == PCRE2_UNSET ? Range() : Range{std::min(ends[0], ends[1]), ends[1]});
  }
  return result;
}

std::shared_ptr<const Pattern> PatternCache::compiled(std::string_view text, std::string_view options) const {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const Pattern>& pattern : patterns_) {
    if (pattern->isFor(text, options)) return pattern;
  }
  if (patterns_.size() == kCachedPatterns) patterns_.erase(patterns_.begin());
  return patterns_.emplace_back(std::make_shared<const Pattern>(text, options));
}

}  // namespace condor_policy::classad
