// Makes a counterexample of a witness: real-looking ads, and what happens to them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/choice.h"
#include "engine/prove/inquiry.h"

namespace condor_policy::prove {

class Story {
 public:
  Story(const Property& property, const Scenario& scenario, solve::Witness witness);

  // An ad as its own daemon holds it, and as the collector or the queue shows it.
  const classad::Ad& ad(AdId id) const { return ads_[id]; }
  classad::Ad published(AdId id) const;
  void set(AdId id, classad::Name name, const classad::Expr& expr) { ads_[id] = ads_[id].with(name, expr); }
  std::string nameOf(AdId slot) const;
  const SlotKind& kindOf(AdId slot) const { return *scenario_.parts()[slot].kind; }
  classad::Context contextAt(AdId id) const;
  // Seconds since the first moment.
  std::int64_t ageAt(AdId id) const;
  // "after 2 h"
  std::string when(AdId id) const;
  classad::Value valueOf(const classad::Expr& expr, AdId my, std::optional<AdId> target = {}) const;
  bool holds(const classad::Expr& expr, AdId my, std::optional<AdId> target = {}) const {
    return valueOf(expr, my, target).isTrue();
  }

  // The job or slot as it is in this ad, with what the witness needs of it at any moment.
  void introduce(AdId id, const std::string& role);
  void tell(std::string text) { result_.events.push_back({std::move(text)}); }
  // Cites a knob as a whole, or its terms that decide its value in these ads.
  void tell(std::string text, const pool::Daemon& daemon, const pool::Knob& knob);
  void tell(std::string text, const pool::Daemon& daemon, const pool::Knob* knob, AdId my,
            std::optional<AdId> target);
  // The last event is the cause, unless its knob is built in and an earlier one has been blamed.
  void blame();

  // Runs the matchmaker, for a job and the slots given, with the priorities of the witness. False if its
  // choice is not as expected.
  bool negotiate(const Negotiator& negotiator, AdId job, std::optional<AdId> claimedSlot,
                 std::vector<classad::Ad> slots,
                 const std::function<bool(const negotiator::Choice&)>& isAsExpected);

  Counterexample& result() { return result_; }

 private:
  classad::Ad finishedSlot(AdId id, const NameSet& read) const;
  classad::Ad finishedJob(AdId id) const;
  bool isWorthSaying(const solve::ChosenAttribute& choice) const;

  const Property& property_;
  const Scenario& scenario_;
  solve::Witness witness_;
  std::vector<classad::Ad> ads_;
  bool blamed_ = false;
  Counterexample result_;
};

// Tells what the witness shows, and replays it on the engine. False if the engine does otherwise.
using Teller = std::function<bool(Story&)>;

struct Attempt {
  bool impossible = false;
  std::optional<Counterexample> counterexample = {};
};

Attempt attempt(Inquiry& inquiry, const Scenario& scenario, const Teller& teller);

}  // namespace condor_policy::prove
