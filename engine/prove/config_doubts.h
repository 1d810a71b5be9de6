// What a config may hold that the model does not follow, whichever promise is checked.
#pragma once

#include "engine/prove/inquiry.h"

namespace condor_policy::prove {

// Files that were not read or that HTCondor would refuse, and settings from outside the files.
void doubtDaemonConfig(Inquiry& inquiry, const pool::Daemon& daemon);
void doubtSlotConfig(Inquiry& inquiry, const SlotKind& kind);
// Attributes that a submit host gives a job, and that set the policy aside.
void doubtGivenNames(Inquiry& inquiry);
// The model has one ad for a slot, where the collector has less than the startd.
void doubtUnpublished(Inquiry& inquiry, const SlotKind& kind, const pool::Knob& reader);
// The negotiator may put its own SLOT_WEIGHT in place of the slot's.
void doubtSlotWeight(Inquiry& inquiry, const SlotKind& kind, const pool::Daemon& negotiator);
// An ad reaches the negotiator as text, with 16 digits for a real, and it sorts by floats.
void doubtOddReals(Inquiry& inquiry, const pool::Knob& knob);

}  // namespace condor_policy::prove
