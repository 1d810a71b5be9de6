#include <algorithm>
#include <map>
#include <set>

#include "editor/hover.h"
#include "editor/navigation.h"
#include "rules/expressions/attribute_lists.h"
#include "rules/expressions/code_expressions.h"

namespace condor_policy::editor {
namespace {

using facts::Carrier;

std::string adOf(Carrier side) { return cat("the ", nameOf(side), "'s ad"); }

// The ads that are known to have the name.
struct KnownCarriers {
  std::set<Carrier> sides;
  // What puts it there, if the site does.
  std::set<std::string> remarks;
};

KnownCarriers carriersOf(const Occurrence& attribute, const std::optional<facts::Attribute>& standard,
                         const Cursor& cursor, lint::RuleContext& context) {
  KnownCarriers carriers;
  if (standard) carriers.sides.insert(standard->sides.begin(), standard->sides.end());
  std::map<std::pair<std::string, Carrier>, std::vector<std::string>> hostsByList;
  for (const pool::Host* host : cursor.poolHosts()) {
    for (const rules::ListedAttribute& listed : context.shared<rules::AttributeLists>(*host).entries()) {
      if (!listed.ad || !listed.span || !equalsIgnoreCase(listed.name, attribute.name)) continue;
      carriers.sides.insert(*listed.ad);
      hostsByList[{listed.list->name(), *listed.ad}].push_back(host->name());
    }
  }
  for (const auto& [list, hosts] : hostsByList)
    carriers.remarks.insert(cat(list.first, " puts it in ", adOf(list.second), " on ", listHosts(hosts)));
  for (const Span& span : definitionsOf(attribute, cursor))
    carriers.remarks.insert("it is set at " + span.place());
  return carriers;
}

bool isMadeOf(const rules::ExpressionKnob& where, const Span& span) {
  const auto holdsIt = [&span](const config::Segment& segment) { return segment.span.contains(span); };
  return std::ranges::any_of(where.knob->expansion().text.segments(), holdsIt);
}

// `isOwn`: the submit file gives the job this attribute.
std::string lookUpInWords(const Occurrence& attribute, const AdsInReach& where, bool isOwn,
                          const KnownCarriers& carriers) {
  const std::string my = adOf(*where.my) + " (MY)";
  if (!where.target)
    return attribute.scope == "TARGET" ? "there is no TARGET, so it is UNDEFINED" : "it comes from " + my;
  const std::string target = adOf(*where.target) + " (TARGET)";
  if (attribute.scope == "TARGET") return "it comes from " + target;
  if (attribute.scope == "MY" || isOwn) return "it comes from " + my;

  const bool isOnMy = carriers.sides.contains(*where.my);
  const bool isOnTarget = carriers.sides.contains(*where.target);
  if (isOnMy && isOnTarget) return cat("it comes from ", my, " if that has it, and else from ", target);
  if (isOnMy || isOnTarget) return "it comes from " + (isOnMy ? my : target);
  return cat("it is looked for in ", my, " and then in ", target, ", and is UNDEFINED if neither has it");
}

}  // namespace

std::string summariseAttribute(const facts::Attribute& attribute) {
  std::vector<std::string> sides;
  for (const Carrier side : attribute.sides) sides.emplace_back(nameOf(side));
  std::vector<std::string> traits;
  if (attribute.type != facts::AttributeType::Unknown) traits.emplace_back(nameOf(attribute.type));
  if (attribute.unit != facts::Unit::None) traits.emplace_back(nameOf(attribute.unit));
  return cat(sides.empty() ? "HTCondor's" : listInWords(sides), " attribute",
             traits.empty() ? "" : cat(" (", join(traits, ", "), ")"));
}

void describeAttribute(const Occurrence& attribute, const Cursor& cursor, HoverText& text) {
  const std::optional<facts::Attribute> standard = facts::findAttribute(attribute.name, cursor.version());
  text.heading(attribute.name,
               standard ? summariseAttribute(*standard) : "attribute, not one of HTCondor's own");

  lint::RuleContext context(cursor.in.checked->pool);
  const KnownCarriers carriers = carriersOf(attribute, standard, cursor, context);
  std::map<std::string, std::set<std::string>> knobsByLookUp;
  const auto consider = [&](const rules::CodeExpressions& expressions) {
    for (const rules::ExpressionKnob& where : expressions) {
      const AdsInReach ads = where.my ? AdsInReach{where.my, where.target}
                                      : adsOfKnob(where.knob->name()).value_or(AdsInReach());
      const bool isOwn = where.ownAttributes != nullptr && where.ownAttributes->contains(attribute.name);
      if (ads.my && isMadeOf(where, attribute.span))
        knobsByLookUp[lookUpInWords(attribute, ads, isOwn, carriers)].insert(where.knob->name());
    }
  };
  constexpr std::size_t kMostHostsSearched = 20;
  for (std::size_t i = 0; i < std::min(cursor.in.hosts.size(), kMostHostsSearched); ++i)
    consider(context.shared<rules::CodeExpressions>(*cursor.in.hosts[i]));
  if (cursor.in.isSubmitFile) consider(context.shared<rules::CodeExpressions>(*cursor.in.file));
  for (const auto& [lookUp, knobs] : knobsByLookUp)
    text.paragraph(cat("In ", listInWords({knobs.begin(), knobs.end()}), " ", lookUp, "."));

  constexpr std::size_t kMostRemarks = 8;
  std::size_t shown = 0;
  for (const std::string& remark : carriers.remarks) {
    if (++shown <= kMostRemarks) text.item(remark);
  }
  if (standard && standard->addedByNegotiator) text.item("the negotiator adds it, and only while it matches");
  if (standard && !standard->values.empty()) text.item("its values are " + join(standard->values, ", "));
}

}  // namespace condor_policy::editor
