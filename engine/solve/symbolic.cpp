#include "engine/solve/symbolic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/solve/candidates.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Type;
using classad::Value;

// The capitals of a string with more letters are numbered as they come.
constexpr std::size_t kMostMaskedLetters = 60;

std::size_t countLetters(std::string_view text) { return std::ranges::count_if(text, isLetter); }

Exact maskOfCapitals(std::string_view text) {
  std::uint64_t mask = 0;
  std::size_t letter = 0;
  for (const char c : text) {
    if (c != toLower(c)) mask |= std::uint64_t{1} << letter;
    if (isLetter(c)) ++letter;
  }
  return mask;
}

std::string withCapitals(std::string text, Exact capitals) {
  auto mask = static_cast<std::uint64_t>(std::fmod(std::abs(capitals), 0x1p60L));
  for (char& c : text) {
    if (!isLetter(c)) continue;
    if (mask % 2 == 1) c = toUpper(c);
    mask /= 2;
  }
  return text;
}

}  // namespace

Tag tagOf(Type type) {
  switch (type) {
    case Type::Undefined: return kUndefined;
    case Type::Boolean: return kBoolean;
    case Type::Integer: return kInteger;
    case Type::Real: return kReal;
    case Type::String: return kString;
    case Type::List: return kList;
    case Type::Record: return kRecord;
    case Type::AbsoluteTime:
    case Type::RelativeTime: return kTime;
    default: return kError;
  }
}

Formula Symbolic::isNumber() const { return is[kBoolean] || is[kInteger] || is[kReal]; }

Formula Symbolic::isTrue() const {
  Formula any = is[kBoolean] && truth;
  any = any || (is[kInteger] && !equal(integer, 0));
  return any || (is[kReal] && (isNan || !equal(real, 0)));
}

Formula Symbolic::isFalse() const {
  const Formula number = isNumber();
  return number && !isTrue();
}

Formula Symbolic::asInteger() const {
  if (is[kBoolean].isFalse()) return integer;
  const Formula one = truth.graph().integer(1);
  const Formula bit = ite(truth, one, truth.graph().integer(0));
  return is[kInteger].isFalse() ? bit : ite(is[kBoolean], bit, integer);
}

Symbolic choose(Formula condition, const Symbolic& a, const Symbolic& b) {
  if (condition.isConstant()) return condition.isTrue() ? a : b;
  Symbolic result;
  for (std::size_t tag = 0; tag < kTagCount; ++tag) result.is[tag] = ite(condition, a.is[tag], b.is[tag]);
  const auto merge = [&](Formula Symbolic::*member, std::initializer_list<Tag> tags) {
    const auto lacks = [&tags](const Symbolic& value) {
      return std::ranges::all_of(tags, [&value](Tag tag) { return value.is[tag].isFalse(); });
    };
    if (lacks(a) || lacks(b)) {
      result.*member = lacks(a) ? b.*member : a.*member;
    } else {
      result.*member = ite(condition, a.*member, b.*member);
    }
  };
  merge(&Symbolic::truth, {kBoolean});
  merge(&Symbolic::integer, {kInteger});
  for (const auto member : {&Symbolic::real, &Symbolic::isNan, &Symbolic::isInfinite}) merge(member, {kReal});
  for (const auto member : {&Symbolic::word, &Symbolic::capitals}) merge(member, {kString});
  merge(&Symbolic::token, {kList, kRecord, kTime});
  return result;
}

Formula areSameStrings(const Symbolic& a, const Symbolic& b) {
  const Formula words = equal(a.word, b.word);
  return words && equal(a.capitals, b.capitals);
}

bool areConstants(const std::vector<Symbolic>& values) {
  return std::ranges::all_of(values, [](const Symbolic& value) { return value.constant.has_value(); });
}

Formula areSame(const Symbolic& a, const Symbolic& b) {
  Graph& graph = a.truth.graph();
  Formula any = graph.truth(false);
  for (std::size_t tag = 0; tag < kTagCount; ++tag) {
    Formula both = a.is[tag] && b.is[tag];
    if (both.isFalse()) continue;
    if (tag == kBoolean) both = both && equal(a.truth, b.truth);
    if (tag == kInteger) both = both && equal(a.integer, b.integer);
    if (tag == kReal) both = both && ite(a.isNan, b.isNan, !b.isNan && equal(a.real, b.real));
    if (tag == kString) both = both && areSameStrings(a, b);
    if (tag >= kList) {
      const Formula alike = graph.apply("alike", {a.token, b.token}, FormulaSort::Bool);
      both = both && (equal(a.token, b.token) || alike);
    }
    any = any || both;
  }
  return any;
}

