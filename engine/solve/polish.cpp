#include "engine/solve/polish.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "engine/solve/candidates.h"
#include "engine/solve/ordinary.h"
#include "engine/solve/trial.h"
#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

using classad::Value;

// Counted in nodes evaluated. Past it a witness is still right, only less tidy.
constexpr std::size_t kMostPolishingWork = 600'000;
constexpr int kPolishingPasses = 2;
constexpr int kMostRoundedDigits = 4;

// The number to one, two and more significant digits, both down and up. A date is rounded as an age.
std::vector<AttributeValue> roundings(const Value& value, double origin) {
  std::vector<AttributeValue> rounded;
  const double number = value.toNumber().value_or(origin) - origin;
  if (value.type() == classad::Type::Boolean || number == 0 || std::abs(number) > 1e18) return rounded;
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(number))));
  for (int exponent = magnitude; exponent > magnitude - kMostRoundedDigits; --exponent) {
    const double scale = std::pow(10.0, std::abs(exponent));
    const double units = exponent >= 0 ? number / scale : number * scale;
    for (const double whole : {std::floor(units), std::ceil(units)}) {
      const double near = origin + (exponent >= 0 ? whole * scale : whole / scale);
      rounded.emplace_back(value.type() == classad::Type::Real ? Value::real(near)
                                                               : Value::integer(std::llround(near)));
    }
  }
  return rounded;
}

class Polisher {
 public:
  Polisher(World& world, const Hints& hints, Assignment assignment)
      : world_(world), hints_(hints), assignment_(std::move(assignment)), trial_(world, assignment_) {}

  std::optional<Witness> run() {
    for (int pass = 0; pass < kPolishingPasses && simplifyEach(); ++pass) {
    }
    for (VariableId variable = 0; variable < world_.variables().size(); ++variable) lower(variable);
    const TrialResult finding = check(assignment_);
    Trial replay(world_, assignment_, completedBases());
    for (const Condition& condition : world_.question().conditions) {
      if (replay.check(condition).status != Status::Holds) return std::nullopt;
    }
    Witness witness{.names = mapEach(world_.question().subjects, &Subject::name),
                    .ads = replay.ads(),
                    .now = world_.timeIn(assignment_),
                    .version = world_.question().options.version,
                    .seed = world_.question().options.seed};
    listChoices(finding.reads, witness);
    return witness;
  }

 private:
  // Variables that are read and have no setting get their ordinary one.
  TrialResult check(Assignment& assignment) {
    for (;;) {
      work_ += hints_.size + 20;
      trial_.moveTo(assignment);
      TrialResult finding = trial_.checkAll();
      if (finding.status != Status::Pending) return finding;
      for (const VariableId variable : finding.reads) {
        assignment.try_emplace(variable, world_.ordinary(variable, assignment));
      }
    }
  }

  // Whether the conditions still hold with one setting changed. If so, `changed_` is that assignment.
  bool holdsWith(VariableId variable, const AttributeValue& setting) {
    if (work_ > kMostPolishingWork || !world_.variables()[variable].domain.contains(setting)) return false;
    Assignment& other = changed_ = assignment_;
    other[variable] = setting;
    if (check(other).status == Status::Holds) return true;
    // User cannot change without Owner.
    for (const VariableId partner : world_.variables()[variable].related) {
      other.erase(partner);
      for (const AttributeValue& candidate : candidatesFor(partner, world_, hints_, other)) {
        if (!setting || !candidate || setting->type() != classad::Type::String ||
            candidate->type() != classad::Type::String ||
            localPart(setting->asString()) != localPart(candidate->asString())) {
          continue;
        }
        other[partner] = candidate;
        if (check(other).status == Status::Holds) return true;
      }
    }
    return false;
  }

  bool simplify(VariableId variable) {
    const AttributeValue current = assignment_[variable];
    if (current == world_.ordinary(variable, assignment_)) return false;
    std::vector<AttributeValue> simpler = candidatesFor(variable, world_, hints_, assignment_);
    if (current) {
      const bool date = world_.variables()[variable].domain.date;
      addAll(simpler, roundings(*current, date ? static_cast<double>(world_.timeIn(assignment_)) : 0));
    }
    for (const AttributeValue& setting : simpler) {
      if (setting == current) break;
      if (holdsWith(variable, setting)) {
        std::swap(assignment_, changed_);
        return true;
      }
    }
    return false;
  }

