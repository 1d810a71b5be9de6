// request_cpus, request_memory and the like.
#include <array>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/schedd/job_draft.h"
#include "engine/startd/hardware.h"

namespace condor_policy::schedd {
namespace {

constexpr std::string_view kRequestPrefix = "request_";

// `unitBytes` is 0 for what is not a size.
void addStandardRequest(JobDraft& job, std::string_view resource, std::int64_t unitBytes) {
  const std::string attribute = cat("Request", resource);
  SubmitValue value = job.command(cat(kRequestPrefix, resource), attribute);
  if (!value && !job.ad().has(attribute)) value = job.knob("JOB_DEFAULT_" + toUpper(attribute));
  if (!value || equalsIgnoreCase(value.text, "undefined")) return;
  // Sizes after a comma are for later attempts.
  const std::optional<std::int64_t> size =
      unitBytes > 0 ? startd::parseSize(textBefore(value.text, ","), unitBytes) : std::nullopt;
  if (size) {
    job.set(attribute, classad::Value::integer(*size), value.span);
  } else if (unitBytes > 0 && isDigit(value.text.front()) && isLetter(value.text.back()) &&
             !classad::parse(value.text)) {
    job.refuse({cat("'", value.text, "' is not a size; the units are K, M, G and T, with or without a B"),
                value.span});
  } else {
    job.setExpression(attribute, value);
  }
}

// "12.1" is 12010, as CUDA numbers its releases.
std::string cudaRelease(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '.');
  const std::optional<std::int64_t> major = parseInteger(parts.front());
  const std::optional<std::int64_t> minor = parts.size() == 2 ? parseInteger(parts.back()) : 0;
  if (!major || !minor || parts.size() > 2 || *major > 1000 || *major < 0 || *minor >= 100 || *minor < 0)
    return text;
  return cat(*major * 1000 + *minor * 10);
}

struct GpuLimit {
  std::string_view command, attribute, property, comparison;
};

constexpr std::array<GpuLimit, 4> kGpuLimits = {{
    {"gpus_minimum_capability", "GPUsMinCapability", "Capability", ">="},
    {"gpus_maximum_capability", "GPUsMaxCapability", "Capability", "<="},
    {"gpus_minimum_memory", "GPUsMinMemory", "GlobalMemoryMb", ">="},
    {"gpus_minimum_runtime", "GPUsMinRuntime", "MaxSupportedVersion", ">="},
}};

void addGpuConstraints(JobDraft& job) {
  std::vector<classad::Expr> tests;
  std::vector<std::string> alreadyTested;
  Span span;
  const SubmitValue own = job.command("require_gpus", "RequireGPUs");
  if (const classad::Expr test = own ? job.parse(own, "require_gpus") : classad::Expr()) {
    tests.push_back(test);
    alreadyTested = classad::referencedNames(test);
    span = own.span;
  }
  for (const GpuLimit& limit : kGpuLimits) {
    SubmitValue value = job.command(limit.command, limit.attribute);
    if (!value) continue;
    if (limit.property == "MaxSupportedVersion") value.text = cudaRelease(value.text);
    if (const auto size = startd::parseSize(value.text, startd::kMiB);
        size && limit.property == "GlobalMemoryMb")
      value.text = cat(*size);
    job.setExpression(limit.attribute, value);
    if (matchesAnyWildcard(limit.property, alreadyTested)) continue;
    tests.push_back(classad::parseBuiltIn(cat(limit.property, limit.comparison, limit.attribute)));
    if (!span) span = value.span;
  }
  job.set("RequireGPUs", classad::chain(classad::Op::And, tests), span);
}

void warnOfIdleGpuConstraints(JobDraft& job) {
  for (const char* name : {"require_gpus", "gpus_minimum_capability", "gpus_maximum_capability",
                           "gpus_minimum_memory", "gpus_minimum_runtime"}) {
    if (const SubmitValue value = job.command(name))
      job.warn({cat(name, " has no effect without request_gpus"), value.span});
  }
}

}  // namespace

void addRequests(JobDraft& job) {
  addStandardRequest(job, "Cpus", 0);
  addStandardRequest(job, "Memory", startd::kMiB);
  addStandardRequest(job, "Disk", startd::kKiB);
  addStandardRequest(job, "GPUs", 0);
  if (job.ad().has("RequestGPUs")) {
    addGpuConstraints(job);
  } else if (!job.command("request_gpus", "RequestGPUs")) {
    // A file that turns its request off with `undefined` means the rest to be idle.
    warnOfIdleGpuConstraints(job);
  }

  for (const auto& [command, value] : job.commands()) {
    if (!startsWithIgnoreCase(command, kRequestPrefix) || value.text.empty()) continue;
    const std::string resource = command.substr(kRequestPrefix.size());
    if (matchesAnyWildcard(resource, {"cpu", "gpu"})) {
      job.warn({cat(command, " has no effect; did you mean ", command, "s?"), value.span});
    } else if (matchesAnyWildcard(resource, {"gpu_memory", "gpus_memory"})) {
      job.warn({cat(command, " has no effect; did you mean gpus_minimum_memory?"), value.span});
    } else if (resource.size() > 1 &&
               !matchesAnyWildcard(resource, {"cpus", "memory", "disk", "gpus", "_*"})) {
      job.setExpression("Request" + resource, value);
    }
  }
}

}  // namespace condor_policy::schedd
