// Resources whose units have names, such as GPUs. A slot lists its own in Assigned<Resource>, and in
// Available<Resource> refers to a record for each one that is free.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"

namespace condor_policy::startd {

// Gives a new slot these devices, each with the same properties.
void publishDevices(classad::AdBuilder& slot, std::string_view resource, const std::vector<std::string>& ids,
                    const classad::Ad& properties);

// Moves `count` free devices that meet the job's Require<Resource> from the parent to the child. False if
// there are too few. A resource without named devices always has enough.
bool takeDevices(const classad::Ad& parent, const classad::Ad& job, std::string_view resource,
                 std::size_t count, const classad::Context& context, classad::AdBuilder& newParent,
                 classad::AdBuilder& child);

void returnDevices(const classad::Ad& parent, const classad::Ad& child, std::string_view resource,
                   classad::AdBuilder& newParent);

}  // namespace condor_policy::startd
