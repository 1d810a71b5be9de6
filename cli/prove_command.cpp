#include <filesystem>

#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/prove/prove.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/proof/report.h"

namespace condor_policy::cli {
namespace {

using prove::Verdict;

std::vector<std::string> propertyOptionWords(const Invocation& invocation) {
  std::vector<std::string> words;
  for (const char* option : {"--job", "--by", "--within", "--on"}) {
    if (const auto value = invocation.value(option)) words.insert(words.end(), {option, *value});
  }
  return words;
}

// A proof, and the folder for its counterexample.
using Saving = std::pair<const prove::Proof*, std::filesystem::path>;

// The paths written.
Result<std::vector<std::string>> saveCounterexamples(const std::vector<Saving>& savings) {
  std::vector<FileWrite> files;
  std::vector<std::string> paths;
  std::vector<std::string> outdated;
  for (const auto& [proof, folder] : savings) {
    if (!proof->counterexample || folder.empty()) continue;
    for (FileWrite& file : explanation::filesOf(*proof->counterexample, folder.string())) {
      paths.push_back(file.path);
      files.push_back(std::move(file));
    }
    // An earlier example's priorities must not pass for this one's.
    const std::string priorities = (folder / "userprio.ads").string();
    if (!hasItem(paths, priorities)) outdated.push_back(priorities);
  }
  if (auto failure = writeOwnFiles(std::move(files), outdated)) return *failure;
  return paths;
}

ExitStatus finishProving(const Invocation& invocation, Verdict verdict, Json report, const std::string& text,
                         const std::vector<std::string>& saved) {
  if (invocation.wantsJson()) {
    Invocation::printReport(report.set("saved", Json::array(saved)));
  } else {
    Invocation::print(text);
    if (!saved.empty()) Invocation::print('\n' + wrap(cat("Saved as ", listInWords(saved), '.')));
  }
  return verdict == Verdict::Holds ? ExitStatus::Done : ExitStatus::Findings;
}

Result<ExitStatus> proveProperty(const Invocation& invocation, const pool::Pool& pool) {
  std::vector<std::string> words = propertyOptionWords(invocation);
  words.insert(words.begin(), invocation.operands().front());
  const Result<prove::Property> property = prove::parseProperty(words, invocation.sources(), pool.version());
  if (!property) return property.error();
  const Result<prove::Proof> proof = prove::prove(pool, *property);
  if (!proof) return proof.error();
  const auto saved = saveCounterexamples({Saving(&*proof, invocation.value("--save").value_or(""))});
  if (!saved) return saved.error();
  return finishProving(
      invocation, proof->verdict, explanation::toJson(pool, *proof),
      explanation::renderProof(pool, *proof, invocation.has("--verbose"), Invocation::palette()), *saved);
}

Result<ExitStatus> provePromises(const Invocation& invocation, const pool::Pool& pool) {
  if (const auto words = propertyOptionWords(invocation); !words.empty()) {
    return Diagnostic{cat(words.front(), " needs a property, such as never-evicted")};
  }
  if (pool.layout().promises.empty()) {
    return errorWithHint("there is nothing to prove",
                         "name a property, such as never-evicted, or list promises in .condor-policy.yaml");
  }
  const std::vector<prove::CheckedPromise> checked = prove::checkPromises(pool, pool.layout().promises);
  for (const prove::CheckedPromise& each : checked) {
    if (!each.proof) return each.proof.error();
  }

  Verdict worst = Verdict::Holds;
  Json promises = Json::array();
  Json counterexample;
  std::vector<Saving> savings;
  for (const auto& [promise, proof] : checked) {
    Json entry = explanation::toJson(pool, *proof);
    if (worst != Verdict::Fails && proof->verdict != Verdict::Holds) {
      worst = proof->verdict;
      counterexample = entry["counterexample"];
    }
    promises.push(entry.set("name", promise.name));
    if (!invocation.has("--save")) continue;
    const std::string name =
        percentEncode(promise.name, [](char c) { return !isWordCharacter(c) && c != '-'; });
    savings.emplace_back(&*proof, std::filesystem::path(*invocation.value("--save")) / name);
  }
  const auto saved = saveCounterexamples(savings);
  if (!saved) return saved.error();
  return finishProving(
      invocation, worst,
      Json::object({{"verdict", prove::verdictName(worst)},
                    {"counterexample", counterexample},
                    {"promises", promises}}),
      explanation::renderPromises(pool, checked, invocation.has("--verbose"), Invocation::palette()), *saved);
}

Result<ExitStatus> runProve(Invocation& invocation) {
  const Result<pool::Pool> pool = loadPool(invocation, {.required = true});
  if (!pool) return pool.error();
  const Progress progress("looking for a proof or a counterexample");
  return invocation.operands().empty() ? provePromises(invocation, *pool) : proveProperty(invocation, *pool);
}

}  // namespace

Command proveCommand() {
  const std::vector<Option> own = {
      {"--job", "EXPR", "the jobs that it is about, as a condition on their ads"},
      {"--by", "EXPR", "for never-evicted: count only evictions that make way for such a job"},
      {"--within", "DURATION",
       "for never-evicted: count only this long from a job's start, as 30m, 12h or 4d"},
      {"--on", "HOST", "only this host's slots"},
      {"--save", "DIR", "write the counterexample's ads there"},
      {"--verbose", "", "give the negotiator's steps in a counterexample, and every assumption of a proof"}};
  return {.name = "prove",
          .summary = "Prove a promise about the pool, or show a counterexample",
          .operands = {"PROPERTY",
                       "never-evicted, idle-first, never-starts or can-start (default: the promises in "
                       ".condor-policy.yaml)",
                       0, 1},
          .options = own + poolOptions() + whatIfOptions(),
          .examples = {"condor-policy prove never-evicted --job 'Lab == \"optics\"' --within 4d",
                       "condor-policy prove never-starts --job 'RequestGPUs is undefined' --on gpu-node",
                       "condor-policy prove idle-first --save example"},
          .run = runProve};
}

}  // namespace condor_policy::cli
