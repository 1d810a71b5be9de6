// Each list is from the code that writes the attributes.
#include "engine/facts/attribute_lives.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

// A whole name outranks a pattern, and an earlier pattern a later one.
template <typename Life>
class LifeTable {
 public:
  LifeTable(std::initializer_list<std::pair<Life, std::string_view>> rows) {
    for (const auto& [life, names] : rows) {
      for (const std::string_view name : splitAny(names)) {
        if (name.find('*') == std::string_view::npos) {
          whole_.emplace(name, life);
        } else {
          patterns_.emplace_back(name, life);
        }
      }
    }
  }

  std::optional<Life> find(std::string_view name) const {
    if (const auto found = whole_.find(name); found != whole_.end()) return found->second;
    for (const auto& [pattern, life] : patterns_) {
      const bool mayMatch = pattern.front() == '*' || toLower(pattern.front()) == toLower(name.front());
      if (mayMatch && matchesWildcard(name, pattern)) return life;
    }
    return std::nullopt;
  }

 private:
  std::unordered_map<std::string_view, Life, HashIgnoreCase, EqualIgnoreCase> whole_;
  std::vector<std::pair<std::string_view, Life>> patterns_;
};

// For the names that the table of attributes has for slots.
const LifeTable<SlotLife>& standardSlotLives() {
  using enum SlotLife;
  static const LifeTable<SlotLife> kTable = {
      {Probed, "HasDocker* HasVM HasJava HasSingularity HasContainer"},
      {Steady, R"(
          Arch OpSys* Microarch Name Machine MyAddress AddressV1 StartdIpAddr *Domain CondorVersion CondorPlatform
          Utsname* Cloud* MyType TargetType SlotID SlotType* Detected* Cpus Memory Disk GPUs TotalCpus TotalMemory
          TotalDisk TotalGPUs TotalSlotCpus TotalSlotMemory TotalSlotDisk TotalSlotGPUs GPUs_* CUDA* OCL*
          MachineResources Has* CpuFamily CpuModel CpuModelNumber CpuCacheSize Singularity* DockerNetworks
          Hardware* IsLocalStartd Windows* DotNetVersions StarterAbilityList NamedChroot ExecuteVolume
          COLLECTOR_HOST_STRING DedicatedScheduler ParallelSchedulingGroup BackfillSlot DiskQuantum Offline)"},
      {Measured, R"(
          KeyboardIdle ConsoleIdle *LoadAvg ClockMin ClockDay MyCurrentTime Mips KFlops LastBenchmark
          TotalVirtualMemory TimeToLive MonitorSelf* *DaemonCoreDutyCycle CanHibernate Hibernation*
          DockerCachedImageSizeMb ExpectedMachine*Draining* LastFetchWork* NextFetchWorkDelay)"},
      {OfState, R"(
          State Activity EnteredCurrentState EnteredCurrentActivity CurrentRank RetirementTimeRemaining
          AcceptedWhileDraining)"},
      {OfClaim, "RemoteUser RemoteOwner RemoteScheddName ClientMachine NumPids PublicClaimId ClaimEndTime"},
      {OfClaimant, R"(
          AccountingGroup RemoteGroup RemoteNegotiatingGroup RemoteAutoregroup RemoteProject ConcurrencyLimits
          CgroupEnforced)"},
      {OfRun, R"(
          JobId GlobalJobId JobStart JobPid StarterPid LastPeriodicCheckpoint ImageSize CpusUsage TotalJobRunTime
          TotalJobSuspendTime TotalClaimRunTime TotalClaimSuspendTime)"},
      {OfPendingClaim, "Preempting*"},
      {OfDrain, "Draining DrainReason DrainingRequestId DrainingDeadline"},
      {OfParent, "PartitionableSlot NumDynamicSlots NumDynamicSlotsTime NumClaims Child*"},
      {OfChild, "DynamicSlot DSlotId ParentSlotId"},
      {OfHistory, "TotalTime*"},
      {OfCollector, R"(
          LastHeardFrom Updates* UpdateSequenceNumber AuthenticatedIdentity AuthenticationMethod DaemonStartTime
          DaemonLastReconfigTime MachineLastMatchTime CurMatches RemoteUserPrio RemoteUserFloor
          RemoteUserResourcesInUse RemoteGroupQuota RemoteGroupResourcesInUse)"}};
  return kTable;
}

// Slots have these too, although that table does not say so.
const LifeTable<SlotLife>& otherSlotLives() {
  using enum SlotLife;
  static const LifeTable<SlotLife> kTable = {{Steady, R"(
          GPUs JavaMFlops JavaSpecificationVersion JavaVendor JavaVersion DockerVersion VM_HardwareVT VM_Version
          VM_Networking_Types PrivateNetworkName *PluginVersion has_avx512_vnni)"},
                                             {OfHistory, "TotalTimeDrainedIdle TotalTimeDrainedRetiring"},
                                             {OfCollector, "MachineMatchCount NegotiatorMatchExpr*"}};
  return kTable;
}

// These are written whether or not the table of attributes has them for jobs.
const LifeTable<JobLife>& writtenJobLives() {
  using enum JobLife;
  static const LifeTable<JobLife> kTable = {{WrittenAtStart, R"(
          JobStatus LastJobStatus EnteredCurrentStatus CurrentHosts OrigMaxHosts LastSuspensionTime ShadowBday
          JobStartDate JobCurrentStartDate JobLastStartDate JobRunCount NumShadowStarts NumJobMatches LastMatchTime
          FirstJobMatchDate LastJobLeaseRenewal RemoteHost RemoteSlotID RemotePool StartdIpAddr StartdPrincipal
          ClaimId PublicClaimId VacateReason* RemoteUserCpu RemoteSysCpu MyAddress ProvisionedResources *Provisioned
          MachineAttr* LastMatchName* MATCH_* NegotiatorMatchExpr* AutoClusterId AutoClusterAttrs)"},
                                            {Written, R"(
          Chirp* *Usage Assigned* *_HostPort Network*Mb NetworkIn NetworkOut BlockRead* BlockWrite* RecentBlock*
          *Stats*Starter RecentWindowMaxStarter CPUInstructions PreExit* PostExit* JobDuration NewlyCommittedTime
          LastReleaseReason LastJobLeaseRenewalFailed RequestResult*
          JobPid PreJobPid PostJobPid CgroupEnforced StarterIpAddr)"}};
  return kTable;
}

// Of the standard attributes of jobs, those that only the submitter, or a person with condor_qedit, sets.
constexpr std::string_view kSubmitted = R"(
    ClusterId ProcId GlobalJobId QDate Owner User OsUser NTDomain Acct* AccountingGroup NiceUser ProjectName
    JobUniverse JobPrio PreJobPrio* PostJobPrio* Cmd Args Arguments Env Environment Iwd In Out Err UserLog* Request*
    Require* Rank ConcurrencyLimits Want* Should* WhenToTransferOutput TransferIn TransferOut TransferErr
    TransferInput TransferOutput TransferOutputRemaps TransferInputSizeMB TransferExecutable TransferCheckpoint
    TransferContainer TransferPlugins OutputDestination Stream* Encrypt* DontEncrypt* ExecutableSize* MinHosts
    MaxHosts Scheduler Parallel* Docker* Container* JobVMType JobVMMemory JobVMNetworking* JobVMCheckpoint
    JobVMHardwareVT Java* JarFiles GPUsMinCapability GPUsMaxCapability GPUsMinMemory GPUsMinRuntime
    CUDAVersion Periodic* OnExit* Allowed*Duration LeaveJobInQueue MaxJobRetirementTime JobMaxVacateTime *KillSig
    KillSigTimeout JobMaxRetries JobSuccessExitCode SuccessCheckpoint* CheckpointDestination JobLeaseDuration
    KeepClaimIdle JobMachineAttrs* LastMatchListLength Cron* DeferralWindow DeferralPrepTime JobBatchName JobSetName
    JobDescription JobSubmit* JobNotification NotifyUser DAGManJobId DAGNodeName DAGParentNodeNames DAGManNode*
    AuthToken* OAuthServicesNeeded ScitokensFile x509userproxy x509userproxysubject x509UserProxyVOName
    x509UserProxyFirstFQAN x509UserProxyFQAN x509UserProxyEmail GridResource Batch* HookKeyword MaxTransfer*MB
    CoreSize StackSize FileSystemDomain CondorVersion CondorPlatform MyType TargetType IsNoopJob)";

bool isAmountOf(const std::vector<std::string>& resources, std::string_view name) {
  return std::ranges::any_of(resources, [name](const std::string& resource) {
    return equalsIgnoreCase(name, resource) || equalsIgnoreCase(name, "Total" + resource) ||
           equalsIgnoreCase(name, "TotalSlot" + resource);
  });
}

}  // namespace

