#include <algorithm>
#include <array>
#include <utility>

#include "engine/classad/dialect.h"
#include "engine/classad/evaluator.h"

// How the evaluator finds what a name refers to.
namespace condor_policy::classad {
namespace {

// What a name means where no attribute has it.
enum class SpecialName { None, Self, Parent, Root, Clock, OtherAd, OwnAd, LeftAd, RightAd };

constexpr Name kMyName = "MY";
constexpr Name kTargetName = "TARGET";
constexpr Name kOtherName = "other";

constexpr std::array<std::pair<Name, SpecialName>, 11> kSpecialNames = {{
    {kTargetName, SpecialName::OtherAd},
    {kMyName, SpecialName::Self},
    {kOtherName, SpecialName::OtherAd},
    {"CurrentTime", SpecialName::Clock},
    {"self", SpecialName::Self},
    {"parent", SpecialName::Parent},
    {"root", SpecialName::Root},
    {"toplevel", SpecialName::Root},
    {"ad", SpecialName::OwnAd},
    {"LEFT", SpecialName::LeftAd},
    {"RIGHT", SpecialName::RightAd},
}};

SpecialName specialMeaning(Name name) {
  for (const auto& [special, meaning] : kSpecialNames) {
    if (special == name) return meaning;
  }
  return SpecialName::None;
}

Name qualifierOf(const Expr& reference) {
  if (reference.scope() == Scope::My) return kMyName;
  return reference.qualifier().size() == kOtherName.text().size() ? kOtherName : kTargetName;
}

const Environment& rootOf(const Environment& environment) {
  const Environment* root = &environment;
  while (root->parent != nullptr) root = root->parent;
  return *root;
}

Referent settled(Value value) { return {.exists = true, .definition = {.plain = std::move(value)}}; }

}  // namespace

void Evaluator::noteRead(Side side, Name name, bool present) const {
  // Nearly no ad has an attribute called TARGET, and nobody means to read one.
  if (!present && specialMeaning(name) != SpecialName::None) return;
  std::vector<AttributeRead>& reads = context_.reads->attributes;
  const auto isSame = [&](const AttributeRead& read) {
    return read.side == side && equalsIgnoreCase(read.name, name.text());
  };
  if (std::ranges::none_of(reads, isSame)) reads.push_back({side, std::string(name.text()), present});
}

Referent Evaluator::lookUpHere(const Environment& environment, Name name) {
  Referent referent = {.where = &environment};
  if (environment.ad != nullptr) {
    referent.exists = environment.ad->lookUp(name, referent.definition);
    if (context_.reads != nullptr) noteRead(environment.side, name, referent.exists);
  } else if (environment.record != nullptr) {
    referent.definition.expr = environment.record->findMember(name);
    referent.exists = referent.definition.expr != nullptr;
  }
  return referent;
}

Referent Evaluator::lookUp(const Environment& start, Name name) {
  if (Referent referent = lookUpHere(start, name); referent.exists) return referent;
  const SpecialName special = specialMeaning(name);
  switch (special) {
    case SpecialName::Self: return settled(valueOfAd(start));
    case SpecialName::Parent: return start.parent != nullptr ? settled(valueOfAd(*start.parent)) : Referent();
    case SpecialName::Root: return settled(valueOfAd(rootOf(start)));
    case SpecialName::Clock: return settled(clock());
    default: break;
  }
  const Environment* outer = &start;
  while (outer->record != nullptr && outer->parent != nullptr) {
    outer = outer->parent;
    if (Referent referent = lookUpHere(*outer, name); referent.exists) return referent;
  }
  if (special == SpecialName::None || target_.ad == nullptr) return {};
  if (special == SpecialName::LeftAd || special == SpecialName::RightAd) {
    return settled(valueOfAd(special == SpecialName::LeftAd ? my_ : target_));
  }
  if (outer == &aroundBoth_) return {};
  return settled(valueOfAd((outer->side == Side::My) == (special == SpecialName::OwnAd) ? my_ : target_));
}

Referent Evaluator::lookUpBare(const Environment& start, Name name) {
  Referent referent = lookUp(start, name);
  if (!referent.exists && start.fallback != nullptr) referent = lookUp(*start.fallback, name);
  return referent;
}

const Environment* Evaluator::adCalled(Name qualifier, const Environment& from) {
  if ((&from != &my_ && &from != &target_) || qualifier.hash() == kOtherName.hash()) return nullptr;
  const bool isOwn = qualifier.hash() == kMyName.hash();
  if (!isOwn && target_.ad == nullptr) return nullptr;
  std::optional<bool>& isHidden = hidesQualifier_[&from == &my_ ? 0 : 1][isOwn ? 0 : 1];
  if (!isHidden) isHidden = from.ad->has(qualifier);
  if (*isHidden) return nullptr;
  return isOwn == (&from == &my_) ? &my_ : &target_;
}

Referent Evaluator::resolve(const Expr& reference, Place place) {
  const Name name = reference.key();
  if (reference.kind() == Kind::Select) return select(evaluate(reference.child(0), place), name, place);
  if (reference.scope() == Scope::Bare) return lookUpBare(*place.current, name);
  if (reference.scope() == Scope::Root) return lookUp(rootOf(*place.current), name);
  // MY and TARGET are names like any other, which an attribute can hide.
  const Name qualifier = qualifierOf(reference);
  if (const Environment* ad = adCalled(qualifier, *place.current)) return lookUp(*ad, name);
  const Referent scope = lookUp(*place.current, qualifier);
  if (!scope.exists && context_.reads != nullptr) noteRead(Side::Target, name, false);
  return select(follow(scope, qualifier), name, place);
}

Referent Evaluator::select(const Value& base, Name name, Place place) {
  switch (base.type()) {
    case Type::Record: return lookUp(*base.environment(), name);
    case Type::List: return settled(selectFromEach(base, name, place));
    case Type::Undefined: return {};
    default: return {.definition = {.plain = base.isUnknown() ? base : Value::error()}};
  }
}

Value Evaluator::selectFromEach(const Value& list, Name name, Place place) {
  const OwnerChange elsewhere(recorder_);
  std::vector<Value> values;
  for (const Expr& item : list.asCompound().children()) {
    values.push_back(evaluate(keep(Expr::select(item, name.text())), {place.current, list.environment()}));
    if (stopped()) return stoppedValue();
  }
  return makeList(values, place);
}

Value Evaluator::followDefinition(const Referent& referent, Name name) {
  const Expr* definition = referent.definition.expr;
  const bool isInAd = referent.exists && referent.where != nullptr && referent.where->ad != nullptr;
  if (recorder_ != nullptr && isInAd) {
    recorder_->setFoundIn(referent.where->side);
    if (definition == nullptr) definition = &kept_.emplace_front(referent.where->ad->find(name));
  }
  if (definition == nullptr) return referent.definition.plain;

  const Pending attribute = {definition, referent.where, name.text(), pending_};
  for (const Pending* outer = pending_; outer != nullptr; outer = outer->outer) {
    if (outer->definition == definition && outer->where == referent.where) return meetCycle(*outer);
  }
  const OwnerChange owner(isInAd ? recorder_ : nullptr, name.text(), referent.where->side);
  const OwnerChange elsewhere(isInAd ? nullptr : recorder_);
  pending_ = &attribute;
  Value value = evaluateDefinition(*definition, referent.where);
  pending_ = attribute.outer;
  return value;
}

Value Evaluator::meetCycle(const Pending& repeated) {
  std::vector<std::string_view> loop = {repeated.name};
  for (const Pending* link = pending_; link != repeated.outer; link = link->outer) loop.push_back(link->name);
  std::ranges::reverse(loop);
  std::string cause = cat(repeated.name, " refers to itself: ", join(loop, " -> "));
  if (!kCycleIsUndefined.include(context_.version) || stopped()) return abort(std::move(cause));
  if (recorder_ != nullptr) recorder_->setCause(cause);
  stopCause_ = std::move(cause);
  return {};
}

Value Evaluator::evaluateNamed(Name name) {
  if (recorder_ != nullptr) recorder_->open(Expr::attribute(name.text()));
  Referent referent = lookUpHere(my_, name);
  if (!referent.exists && target_.ad != nullptr) referent = lookUpHere(target_, name);
  Value value = finish(follow(referent, name));
  if (recorder_ != nullptr) recorder_->close(value);
  return value;
}

const Environment* Evaluator::withFallback(const Environment& environment) {
  if (environment.record == nullptr || target_.ad == nullptr) return &environment;
  records_.push_front(environment);
  records_.front().fallback = environment.side == Side::My ? &target_ : &my_;
  return &records_.front();
}

}  // namespace condor_policy::classad
