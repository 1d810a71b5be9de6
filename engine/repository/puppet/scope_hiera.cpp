// Look-ups: the layers, merging and interpolation.
#include "engine/repository/puppet/scope.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

std::string strategyOf(const Data& merge) {
  return merge.is(Is::Map) ? merge["strategy"].str() : merge.str();
}

// Hiera's deep merge also joins arrays, the weaker first.
Data mergedDeeply(const Data& weak, const Data& strong) {
  if (weak.is(Is::List) && strong.is(Is::List)) return callMethod(weak, "|", {strong});
  if (!weak.is(Is::Map) || !strong.is(Is::Map)) return strong;
  Data::Members all = weak.members();
  for (const auto& [key, value] : strong.members()) all.emplace_back(key, mergedDeeply(weak[key], value));
  return Data::map(std::move(all));
}

Data dugFrom(Data value, std::span<const std::string_view> keys) {
  for (const std::string_view key : keys) {
    const std::optional<std::int64_t> index = value.is(Is::List) ? parseInteger(key) : std::nullopt;
    value = index ? callMethod(value, "[]", {Data::integer(*index)}) : value[key];
  }
  return value;
}

}  // namespace

Data PuppetScope::dottedVariable(const std::string& name) {
  const std::vector<std::string_view> keys = split(name, '.');
  const Data value = dugFrom(lookUp(std::string(keys[0])), std::span(keys).subspan(1));
  return value.is(Is::Unknown) ? fact(name) : value;
}

std::vector<Hiera::Hit> PuppetScope::findInLayers(const std::string& key, const std::string& owner) {
  const Hiera::Resolver resolve = [this](const std::string& name) -> std::optional<std::string> {
    const Data value = dottedVariable(name);
    if (value.isKnown()) return erb::printed(value).str();
    const auto settled = catalog_.facts_.find(factName(name));
    return settled == catalog_.facts_.end() ? std::nullopt : std::optional(settled->second);
  };
  Compiler& compiler = catalog_.compiler_;
  std::vector<Hiera::Hit> findings = compiler.layerOf(catalog_.site_).find(key, resolve);
  const Module* const module = compiler.library.module(owner, catalog_.site_);
  if (module != nullptr && module->folder != catalog_.site_.folder)
    addAll(findings, compiler.layerOf(*module).find(key, resolve));
  step(5 + findings.size());
  return findings;
}

Data PuppetScope::expandHiera(const Data& value) {
  if (!step()) return {};
  if (isCollection(value))
    return derivedFrom(withEachPart(value, [this](const Data& part) { return expandHiera(part); }), value);
  if (trimLeft(value.str()).starts_with("ENC[")) return Data::text(holeFor(value.asText().span()));
  if (!hasText(value.str(), "%{")) return value;
  std::optional<Data> aliased;
  const TracedText text = replaceInterpolations(value.asText(), [&](const std::string& inner) {
    const std::vector<std::string_view> words = splitAny(inner, "()'\"");
    if (words.empty()) return TracedText();
    const std::string argument(words.back());
    if (words.size() > 1 && words[0] == "literal") return Data::text(argument).asText();
    const bool isKey = words.size() > 1 && isWordOf(words[0], "lookup hiera alias");
    const Data found = definedOr(isKey ? fromHiera(argument, "") : dottedVariable(argument));
    if (words[0] == "alias") aliased = found;
    return erb::printed(found, value.asText().span());
  });
  return aliased.value_or(Data::text(text).fromVariable(value.variable()));
}

Data PuppetScope::fromHiera(const std::string& key, std::string merge) {
  if (const Data* const given = catalog_.compiler_.given.find(key)) return *given;
  if (effort_.depth > 3 * kMaxNesting) return {};
  const std::vector<std::string_view> keys = split(key, '.');
  const std::string root(keys[0]);
  const std::string owner = root.substr(0, root.find("::"));
  const std::vector<Hiera::Hit> findings = findInLayers(root, owner);
  if (findings.size() > 1 && merge.empty()) {
    for (const Hiera::Hit& options : findInLayers("lookup_options", owner)) {
      for (const auto& [name, option] : options.value.members()) {
        const bool applies = name.starts_with('^')
                                 ? erb::firstMatch(Data::text(name), Data::text(root)).is(Is::List)
                                 : name == root;
        if (applies && merge.empty()) merge = strategyOf(option["merge"]);
      }
    }
  }
  Data result = Data::undefined();
  effort_.depth += 10;
  // From the weakest level up. Without a merge, none below the first sure one counts.
  std::size_t count = findings.size();
  for (std::size_t i = count; i-- > 0 && !isWordOf(merge, "unique hash deep");)
    count = findings[i].isDoubtful ? count : i + 1;
  while (count-- > 0) {
    const Data value = bounded(expandHiera(findings[count].value));
    Data merged = value;
    if (merge == "unique") {
      const Data list = value.is(Is::Unknown) ? value : Data::list(erb::flattened({value}));
      merged = result.is(Is::Undefined) ? list : callMethod(list, "|", {result});
    } else if (merge == "hash" || merge == "deep") {
      merged = result.is(Is::Unknown) ? result
               : merge == "deep"      ? mergedDeeply(result, value)
               : value.is(Is::Map)    ? result.mergedWith(value, false)
                                      : value;
    }
    // The nodes that get further classes are kinds of their own.
    if (findings[count].isDoubtful && root == "classes") continue;
    result =
        findings[count].isDoubtful ? erb::eitherOf(result, merged) : merged.fromVariable(value.variable());
  }
  effort_.depth -= 10;
  return dugFrom(result, std::span(keys).subspan(1));
}

Data PuppetScope::callLookup(const std::string& function, const Items& arguments) {
  Data name = argumentAt(arguments, 0);
  Data fallback = argumentAt(arguments, 1);
  std::string merge = function == "hiera_array" ? "unique" : function == "hiera_hash" ? "hash" : "first";
  if (function == "lookup") {
    const Data options = name.is(Is::Map)                                    ? name
                         : fallback.is(Is::Map) && !erb::isSpecial(fallback) ? fallback
                                                                             : Data::map({});
    if (name.is(Is::Map)) name = options["name"];
    merge = strategyOf(arguments.size() > 2 ? arguments[2] : options["merge"]);
    fallback = arguments.size() > 3 ? arguments[3] : options["default_value"];
  }
  for (const Data& key : erb::flattened({name})) {
    Data value = isKnownText(key) ? fromHiera(key.str(), merge) : Data();
    if (!value.is(Is::Undefined)) return value;
  }
  return definedOr(fallback);
}

}  // namespace condor_policy::repository::puppet
