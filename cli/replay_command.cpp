#include <utility>

#include "cli/keep_until_exit.h"
#include "cli/pool_options.h"
#include "cli/replay_options.h"
#include "cli/snapshot_options.h"
#include "explain/replay/report.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> runReplay(Invocation& invocation) {
  const Result<ReplayInputs>& inputs = keepUntilExit(readReplayInputs(invocation));
  if (!inputs) return inputs.error();
  const std::optional<CondorVersion> version =
      inputs->files.version() ? inputs->files.version() : inputs->workload.version;
  const Result<pool::Pool> present = loadPool(invocation.without({"--set"}), {.version = version});
  if (!present) return present.error();
  warnOfRefusals(*present);

  std::optional<pool::Pool> proposed;
  if (invocation.has("--proposed") || invocation.has("--set")) {
    Result<pool::Pool> loaded =
        loadPool(invocation.has("--proposed") ? invocation.without({"--config", "--host"}) : invocation,
                 {.paths = invocation.values("--proposed"), .version = version});
    if (!loaded) return loaded.error();
    if (invocation.has("--proposed")) warnOfRefusals(*loaded);
    proposed = *std::move(loaded);
  }
  const Result<replay::Hindsight> hindsight =
      replayHistory(*inputs, *present, proposed ? &*proposed : nullptr);
  if (!hindsight) return hindsight.error();

  if (invocation.wantsJson()) {
    Invocation::printReport(replay::toJson(*hindsight));
  } else if (invocation.format() == "html") {
    Invocation::print(replay::renderPage(*hindsight));
  } else {
    const std::size_t rows = invocation.has("--all") ? SIZE_MAX : replay::kUsualRows;
    Invocation::print(replay::renderText(*hindsight, rows, Invocation::palette()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command replayCommand() {
  const std::vector<Option> options = {
      {"--proposed", "PATH", "the whole configuration to compare with, as --config takes it", true},
      {"--all", "", "list every row, however long the report"},
  };
  std::vector<Option> ofThePool = snapshotOptions();
  std::erase_if(ofThePool, [](const Option& option) {
    return option.name != "--slots" && option.name != "--machine" && option.name != "--userprio";
  });
  return {
      .name = "replay",
      .summary = "Run past jobs again under a changed policy: who waits longer, what work is lost",
      .options = replayOptions() + options + ofThePool + poolOptions() + whatIfOptions(),
      .examples =
          {"condor-policy replay --history week.ads --slots slots.ads --config hosts",
           "condor-policy replay --history week.ads --slots slots.ads --config hosts --set CLAIM_WORKLIFE=0",
           "condor-policy replay --history week.ads --config old --proposed new --format html > week.html"},
      .run = runReplay,
      .formats = {"text", "json", "html"}};
}

}  // namespace condor_policy::cli
