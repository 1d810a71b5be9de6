#include "engine/startd/job_start.h"

#include <string_view>
#include <vector>

namespace condor_policy::startd {

const classad::Ad& changesAtStart() {
  static const classad::Ad kChanges = classad::Ad::fromText(R"(JobStatus = 2
LastJobStatus = 1
CurrentHosts = 1
LastSuspensionTime = 0
EnteredCurrentStatus = time()
ShadowBday = time()
LastMatchTime = time()
JobCurrentStartDate = time()
JobLastStartDate = MY.JobCurrentStartDate
JobStartDate = MY.JobStartDate ?: time()
JobRunCount = (MY.NumShadowStarts ?: 0) + 1
NumShadowStarts = (MY.NumShadowStarts ?: 0) + 1
NumJobMatches = (MY.NumJobMatches ?: 0) + 1
RemoteHost = TARGET.Name
RemoteSlotID = TARGET.SlotID
CpusProvisioned = TARGET.Cpus
MemoryProvisioned = TARGET.Memory
DiskProvisioned = TARGET.Disk
GPUsProvisioned = TARGET.GPUs
)");
  return kChanges;
}

classad::Ad asStarted(const classad::Ad& job, const classad::Ad* slot, const classad::Context& context) {
  classad::AdBuilder started(job);
  static const std::vector<std::string_view> kNames = changesAtStart().names();
  for (const std::string_view name : kNames) {
    const classad::Expr change = changesAtStart().find(name);
    const classad::Value value = change.kind() == classad::Kind::Literal
                                     ? change.literal()
                                     : classad::evaluate(change, job, slot, context);
    if (!value.isUndefined()) {
      started.set(name, value);
    } else if (job.has(name)) {
      started.remove(name);
    }
  }
  return started.build();
}

}  // namespace condor_policy::startd