  // Brings a number with limits down to where the conditions begin to hold: a length of time exactly, since
  // the earliest moment is the one to tell of, and an amount to within a half.
  void lower(VariableId variable) {
    const Domain& domain = world_.variables()[variable].domain;
    const auto current = assignment_.find(variable);
    if (!domain.limited || domain.type != facts::AttributeType::Integer || current == assignment_.end())
      return;
    std::int64_t holds = current->second.value_or(Value()).toInteger().value_or(0);
    std::int64_t fails = domain.typical.value_or(Value()).toInteger().value_or(0);
    while (holds - fails > 1) {
      const std::int64_t next = domain.duration ? std::midpoint(fails, holds) : holds / 2;
      if (next <= fails) break;
      Assignment other = assignment_;
      other[variable] = Value::integer(next);
      const bool stillHolds = check(other).status == Status::Holds;
      (stillHolds ? holds : fails) = next;
      if (stillHolds) assignment_ = std::move(other);
    }
  }

  bool simplifyEach() {
    bool simplified = false;
    for (VariableId variable = 0; variable < world_.variables().size(); ++variable) {
      if (assignment_.contains(variable) && simplify(variable)) simplified = true;
    }
    return simplified;
  }

  // The fixed parts, with the ordinary values of the free attributes that every ad has and nothing read.
  std::vector<classad::Ad> completedBases() const {
    std::vector<classad::Ad> bases;
    const Question& question = world_.question();
    for (AdId ad = 0; ad < question.subjects.size(); ++ad) {
      classad::AdBuilder builder(world_.fixedPart(ad));
      const auto complete = [&](std::string_view name) {
        const Subject& owner = question.subjects[world_.ownerOf(ad, name)];
        const std::optional<Domain> domain = domainOf(owner, name, question.options);
        if (const AttributeValue setting =
                domain ? domain->ordinary(world_.timeIn(assignment_)) : std::nullopt) {
          builder.set(name, *setting);
        }
      };
      for (const Ordinary& ordinary : allOrdinary()) {
        if (ordinary.kind == question.subjects[ad].kind) complete(ordinary.name);
      }
      for (std::optional<AdId> each = ad; each; each = question.subjects[*each].sameAs) {
        for (const Limit& limit : question.subjects[*each].limits) complete(limit.name);
      }
      bases.push_back(builder.build());
    }
    return bases;
  }

  // Whether some other setting would make the conditions fail.
  bool matters(VariableId variable) {
    std::size_t tried = 0;
    for (const AttributeValue& setting : candidatesFor(variable, world_, hints_, assignment_)) {
      if (setting == assignment_[variable]) continue;
      if (!holdsWith(variable, setting)) return true;
      ++tried;
    }
    return tried == 0;
  }

  void listChoices(const std::vector<VariableId>& reads, Witness& witness) {
    std::set<VariableId> seen;
    for (const VariableId id : reads) {
      if (!seen.insert(id).second) continue;
      const AttributeValue setting = assignment_[id];
      const bool ordinary = setting == world_.ordinary(id, assignment_);
      const Variable& variable = world_.variables()[id];
      if (id == kClock) {
        witness.clockMatters = !ordinary;
      } else if (!ordinary || (!onlyPassedOver(id, reads) && matters(id))) {
        witness.choices.push_back(
            {variable.ad, variable.domain.name, setting, ordinary, variable.domain.date});
      }
    }
  }

  // That the slot lacks a name which is then looked up in the job is not worth saying.
  bool onlyPassedOver(VariableId id, const std::vector<VariableId>& reads) {
    const Variable& variable = world_.variables()[id];
    const std::vector<Subject>& subjects = world_.question().subjects;
    if (assignment_[id] || subjects[variable.ad].kind != AdKind::Slot) return false;
    return std::ranges::any_of(reads, [&](VariableId read) {
      const Variable& other = world_.variables()[read];
      return read != kClock && subjects[other.ad].kind == AdKind::Job &&
             equalsIgnoreCase(other.domain.name, variable.domain.name);
    });
  }

  World& world_;
  const Hints& hints_;
  Assignment assignment_;
  Assignment changed_;
  Trial trial_;
  std::size_t work_ = 0;
};

}  // namespace

std::optional<Witness> makeWitness(World& world, const Hints& hints, Assignment assignment) {
  return Polisher(world, hints, std::move(assignment)).run();
}

}  // namespace condor_policy::solve