Symbolic Symbols::blank(Tag tag) {
  Symbolic value;
  const Formula no = graph_.truth(false);
  value.is.fill(no);
  value.is[tag] = graph_.truth(true);
  value.truth = value.isNan = value.isInfinite = no;
  value.integer = value.word = value.capitals = value.token = graph_.integer(0);
  value.real = graph_.real(0);
  return value;
}

void Symbols::setString(Symbolic& value, std::string_view text) {
  const auto [word, isNewWord] = wordNumbers_.try_emplace(toLower(text), words_.size());
  if (isNewWord) words_.push_back(word->first);
  const bool masked = countLetters(text) <= kMostMaskedLetters;
  const Exact number = text == word->first ? 0 : strings_.size() + 1;
  const auto [capitals, isNew] =
      capitalsOf_.try_emplace(std::string(text), masked ? maskOfCapitals(text) : number);
  if (isNew) strings_.emplace_back(text);
  value.word = graph_.integer(word->second);
  value.capitals = graph_.integer(capitals->second);
}

Symbolic Symbols::constant(const Value& value) {
  const Tag tag = tagOf(value.type());
  Symbolic result = blank(tag);
  result.constant = value;
  if (tag == kBoolean) result.truth = graph_.truth(value.asBoolean());
  if (tag == kInteger) result.integer = graph_.integer(value.asInteger());
  if (tag == kString) setString(result, value.asString());
  if (tag == kReal) {
    const double number = value.asReal();
    result.isNan = graph_.truth(std::isnan(number));
    result.isInfinite = graph_.truth(std::isinf(number));
    if (!std::isnan(number))
      result.real = graph_.real(std::clamp<Exact>(number, -kBeyondDoubles, kBeyondDoubles));
  }
  if (tag >= kList) {
    const auto known = std::find(tokens_.begin(), tokens_.end(), value);
    result.token = graph_.integer(known - tokens_.begin());
    if (known == tokens_.end()) tokens_.push_back(value);
  }
  return result;
}

Symbolic Symbols::boolean(Formula truth) {
  if (truth.isConstant()) return constant(Value::boolean(truth.isTrue()));
  Symbolic value = blank(kBoolean);
  value.truth = truth;
  return value;
}

Symbolic Symbols::integer(Formula number) {
  Symbolic value = blank(kInteger);
  value.integer = number;
  return value;
}

Symbolic Symbols::real(Formula number) {
  Symbolic value = blank(kReal);
  value.real = number;
  return value;
}

Symbolic Symbols::anyValue(const std::string& name, const std::vector<Formula>& arguments,
                           std::vector<Tag> tags, const std::vector<Formula>* wordArguments) {
  if (tags.empty()) tags = {kUndefined, kError, kBoolean, kInteger, kReal, kString, kList, kRecord, kTime};
  const auto part = [&](std::string_view suffix, FormulaSort sort, Bounds bounds = unbounded()) {
    return graph_.apply(cat(name, '.', suffix), wordArguments != nullptr ? *wordArguments : arguments, sort,
                        bounds);
  };
  Symbolic value = blank(tags.front());
  // Truths, unlike a number, leave the choice to the solver's fastest part.
  Formula noneYet = graph_.truth(true);
  for (const Tag tag : tags) {
    const Formula chosen =
        tag == tags.back() ? graph_.truth(true) : part(cat("is", int{tag}), FormulaSort::Bool);
    value.is[tag] = noneYet && chosen;
    noneYet = noneYet && !chosen;
    if (tag == kBoolean) value.truth = part("truth", FormulaSort::Bool);
    if (tag == kInteger) value.integer = part("integer", FormulaSort::Int, kInt64Bounds);
    if (tag >= kList) value.token = graph_.apply(name + ".token", arguments, FormulaSort::Int);
    if (tag == kString) {
      value.word = part("word", FormulaSort::Int);
      value.capitals = graph_.apply(name + ".capitals", arguments, FormulaSort::Int, {0, unbounded().most});
    }
    if (tag == kReal) {
      value.isNan = part("nan", FormulaSort::Bool);
      value.real = part("real", FormulaSort::Real, {-kBeyondDoubles, kBeyondDoubles});
      value.isInfinite = equal(magnitude(value.real), kBeyondDoubles);
    }
  }
  return value;
}

