#include "engine/solve/candidates.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

using classad::Value;
using facts::AttributeType;

constexpr std::string_view kExampleDomain = "@example.org";
// Ten years. A larger constant that a date is compared with is itself a date.
constexpr double kLongestAge = 3e8;
// No search gets further, and listing candidates costs the square of their number.
constexpr std::size_t kMostSeeds = 2000;

const Hint& hintAbout(std::string_view name, const Hints& hints) {
  static const Hint kNone;
  const Hint* const hint = valueAt(hints.byName, name);
  return hint != nullptr ? *hint : kNone;
}

class CandidateList {
 public:
  CandidateList(VariableId variable, const World& world, const Hints& hints, const Assignment& assignment)
      : domain_(world.variables()[variable].domain),
        hint_(hintAbout(variable == kClock ? "CurrentTime" : std::string_view(domain_.name), hints)),
        now_(static_cast<double>(world.timeIn(assignment))),
        seeds_(hint_.constants) {
    seeds_.resize(std::min(seeds_.size(), kMostSeeds));
    const std::vector<VariableId>& related = world.variables()[variable].related;
    for (const auto& [other, setting] : assignment) {
      if (other == variable || other == kClock || !setting) continue;
      const std::string& name = world.variables()[other].domain.name;
      const auto isIt = [&name](const std::string& peer) { return equalsIgnoreCase(peer, name); };
      if (hasItem(related, other)) {
        tied_.push_back(*setting);
      } else if (std::ranges::any_of(hint_.peers, isIt)) {
        seeds_.push_back(*setting);
      }
    }
    add(world.ordinary(variable, assignment));
  }

  std::vector<AttributeValue> build() && {
    for (const Value& value : tied_) addLike(value);
    // A law fixes the name in this address, so only its domain is left to choose.
    if (domain_.shape == TextShape::Address && !tied_.empty()) {
      const std::string name(localPart(tied_.front().toString().value_or("")));
      for (const Value& seed : seeds_) {
        const std::string text = seed.toString().value_or("");
        if (hasText(text, "@")) addString(cat(name, '@', textAfter(text, "@")));
      }
      if (!seeds_.empty()) addString(name + "@example.net");
      return std::move(list_);
    }
    if (domain_.typical) add(domain_.typical);
    // Another person makes a better example than a name pieced together from some constant.
    if (domain_.shape != TextShape::Any) addString(exampleName(1, domain_.shape));
    if (const auto all = domain_.enumerate()) {
      for (const Value& seed : seeds_) add(seed);
      for (const AttributeValue& setting : *all) add(setting);
    } else if (domain_.date) {
      addDates();
    } else {
      addNearSeeds();
      addOthers();
    }
    return std::move(list_);
  }

 private:
  void add(const AttributeValue& setting) {
    if (domain_.contains(setting)) addOnce(list_, setting);
  }

  void addNumber(double number) {
    if (!(std::abs(number) < 0x1p62)) return;
    const bool real = domain_.type == AttributeType::Real ||
                      (domain_.type == AttributeType::Unknown && number != std::floor(number));
    add(real ? Value::real(number) : Value::integer(static_cast<std::int64_t>(number)));
  }

  void addString(std::string_view text) {
    if (text.empty() && domain_.shape != TextShape::Any) return;
    if (domain_.shape == TextShape::BareName) {
      if (!localPart(text).empty()) add(Value::string(std::string(localPart(text))));
    } else if (domain_.shape != TextShape::Address) {
      add(Value::string(std::string(text)));
    } else if (!hasText(text, "@")) {
      add(Value::string(cat(text, kExampleDomain)));
      if (hasText(text, ".") && !text.ends_with('.')) add(Value::string(cat("alice@", text)));
    } else {
      add(Value::string(cat(text.starts_with('@') ? "alice" : "", text,
                            text.ends_with('@') ? kExampleDomain.substr(1) : "")));
    }
  }

  void addLike(const Value& value) {
    if (value.type() == classad::Type::String) {
      addString(value.asString());
    } else if (value.type() == classad::Type::Boolean) {
      add(value);
    } else if (const auto number = value.toNumber()) {
      addNumber(*number);
    }
  }

  void addDates() {
    addNumber(now_);
    for (const double factor : {2.0, 1.0, 0.5}) {
      for (const Value& seed : seeds_) {
        const double number = seed.toNumber().value_or(0);
        addNumber(number < kLongestAge ? now_ - number * factor : number - 3600 * 2 * (factor - 1));
      }
    }
    for (const Value& seed : seeds_) addNumber(now_ - seed.toNumber().value_or(0) - 1);
    for (const double age : {60, 3600, 86400, 30 * 86400, -3600}) addNumber(now_ - age);
  }

  // The constants themselves, then round numbers beyond them, then their next neighbours.
  void addNearSeeds() {
    std::vector<double> numbers;
    for (const Value& seed : seeds_) {
      addLike(seed);
      if (const auto number = seed.toNumber(); number && seed.type() != classad::Type::Boolean)
        numbers.push_back(*number);
    }
    const bool whole = domain_.type != AttributeType::Real;
    for (const double number : numbers) {
      addNumber(number * 2);
      addNumber(whole && number == std::floor(number) ? std::floor(number / 2) : number / 2);
    }
    for (const double number : numbers) {
      for (const double other : {number + 1, number - 1, number * 4}) addNumber(other);
    }
  }

  void addOthers() {
    const bool strings = hasItem(seeds_, classad::Type::String, &Value::type);
    if (strings) addStrings();
    if (!hint_.numeric) {
      add(Value::boolean(true));
      add(Value::boolean(false));
    }
    const double typical = domain_.typical.value_or(Value()).toNumber().value_or(0.5);
    for (const double number :
         {typical * 2, typical * 4, 1.0, 0.0, 2.0, 10.0, typical * 64, 1e4, 1e7, -1.0}) {
      addNumber(number);
    }
    // It may be a date that the site publishes, such as when a glidein retires.
    if (hint_.numeric && !domain_.standard) addNumber(now_ + 30 * 86400);
    if (!strings) addStrings();
  }

  void addStrings() {
    for (std::size_t index = 0; index < (domain_.shape == TextShape::Any ? 1U : 3U); ++index) {
      addString(exampleName(index, domain_.shape));
    }
    for (const Value& seed : seeds_) {
      if (seed.type() != classad::Type::String) continue;
      const std::string lower = toLower(seed.asString());
      const std::string otherCase = lower != seed.asString() ? lower : toUpper(lower);
      if (otherCase != seed.asString()) addString(otherCase);
    }
  }

  const Domain& domain_;
  const Hint& hint_;
  double now_;
  std::vector<Value> seeds_;
  // The values of the attributes that a law ties it to.
  std::vector<Value> tied_;
  std::vector<AttributeValue> list_;
};

}  // namespace

std::vector<AttributeValue> candidatesFor(VariableId variable, const World& world, const Hints& hints,
                                          const Assignment& assignment) {
  return CandidateList(variable, world, hints, assignment).build();
}

std::string_view localPart(std::string_view address) { return address.substr(0, address.find('@')); }

std::string exampleName(std::size_t index, TextShape shape) {
  constexpr std::array<std::string_view, 5> kPeople = {"alice", "bob", "carol", "dave", "erin"};
  if (shape != TextShape::BareName && shape != TextShape::Address)
    return index == 0 ? "other" : cat("other", index + 1);
  return cat(index < kPeople.size() ? std::string(kPeople[index]) : cat("user", index + 1),
             shape == TextShape::Address ? kExampleDomain : "");
}

}  // namespace condor_policy::solve
