#include "engine/startd/devices.h"

#include <algorithm>

#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::AdBuilder;
using classad::Expr;

namespace {

// "GPUs_GPU_58f1" for "GPU-58f1".
std::string deviceRecordName(std::string_view resource, std::string id) {
  std::ranges::replace_if(id, std::not_fn(isWordCharacter), '_');
  return cat(resource, "_", id);
}

std::vector<std::string> assignedDevices(const Ad& slot, std::string_view resource) {
  const std::string list = stringIn(slot, cat("Assigned", resource)).value_or("");
  const std::vector<std::string_view> ids = splitAny(list);
  return {ids.begin(), ids.end()};
}

bool deviceSuits(const Ad& slot, const Expr& reference, const Ad& job, const Expr& constraint,
                 const classad::Context& context) {
  if (!constraint) return true;
  const Expr record = reference.kind() == classad::Kind::Attribute ? slot.find(reference.key()) : reference;
  if (!record || record.kind() != classad::Kind::Record) return false;
  return classad::evaluate(constraint, Ad::fromRecord(record), &job, context).isTrue();
}

}  // namespace

void publishDevices(AdBuilder& slot, std::string_view resource, const std::vector<std::string>& ids,
                    const Ad& properties) {
  std::vector<Expr> available;
  for (const std::string& id : ids) {
    const std::string name = deviceRecordName(resource, id);
    slot.set(name, classad::toRecord(properties.with("Id", classad::Value::string(id))));
    available.push_back(Expr::attribute(name));
  }
  slot.set(cat("Available", resource), Expr::list(std::move(available)));
  if (ids.empty()) return;
  slot.setString(cat("Assigned", resource), join(ids, ","));
  for (const std::string_view name : properties.names())
    slot.set(cat(resource, "_", name), properties.find(name));
}

bool takeDevices(const Ad& parent, const Ad& job, std::string_view resource, std::size_t count,
                 const classad::Context& context, AdBuilder& newParent, AdBuilder& child) {
  const std::string assigned = cat("Assigned", resource);
  const std::string available = cat("Available", resource);
  const std::vector<std::string> ids = assignedDevices(parent, resource);
  if (ids.empty()) return true;

  std::vector<std::string> taken;
  if (!parent.has(available)) {
    // Older startds list only the free devices, and have no records.
    const auto end = ids.begin() + static_cast<std::ptrdiff_t>(std::min(count, ids.size()));
    taken.assign(ids.begin(), end);
    newParent.setString(assigned, join(std::vector<std::string>(end, ids.end()), ","));
  } else {
    const Expr constraint = job.find(cat("Require", resource));
    std::vector<Expr> free = itemsIn(parent, available);
    std::vector<Expr> given;
    for (const std::string& id : ids) {
      const std::string name = deviceRecordName(resource, id);
      const auto item =
          std::ranges::find_if(free, [&name](const Expr& one) { return one.isAttribute(name); });
      if (item == free.end() || taken.size() == count ||
          !deviceSuits(parent, *item, job, constraint, context)) {
        child.remove(name);
        continue;
      }
      taken.push_back(id);
      given.push_back(*item);
      free.erase(item);
    }
    newParent.set(available, Expr::list(std::move(free)));
    child.set(available, Expr::list(std::move(given)));
  }
  if (taken.empty()) {
    child.remove(assigned);
  } else {
    child.setString(assigned, join(taken, ","));
  }
  return taken.size() == count;
}

void returnDevices(const Ad& parent, const Ad& child, std::string_view resource, AdBuilder& newParent) {
  const std::vector<std::string> returned = assignedDevices(child, resource);
  if (returned.empty()) return;
  const std::string available = cat("Available", resource);
  if (parent.has(available)) {
    std::vector<Expr> free = itemsIn(parent, available);
    for (const std::string& id : returned) free.push_back(Expr::attribute(deviceRecordName(resource, id)));
    newParent.set(available, Expr::list(std::move(free)));
    return;
  }
  std::vector<std::string> ids = assignedDevices(parent, resource);
  for (const std::string& id : returned) addOnce(ids, id);
  newParent.setString(cat("Assigned", resource), join(ids, ","));
}

}  // namespace condor_policy::startd
