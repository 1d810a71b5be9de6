#include "engine/startd/cut_down.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "engine/source/collections.h"
#include "engine/source/parallel.h"
#include "engine/source/text.h"
#include "engine/source/text_numbers.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::Expr;
using classad::Value;

namespace {

constexpr std::size_t kSampledAds = 24;
constexpr std::string_view kInEverySlot =
    "Start WithinResourceLimits Arch OpSys OpSysAndVer OpSysMajorVer Cpus Memory Disk TotalCpus TotalMemory "
    "Machine SlotID FileSystemDomain UidDomain HasFileTransfer KeyboardIdle LoadAvg CondorLoadAvg Activity "
    "CondorVersion";
constexpr std::string_view kInEveryJob =
    "RequestCpus RequestMemory RequestDisk DiskUsage ImageSize TransferInputSizeMB Owner User JobUniverse "
    "QDate FileSystemDomain";

bool holdsString(const Value& value) { return value.type() == classad::Type::String; }

// Fills in one attribute at a time, with one warning for all the ads that get it.
class Completer {
 public:
  Completer(std::vector<Ad>& ads, std::string_view noun) : ads_(ads), noun_(noun) {}

  // `guess` returns an empty Expr for an ad that can do without.
  void fill(std::string_view attribute, std::string_view assumption,
            const std::function<Expr(const Ad&)>& guess) {
    std::size_t count = 0;
    const classad::Name name = attribute;
    const Ad* whole = nullptr;
    for (Ad& ad : ads_) {
      if ((whole != nullptr && ad.plainlyHasNamesOf(*whole)) || ad.has(name)) {
        whole = &ad;
        continue;
      }
      const Expr value = guess(ad);
      if (!value) continue;
      ad = ad.with(name, value);
      ++count;
    }
    if (count > 0) warn(cat(some(count), " no ", attribute, "; ", assumption));
  }

  // The attribute's value in each ad.
  std::vector<Value> valuesOf(classad::Name key) const {
    return mapInParallel(ads_, [key](const Ad& ad) { return valueIn(ad, key); });
  }

  // `values` is valuesOf(key).
  void dropRepeats(std::string_view key, const std::vector<Value>& values) {
    const std::vector<TextNumbers::Added> seen = TextNumbers(values.size()).addAll(textsOf(values));
    std::size_t kept = 0;
    for (std::size_t at = 0; at < ads_.size(); ++at) {
      if (!holdsString(values[at]) || seen[at].isNew) std::swap(ads_[kept++], ads_[at]);
    }
    const std::size_t dropped = ads_.size() - kept;
    ads_.resize(kept);
    if (dropped > 0) warn(cat(some(dropped), " the ", key, " of an earlier one; the earlier one is used"));
  }

  std::vector<Diagnostic> warnings;

 private:
  std::string some(std::size_t count) const {
    return cat(counted(count, noun_), count == 1 ? " has" : " have");
  }
  void warn(std::string message) {
    warnings.push_back({.message = std::move(message), .severity = Severity::Warning});
  }

  std::vector<Ad>& ads_;
  std::string_view noun_;
};

Expr literalIf(bool needed, const Value& value) { return needed ? Expr::literal(value) : Expr(); }

bool isWaiting(const Ad& job) { return integerIn(job, "JobStatus").value_or(1) == 1; }

std::vector<const Ad*> sampleOf(const std::vector<const Ad*>& ads) {
  std::vector<const Ad*> sample;
  const std::size_t count = std::min(kSampledAds, ads.size());
  sample.reserve(count);
  for (std::size_t at = 0; at < count; ++at) sample.push_back(ads[at * ads.size() / count]);
  return sample;
}

// Only a slot that was made from a config has attributes that are Unknown outright.
void noteUnknown(const Ad& slot, const classad::Reads& reads, classad::Side side, NameSet& names) {
  if (slot.text("Name")) return;
  for (const classad::AttributeRead& read : reads.attributes) {
    const Expr expr = read.side == side ? slot.find(read.name) : Expr();
    if (expr && expr.kind() == classad::Kind::Unknown && !matchesAnyWildcard(read.name, {"Start", "Rank"}))
      names.insert(read.name);
  }
}

// Of one kind of ad: what it lacks, and the expressions that are undefined without it.
struct Missed {
  std::vector<std::string_view> usual;
  std::set<std::string> attributes = {};
  std::set<std::string> expressions = {};

  void note(const Ad& ad, const std::string& name, const std::string& expression) {
    const auto* const known =
        firstThat(usual, [&](std::string_view one) { return equalsIgnoreCase(one, name); });
    if (known == nullptr || ad.has(name)) return;
    attributes.emplace(*known);
    expressions.insert(expression);
  }

  void report(std::string_view kind, std::string_view tool, std::vector<Diagnostic>& warnings) const {
    if (attributes.empty()) return;
    warnings.push_back({cat("the ", kind, " ads lack ", listInWords({attributes.begin(), attributes.end()}),
                            ", without which ", listInWords({expressions.begin(), expressions.end()}),
                            " cannot be worked out"),
                        {},
                        {{{}, cat("this changes the answer; run ", tool, " -long without -attributes")}},
                        Severity::Warning});
  }
};

}  // namespace

