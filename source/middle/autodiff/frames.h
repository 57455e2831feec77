#pragma once

#include <unordered_map>

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// Gives the code of one derivative frames of its own, beside those of the calls that it was made from.
class Frames {
 public:
  Frames(ir::Module& module, const ir::Body& body, const Activity& activity, const Derivative& derivative);

  /// Where the derivative of an instruction from `origin` stands.
  ir::Origin derived(ir::Origin origin);

 private:
  ir::Module& module_;
  ir::FrameId caller_;
  ir::Frame::Role role_;
  std::unordered_map<ir::FrameId, ir::FrameId> derived_;
};

}  // namespace ombre::autodiff
