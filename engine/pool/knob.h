#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/parser.h"
#include "engine/config/config.h"

namespace condor_policy::pool {

// A knob's final value as one daemon sees it, read as that daemon would read it, with the way back to the
// lines that made it. Daemon::knob() makes these, and they last as long as the pool.
class Knob {
 public:
  Knob(std::string name, config::Expansion expansion, CondorVersion version);

  const std::string& name() const { return name_; }
  const config::Expansion& expansion() const { return expansion_; }
  // Trimmed, with <unknown> for each hole.
  const std::string& text() const { return text_; }

  // HTCondor makes no difference between an empty knob and one that is not defined.
  bool isSet() const { return !text_.empty(); }
  // No part of the value is a hole.
  bool isKnown() const { return expansion_.known(); }
  // The winning assignment is the administrator's own, in a file or by --set; it may be empty.
  bool isWritten() const;
  bool isFromTemplate() const { return expansion_.setting.provider == config::Provider::Template; }
  // Neither the administrator nor a template assigns it.
  bool isDefault() const { return !isWritten() && !isFromTemplate(); }
  // What the value rests on. A claim that uses the value adds these to its own.
  const config::Grounds& grounds() const { return expansion_.grounds; }
  // Of those, a file that was not read and might change the value, or null.
  const config::Premise* mayBeChangedBy() const { return grounds().find(config::PremiseKind::UnreadFile); }

  // The winning assignment, or null for a default.
  const config::Statement* statement() const { return expansion_.setting.statement; }
  // Its name and its value. For a template both are on the `use` line, and for a default nowhere.
  Span nameSpan() const;
  Span valueSpan() const;
  // What the administrator wrote for a part of the expanded text, or for a node of expr(), through any
  // macros.
  Span spanOf(classad::Range range) const { return expansion_.spanOf(range); }
  Span spanOf(const classad::Expr& node) const { return spanOf(node.range()); }
  // "hosts/cm.conf:8", "use POLICY:Desktop at ep.conf:3", "--set", "built in" or "not set".
  std::string origin() const;

  // Empty if the knob is not set; an Unknown node if it does not parse. Ranges are in expansion().text.
  const classad::Expr& expr() const;
  // Why a knob that is set does not parse, or null.
  const classad::ParseError* parseError() const;

  // The value as a constant expression, or when it is not set the fallback in HTCondor's code. Nothing if
  // there is none, or the value is unknown, or HTCondor would refuse it.
  std::optional<bool> boolean() const;
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;

  // The items of a list, without those that have a hole.
  std::vector<std::string> list() const;
  // Every item, with its place.
  std::vector<config::TracedText> items() const { return expansion_.text.split(); }
  bool lists(std::string_view item) const;

 private:
  void parseOnce() const;
  classad::Value constant() const;

  std::string name_;
  config::Expansion expansion_;
  std::string text_;
  CondorVersion version_;
  mutable std::once_flag parsed_;
  mutable classad::Expr expr_;
  mutable std::optional<classad::ParseError> parseError_;
};

}  // namespace condor_policy::pool
