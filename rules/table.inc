// Every rule. Among findings about behaviour of one severity this is the order of the report, so a rule that
// explains more comes earlier.

// Syntax and macros
RULE(kSyntaxError)
RULE(kBareCarriageReturn)
RULE(kTrailingComment)
RULE(kBrokenContinuation)
RULE(kMisreadAssignment)
RULE(kUndefinedMacro)
RULE(kMacroNotExpanded)
RULE(kIfBeforeSetting)
RULE(kMacroCycle)
RULE(kMacroPrecedence)
RULE(kOverwrittenSetting)
RULE(kDeadAssignment)

// Knob names and values
RULE(kKnobTypo)
RULE(kKnobNeverRead)
RULE(kDeadPrefix)
RULE(kUnusedSetting)
RULE(kInvalidValue)
RULE(kUnknownWord)
RULE(kCronJobSkipped)
RULE(kMemoryLimitOff)
RULE(kKnobOnWrongHost)
RULE(kNoSharedCollector)

// ClassAd expressions
RULE(kExpressionSyntax)
RULE(kBadFunctionCall)
RULE(kUnquotedString)
RULE(kTypeMismatch)
RULE(kUndefinedPolicyResult)
RULE(kAttributeNotAdvertised)
RULE(kAttributeNeverDefined)
RULE(kListedAttributeTypo)
RULE(kUnitMismatch)
RULE(kMisspeltLiteral)
RULE(kUserMapNotLoaded)

// Preemption, placement and the parallel universe: what evicts or strands jobs, then what only delays them
RULE(kStartNeverTrue)
RULE(kDedicatedSchedulerName)
RULE(kPreemptAlwaysTrue)
RULE(kStartPreemptLoop)
RULE(kStartRefusesClaim)
RULE(kRetirementOverflows)
RULE(kRankOverridesPreemptionRequirements)
RULE(kParallelPslotPreemption)
RULE(kPreemptionWithoutPriorityTest)
RULE(kBusySlotOutranksIdle)
RULE(kBurstEvictsBesideFreeCores)
RULE(kBreadthFirstDefeated)
RULE(kPreemptionSwitchedOff)
RULE(kPslotPreemptionDisabled)
RULE(kHoldWithoutPreempt)
RULE(kWantSuspendMismatch)
RULE(kRetirementDelaysPreemption)
RULE(kClaimOutlivesJob)
RULE(kRankIgnoresUserPriority)
RULE(kLaterRankNeverDecides)

// Slots and resources
RULE(kBadSlotType)
RULE(kSlotsOvercommitted)
RULE(kSlotCountIgnored)
RULE(kDefragNeverDrains)

// Groups and quotas
RULE(kGroupNotDeclared)
RULE(kGroupWithoutQuota)
RULE(kQuotaMisread)

// Schedd policy
RULE(kNameListMismatch)
RULE(kPeriodicHitsWrongJobs)
RULE(kReleaseLoop)

// Job transforms and routes
RULE(kTransformRejected)
RULE(kTransformLineLost)
RULE(kTransformSetsOnlyMacro)
RULE(kTransformMacro)
RULE(kTransformAttributeTypo)
RULE(kTransformNeverApplies)
RULE(kRequestAfterRequirements)
RULE(kOrdinaryJobRefused)
RULE(kRouteIsOverflow)

// Submit files
RULE(kSubmitRefused)
RULE(kSubmitLineUnused)
RULE(kSubmitQuoting)
RULE(kSubmitUnits)
RULE(kSubmitPolicy)
RULE(kSubmitCannotRun)

// Security basics
RULE(kAllowDaemonMissing)
RULE(kOpenToAnyone)
RULE(kSecurityMismatch)
RULE(kUidDomainMismatch)
RULE(kUnknownAuthMethod)

// Upgrades
RULE(kPslotDefaultChanged)
RULE(kObsoleteKnob)
RULE(kObsoleteValue)
RULE(kKnobTooNew)
RULE(kPasswordIdentityChanged)

// Suppressions and promises
RULE(kBadSuppression)
RULE(kStaleSuppression)
RULE(kBrokenPromise)