SlotLife slotLifeOf(std::string_view name, CondorVersion version, const std::vector<std::string>& resources) {
  if (name.empty() || isOnlyInMessages(name) || findPolicyExpression(name)) return SlotLife::Custom;
  if (isAmountOf(resources, name)) return SlotLife::Steady;
  if (const std::optional<SlotLife> life = otherSlotLives().find(name)) return *life;
  const std::optional<Attribute> known = findAttribute(name, version, resources);
  if (!known || !known->isOn(Carrier::Slot)) return SlotLife::Custom;
  return standardSlotLives().find(name).value_or(SlotLife::Unlisted);
}

bool isAlwaysWritten(SlotLife life) { return life == SlotLife::Measured || life == SlotLife::OfState; }

bool isWrittenByClaim(SlotLife life) {
  return life == SlotLife::OfClaim || life == SlotLife::OfClaimant || life == SlotLife::OfRun;
}

JobLife jobLifeOf(std::string_view name, CondorVersion version, const std::vector<std::string>& resources) {
  static const LifeTable<JobLife> kStandard = {{JobLife::Submitted, kSubmitted}};
  if (name.empty()) return JobLife::Submitted;
  if (const std::optional<JobLife> life = writtenJobLives().find(name)) return *life;
  const std::optional<Attribute> known = findAttribute(name, version, resources);
  if (!known || !known->isOn(Carrier::Job)) return JobLife::Submitted;
  return kStandard.find(name).value_or(JobLife::Written);
}

}  // namespace condor_policy::facts