Result<std::vector<Diagnostic>> completeSlots(std::vector<Ad>& slots) {
  Completer completer(slots, "slot ad");
  completer.fill("Name", "it is made from SlotID and Machine", [](const Ad& slot) {
    const auto machine = stringIn(slot, "Machine");
    const auto id = integerIn(slot, "SlotID");
    if (!machine || !id) return Expr();
    const auto child = integerIn(slot, "DSlotId");
    return Expr::literal(Value::string(cat("slot", *id, child ? cat("_", *child) : "", "@", *machine)));
  });
  const std::vector<Value> names = completer.valuesOf("Name");
  if (const auto nameless = std::ranges::find_if_not(names, holdsString); nameless != names.end()) {
    const Span whole = slots[static_cast<std::size_t>(nameless - names.begin())].span();
    return Diagnostic{"this slot ad has no Name",
                      whole ? whole.file->lineAt(whole.begin) : Span(),
                      {{{}, "add Name to condor_status -attributes, or leave that option out"}}};
  }
  completer.dropRepeats("Name", names);
  completer.fill(
      "State", "one with a RemoteUser is taken to be claimed, and any other idle", [](const Ad& slot) {
        return Expr::literal(
            Value::string(slot.has("RemoteUser") || slot.has("RemoteOwner") ? "Claimed" : "Unclaimed"));
      });
  completer.fill("Requirements", "each is taken to accept any job that its Start does", [](const Ad& slot) {
    return slot.has("Start") ? Expr::attribute("Start") : Expr::literal(Value::boolean(true));
  });
  completer.fill("RemoteUser", "each claim is taken to be some other user's", [](const Ad& slot) {
    if (stringIn(slot, "State") != "Claimed" || slot.has("PartitionableSlot")) return Expr();
    return slot.has("RemoteOwner") ? slot.find("RemoteOwner")
                                   : Expr::literal(Value::string("unknown@unknown"));
  });
  completer.fill(
      "CurrentRank", "it is taken as 0, so rank preemption may be predicted wrongly",
      [](const Ad& slot) { return literalIf(slot.has("RemoteUser") && slot.has("Rank"), Value::real(0)); });
  completer.fill(
      "Rank", "it is taken to equal CurrentRank, so no rank preemption is predicted", [](const Ad& slot) {
        return literalIf(slot.has("RemoteUser"), Value::real(numberIn(slot, "CurrentRank").value_or(0)));
      });
  return std::move(completer.warnings);
}

std::vector<Diagnostic> completeJobs(std::vector<Ad>& jobs) {
  Completer completer(jobs, "job ad");
  completer.dropRepeats("GlobalJobId", completer.valuesOf("GlobalJobId"));
  std::int64_t cluster = 0;
  for (const Ad& job : jobs) cluster = std::max(cluster, integerIn(job, "ClusterId").value_or(0) % INT32_MAX);
  completer.fill("ClusterId", "they are numbered in the order given",
                 [&cluster](const Ad&) { return Expr::literal(Value::integer(++cluster)); });
  std::map<std::int64_t, std::int64_t> nextProc;
  completer.fill("ProcId", "they are numbered in the order given", [&nextProc](const Ad& job) {
    return Expr::literal(Value::integer(nextProc[integerIn(job, "ClusterId").value_or(0)]++));
  });
  completer.fill("JobStatus", "each is taken to be idle",
                 [](const Ad&) { return Expr::literal(Value::integer(1)); });
  completer.fill("Owner", "each is taken to belong to one unnamed user",
                 [](const Ad& job) { return literalIf(!job.has("User"), Value::string("user")); });
  completer.fill("Requirements", "each is taken to accept any slot",
                 [](const Ad& job) { return literalIf(isWaiting(job), Value::boolean(true)); });
  return std::move(completer.warnings);
}

std::vector<Diagnostic> findMissedAttributes(const std::vector<Ad>& slots, const std::vector<Ad>& jobs,
                                             std::int64_t now) {
  const std::vector<const Ad*> allSlots = mapEach(slots, [](const Ad& slot) { return &slot; });
  std::vector<const Ad*> waiting;
  for (const Ad& job : jobs) {
    if (isWaiting(job)) waiting.push_back(&job);
  }
  Missed inSlots{splitAny(kInEverySlot)};
  Missed inJobs{splitAny(kInEveryJob)};
  NameSet unknown;
  const auto tryOut = [&](const Ad& slot, const Ad& job, bool ofSlot, const char* attribute) {
    const Ad& my = ofSlot ? slot : job;
    classad::Reads reads;
    const classad::Context context{.now = now, .reads = &reads};
    if (!my.has(attribute)) return;
    const Value value = classad::evaluateAttribute(attribute, my, ofSlot ? &job : &slot, context);
    if (value.isUnknown())
      noteUnknown(slot, reads, ofSlot ? classad::Side::My : classad::Side::Target, unknown);
    if (!value.isUndefined()) return;
    const std::string expression = cat(ofSlot ? "a slot's " : "a job's ", attribute);
    for (const classad::AttributeRead& read : reads.attributes) {
      const bool isOfSlot = (read.side == classad::Side::My) == ofSlot;
      if (!read.present) (isOfSlot ? inSlots : inJobs).note(isOfSlot ? slot : job, read.name, expression);
    }
  };
  for (const Ad* job : sampleOf(waiting)) {
    for (const Ad* slot : sampleOf(allSlots)) {
      for (const char* attribute : {"Requirements", "Rank"}) {
        for (const bool ofSlot : {false, true}) tryOut(*slot, *job, ofSlot, attribute);
      }
    }
  }
  std::vector<Diagnostic> warnings;
  inSlots.report("slot", "condor_status", warnings);
  inJobs.report("job", "condor_q", warnings);
  if (!unknown.empty()) {
    const std::string& first = *unknown.begin();
    const std::string names = listInWords({unknown.begin(), unknown.end()});
    const std::string remedy = cat("give --slots the output of condor_status -long, or state a value: --set ",
                                   first, "=VALUE --set 'STARTD_ATTRS=$(STARTD_ATTRS) ", first, "'");
    warnings.push_back({cat("the answer depends on the slots' ", names, ", which the config does not give"),
                        {},
                        {{{}, remedy}},
                        Severity::Warning});
  }
  return warnings;
}

}  // namespace condor_policy::startd