void Symbols::identify(const Symbolic& value, bool withCapitals, std::vector<Formula>& arguments) {
  const Formula zero = graph_.integer(0);
  Formula tag = zero;
  for (std::size_t each = 1; each < kTagCount; ++each) tag = ite(value.is[each], graph_.integer(each), tag);
  Formula whole = ite(value.is[kList] || value.is[kRecord] || value.is[kTime], value.token, zero);
  whole = ite(value.is[kString], value.word, whole);
  whole = ite(value.is[kBoolean] || value.is[kInteger], value.asInteger(), whole);
  // Zeros and NaNs come with either sign, which we do not follow: one is like no other.
  const Formula signUnknown = value.is[kReal] && (value.isNan || equal(value.real, 0));
  if (!signUnknown.isFalse()) whole = ite(signUnknown, graph_.variable(FormulaSort::Int), whole);
  arguments.insert(arguments.end(), {tag, whole, ite(value.is[kReal], value.real, graph_.real(0))});
  if (withCapitals) arguments.push_back(ite(value.is[kString], value.capitals, zero));
}

Formula Symbols::asReal(const Symbolic& value) {
  if ((value.is[kBoolean] || value.is[kInteger]).isFalse()) return value.real;
  const Formula converted = arithmetic_.rounded(value.asInteger());
  return value.is[kReal].isFalse() ? converted : ite(value.is[kReal], value.real, converted);
}

void Symbols::watch(const Symbolic& value, TextShape shape) {
  if (!value.is[kString].isFalse()) watched_.push_back({value.word, value.capitals, shape});
}

void Symbols::updateStringFacts() {
  for (Watched& watched : watched_) {
    for (; watched.wordsDone < words_.size(); ++watched.wordsDone) {
      const std::string& word = words_[watched.wordsDone];
      const Formula isIt = equal(watched.word, watched.wordsDone);
      if (!hasShape(word, watched.shape)) {
        graph_.assume(!isIt);
      } else if (const std::size_t letters = countLetters(word); letters <= kMostMaskedLetters) {
        graph_.assume(implies(isIt, watched.capitals < std::ldexp(1.0L, static_cast<int>(letters))));
      }
    }
  }
}

std::string Symbols::stringIn(const Model& model, const Symbolic& value, TextShape shape,
                              Invented& invented) const {
  const Exact word = model(value.word);
  const Exact capitals = model(value.capitals);
  if (word >= 0 && word < words_.size()) {
    const std::string& letters = words_[static_cast<std::size_t>(word)];
    for (const auto& [text, known] : capitalsOf_) {
      if (known == capitals && equalsIgnoreCase(text, letters)) return text;
    }
    return withCapitals(letters, capitals);
  }
  for (std::size_t index = 0; !invented.contains(word); ++index) {
    std::string name = exampleName(index, shape);
    if (!wordNumbers_.contains(name) && !hasItem(invented, name, &Invented::value_type::second))
      invented.emplace(word, std::move(name));
  }
  return withCapitals(invented[word], capitals);
}

Value Symbols::valueIn(const Model& model, const Symbolic& value, TextShape shape, Invented& invented) const {
  if (value.constant) return *value.constant;
  const auto has = [&](Tag tag) { return model(value.is[tag]) != 0; };
  if (has(kUndefined)) return {};
  if (has(kError)) return Value::error();
  if (has(kBoolean)) return Value::boolean(model(value.truth) != 0);
  if (has(kString)) return Value::string(stringIn(model, value, shape, invented));
  if (has(kInteger)) {
    return Value::integer(
        static_cast<std::int64_t>(std::clamp(model(value.integer), kInt64Bounds.least, kInt64Bounds.most)));
  }
  if (has(kReal)) return Value::real(model(value.isNan) != 0 ? NAN : static_cast<double>(model(value.real)));
  if (const Exact token = model(value.token); token >= 0 && token < tokens_.size()) {
    const Value& known = tokens_[static_cast<std::size_t>(token)];
    if (has(tagOf(known.type()))) return known;
  }
  if (has(kTime)) return Value::relativeTime(1);
  return Value::compound(has(kList) ? classad::Expr::list({}) : classad::Expr::record({}));
}

}  // namespace condor_policy::solve
