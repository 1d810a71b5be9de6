#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/slot_config.h"
#include "rules/slots/slot_layout.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;

// 2 for SLOT2_START and for slot2_State. SLOT1_2_USER is about a dynamic slot, and gives 1.
std::int64_t slotNumberIn(std::string_view name) {
  constexpr std::string_view kPrefix = "slot";
  const std::size_t underscore = name.find('_');
  if (!startsWithIgnoreCase(name, kPrefix) || underscore == std::string_view::npos) return 0;
  return parseInteger(name.substr(kPrefix.size(), underscore - kPrefix.size())).value_or(0);
}

// A test of SlotID alone that is not the same for every slot.
bool tellsSlotsApart(const Expr& node) {
  constexpr int kSlotsTried = 256;
  if (node.kind() != classad::Kind::Binary && node.kind() != classad::Kind::Call) return false;
  const auto outcome = [&node](int id) {
    return classad::evaluate(node, classad::AdBuilder().setInteger("SlotID", id).build());
  };
  const std::vector<Expr> names = classad::references(node);
  const auto isSlotId = [](const Expr& name) {
    return name.isAttribute("SlotID") && name.scope() != classad::Scope::Target;
  };
  if (names.empty() || !std::ranges::all_of(names, isSlotId)) return false;
  const classad::Value first = outcome(1);
  for (int id = 2; id <= kSlotsTried && first.type() == classad::Type::Boolean; ++id) {
    if (outcome(id) != first) return true;
  }
  return false;
}

struct SlotDistinction {
  const pool::Knob* knob;
  Span span;
  std::string effect;
};

void findInExpression(const pool::Knob& knob, std::vector<SlotDistinction>& found) {
  if (!knob.isSet() || !containsIgnoreCase(knob.text(), "slot")) return;
  classad::walk(knob.expr(), [&](const Expr& node) {
    const bool namesOther = node.kind() == classad::Kind::Attribute && slotNumberIn(node.name()) > 1;
    // A chain of && or || may be very long, and is never the narrowest test.
    const bool isChain = node.op() == classad::Op::And || node.op() == classad::Op::Or;
    if (!namesOther && (isChain || !tellsSlotsApart(node))) return true;
    const config::Statement* statement = knob.expansion().statementAt(node.range().begin);
    if (statement == nullptr || statement->provider == config::Provider::Template) return false;
    found.push_back({&knob, knob.spanOf(node),
                     namesOther
                         ? cat(knob.name(), " reads an attribute of a slot that does not exist")
                         : cat(knob.name(), " tells slots apart by SlotID, but every job sees SlotID 1")});
    return false;
  });
}

void checkDefaultLayout(lint::RuleContext& context, const pool::Daemon& startd) {
  const startd::SlotPlan& plan = context.shared<SlotLayout>(startd).plan;
  if (!plan.defaultLayout || !plan.known() || !plan.hasPartitionable()) return;
  std::vector<SlotDistinction> found;
  for (const startd::SlotAttribute& attribute : startd::configuredAttributes(startd, {})) {
    findInExpression(*attribute.knob, found);
  }
  for (const std::string& name : startd::assignedKnobs(startd, "SLOT")) {
    const pool::Knob& knob = startd.knob(name);
    if (slotNumberIn(name) < 2 || !knob.isWritten() || !knob.isSet() || knob.expansion().setting.conditional)
      continue;
    found.push_back({&knob, knob.nameSpan(), cat(name, " is for a slot that does not exist")});
  }
  if (found.empty()) return;

  lint::Finding finding{
      .message = found.front().effect,
      .primary = found.front().span,
      .related = {{{},
                   "from HTCondor 23.0, a machine with no slot types has one partitionable slot, not one "
                   "slot for each core"}},
      .fix = lint::Fix::advice(
          "add 'use FEATURE : StaticSlots' to have a slot for each core, or restate the policy in resources"),
      .restsOn = {found.front().knob, &startd.knob("NUM_SLOTS"), &startd.knob("NUM_SLOTS_TYPE_1")},
      .isAboutMissing = true};
  const auto other = std::ranges::find_if(found, [&](const SlotDistinction& one) {
    return one.knob != found.front().knob && one.span != found.front().span;
  });
  if (other != found.end()) finding.related.push_back({other->span, "likewise, " + other->effect});
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kPslotDefaultChanged{
    .name = "pslot-default-changed",
    .group = &lint::kUpgrades,
    .summary = "Policy for numbered slots on a machine that by default has only one.",
    .why = R"(Before 23.0, a machine with no slot types had a static slot for each core. It now has one
partitionable slot, whose dynamic slots all have SlotID 1. A test of SlotID gives every job the answer
meant for the first slot, and settings for slot 2 and above are never read.)",
    .exceptions =
        "The config gives NUM_SLOTS or a count of any slot type, as `use FEATURE : StaticSlots` does.",
    .bad = R"(use ROLE : Execute
START = SlotID > 2 || TARGET.IsShort =?= True
)",
    .good = R"(use ROLE : Execute
use FEATURE : StaticSlots
START = SlotID > 2 || TARGET.IsShort =?= True
)",
    .upstream = "slot_builder.cpp: countTypes",
    .since = startd::kPartitionableByDefault,
    .daemon = pool::DaemonKind::Startd,
    .check = checkDefaultLayout,
};

}  // namespace condor_policy::rules
