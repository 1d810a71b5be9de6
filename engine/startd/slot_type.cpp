#include "engine/startd/slot_type.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "engine/pool/host.h"

namespace condor_policy::startd {
namespace {

// From this release sizes may have units, disk and swap may be amounts, and a comma outranks a space.
constexpr CondorVersion kSlotTypeRewrite{25, 4};
constexpr double kMinimalFraction = 1.0 / 128;

// Any beginning of one of these names will do, and the first that fits is taken.
constexpr std::array<std::pair<std::string_view, std::size_t>, 6> kStandardResourceNames = {{
    {"cpus", kCpus},
    {"ram", kMemory},
    {"memory", kMemory},
    {"swap", kSwap},
    {"virtualmemory", kSwap},
    {"disk", kDisk},
}};

struct WrittenShare {
  Share share;
  bool minimal = false;
  // K is 1, M is 2, and so on.
  int unit = 0;
};

// The startd reads the number that a text starts with, and passes over the rest.
WrittenShare readShare(std::string_view written) {
  const std::string text = toLower(written);
  if (text == "auto" || text == "automatic") return {};
  if (text == "min" || text == "minimal") return {{ShareKind::Fraction, kMinimalFraction}, true};
  char* end = nullptr;
  double number = std::strtod(text.c_str(), &end);
  if (!std::isfinite(number)) number = 0;
  if (hasText(text, "%")) return {{ShareKind::Fraction, std::max(0.0, number / 100)}};
  if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
    const double divisor = std::strtod(text.c_str() + slash + 1, nullptr);
    return {{ShareKind::Fraction, divisor > 0 ? std::max(0.0, number / divisor) : 0}};
  }
  if (number < 0) return {{ShareKind::Fraction, -number}};
  const std::string_view suffix = trimLeft(end);
  const std::size_t unit =
      suffix.empty() ? std::string_view::npos : std::string_view("kmgtp").find(suffix[0]);
  return {{ShareKind::Amount, number}, false, static_cast<int>(unit + 1)};
}

class ShareReader {
 public:
  ShareReader(const pool::Daemon& startd, const pool::Knob& knob, SlotPlan& plan, SlotType& type)
      : startd_(startd), knob_(knob), text_(knob.expansion().text.str()), plan_(plan), type_(type) {}

  void read() && {
    for (const std::string_view item : splitAny(text_, separators())) {
      if (!trim(item).empty() && !type_.refused) readItem(trim(item));
    }
    type_.shares.assign(plan_.resources.size(), general_);
    for (const auto& [resource, share] : named_) type_.shares[resource] = share;
  }

 private:
  std::string_view separators() const {
    if (hasText(knob_.text(), "\n")) return "\n";
    return startd_.version() >= kSlotTypeRewrite && hasText(text_, ",") ? "," : ", \t\r\n";
  }

  Span spanOf(std::string_view part) const {
    const auto begin = static_cast<std::size_t>(part.data() - text_.data());
    return knob_.spanOf({begin, begin + part.size()});
  }

  PlanProblem& report(PlanProblemKind kind, std::string_view part, std::string message, std::string remedy) {
    type_.refused |= kind == PlanProblemKind::BadType;
    return plan_.problems.emplace_back(PlanProblem{.kind = kind,
                                                   .knob = knob_.name(),
                                                   .span = spanOf(part),
                                                   .message = std::move(message),
                                                   .remedy = std::move(remedy),
                                                   .restsOn = {&knob_}});
  }

  PlanProblem& refuse(std::string_view part, std::string_view why, std::string remedy) {
    return report(PlanProblemKind::BadType, part, cat("the startd refuses ", knob_.name(), ": ", why),
                  std::move(remedy));
  }

  void readItem(std::string_view item) {
    if (!hasText(item, "=")) return readGeneralShare(item);
    const std::string_view name = trim(textBefore(item, "="));
    std::string_view value = trim(textAfter(item, "="));
    if (const auto undefined = knob_.expansion().undefinedMacros(); value.empty() && !undefined.empty()) {
      const std::string& macro = undefined.front()->name;
      refuse(item, cat("'", item, "' has no amount, as ", macro, " is not defined"), cat("define ", macro));
      return;
    }
    if (value.empty()) {
      refuse(item,
             item == "=" ? "a space ends an item, so this '=' stands alone"
                         : cat("no amount directly follows '", item, "'"),
             "write each item as NAME=AMOUNT, with no spaces");
      return;
    }
    // What follows a colon picks among the devices.
    value = trim(textBefore(value, ":"));
    WrittenShare written = readShare(value);
    written.share.span = spanOf(item);
    const std::optional<std::size_t> resource = findResource(name);
    if (!resource) return checkUndeclared(name, written.share);
    if (written.share.kind == ShareKind::Amount) scaleAmount(item, *resource, written);
    named_[*resource] = written.share;
    checkRunTogether(item, name, value, written.share);
  }

