#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/classad/trace.h"

namespace condor_policy::classad {

// Writes a Trace as the evaluator opens and closes nodes.
class Recorder {
 public:
  void open(const Expr& expr);
  // The value must own its content.
  void close(Value value);
  // Whether the innermost open node has a step.
  bool isRecording() const { return unrecorded_ == 0; }

  // About the innermost open node.
  void setFoundIn(Side side);
  void setCause(std::string_view cause);

  Trace finish() && { return std::move(trace_); }

 private:
  friend class OwnerChange;

  // Whose text the nodes now being evaluated are part of.
  struct Owner {
    std::string_view name;
    Side side = Side::My;
    bool inText = true;
  };

  Trace trace_;
  std::vector<std::size_t> open_;
  std::size_t unrecorded_ = 0;
  Owner owner_;
};

// While it lives, nodes have another owner. With no recorder it does nothing.
class OwnerChange {
 public:
  // To an attribute of one of the two ads.
  OwnerChange(Recorder* recorder, std::string_view name, Side side) : recorder_(recorder) {
    if (recorder_ != nullptr) before_ = std::exchange(recorder_->owner_, {name, side});
  }
  // To a text that is not the owner's.
  explicit OwnerChange(Recorder* recorder) : recorder_(recorder) {
    if (recorder_ == nullptr) return;
    before_ = recorder_->owner_;
    recorder_->owner_.inText = false;
  }
  OwnerChange(const OwnerChange&) = delete;
  ~OwnerChange() {
    if (recorder_ != nullptr) recorder_->owner_ = before_;
  }

 private:
  Recorder* recorder_;
  Recorder::Owner before_;
};

}  // namespace condor_policy::classad