  void readGeneralShare(std::string_view item) {
    WrittenShare written = readShare(item);
    if (written.share.kind == ShareKind::Amount && written.share.value > 0) {
      refuse(item, cat("the bare number ", item, " does not say of what"),
             cat("name the resource, as in cpus=", item,
                 ", or give a share of the machine, such as 25% or 1/4"));
    } else if (written.share.value > 1) {
      refuse(item, cat(item, " is more than the whole machine"),
             "give at most 100%, and raise NUM_CPUS or MEMORY");
    }
    written.share.span = spanOf(item);
    general_ = written.share;
    type_.fractionalCpus |= written.minimal;
  }

  std::optional<std::size_t> findResource(std::string_view name) const {
    for (std::size_t index = kFirstCustomResource; index < plan_.resources.size(); ++index) {
      if (equalsIgnoreCase(plan_.resources[index].name, name)) return index;
    }
    for (const auto& [full, index] : kStandardResourceNames) {
      if (startsWithIgnoreCase(full, name)) return index;
    }
    return std::nullopt;
  }

  void checkUndeclared(std::string_view name, const Share& share) {
    if (share.kind != ShareKind::Amount || share.value <= 0 || equalsIgnoreCase(name, "GPUs")) return;
    std::vector<std::string> known = {"cpus", "memory", "disk", "swap"};
    for (std::size_t index = kFirstCustomResource; index < plan_.resources.size(); ++index) {
      known.push_back(plan_.resources[index].name);
    }
    const std::optional<std::string> meant =
        startsWithIgnoreCase(name, "core") ? "cpus" : closestName(name, known);
    PlanProblem& problem = refuse(name, cat("the machine has no resource named '", name, "'"),
                                  meant ? cat("replace ", name, " with ", *meant)
                                        : cat("declare it with MACHINE_RESOURCE_", name, ", or take it out"));
    if (problem.span.text() == name) problem.replacement = meant;
    problem.undeclared = name;
    problem.restsOn.push_back(&startd_.knob(cat("MACHINE_RESOURCE_", name)));
  }

  void scaleAmount(std::string_view item, std::size_t resource, WrittenShare& written) {
    const bool isSpace = resource == kDisk || resource == kSwap;
    if (startd_.version() >= kSlotTypeRewrite) {
      const int ownUnit = isSpace ? 1 : 2;
      if (isSpace || resource == kMemory)
        written.share.value *= std::pow(1024, std::max(0, written.unit - ownUnit));
    } else if (isSpace && written.share.value > 0) {
      const std::string name = toLower(plan_.resources[resource].name);
      refuse(item, cat("before HTCondor 25.4, ", name, " must be a share and not a size"),
             cat("write a share, such as ", name, "=25%, or ", name, "=auto"));
    }
  }

  void checkRunTogether(std::string_view item, std::string_view name, std::string_view value,
                        const Share& share) {
    const std::size_t equals = value.find('=');
    if (equals == std::string_view::npos) return;
    const std::size_t gap = trimRight(value.substr(0, equals)).find_last_of(" \t,");
    if (gap == std::string_view::npos) return;
    const std::string_view lost = value.substr(gap + 1);
    const bool isMultiLine = separators() == "\n";
    const std::string amount =
        share.kind == ShareKind::Fraction ? cat(share.value * 100, "%") : cat(share.value);
    PlanProblem& problem =
        report(PlanProblemKind::MisreadType, item,
               cat("the slots of ", knob_.name(), " do not get '", lost, "': the startd reads '", item,
                   "' as ", name, "=", amount),
               isMultiLine ? "put each item on a line of its own" : "put a comma between the items");
    problem.consequence =
        isMultiLine ? "in a value of several lines, only a line end parts two items"
                    : "from HTCondor 25.4, a space parts two items only in a list that has no comma";
    if (!isMultiLine && std::ranges::count(value, '=') == 1) {
      const std::string_view first = item.substr(0, static_cast<std::size_t>(lost.data() - item.data()));
      if (problem.span.text() == item) problem.replacement = cat(trimRight(first), ", ", lost);
    }
  }

  const pool::Daemon& startd_;
  const pool::Knob& knob_;
  std::string_view text_;
  SlotPlan& plan_;
  SlotType& type_;
  Share general_;
  std::map<std::size_t, Share> named_;
};

}  // namespace

void readShares(const pool::Daemon& startd, const pool::Knob& knob, SlotPlan& plan, SlotType& type) {
  ShareReader(startd, knob, plan, type).read();
}

}  // namespace condor_policy::startd
