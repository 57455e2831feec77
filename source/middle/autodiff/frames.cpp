#include "middle/autodiff/frames.h"

#include <algorithm>

namespace ombre::autodiff {

using Role = ir::Frame::Role;

Frames::Frames(ir::Module& module, const ir::Body& body, const Activity& activity, const Derivative& derivative)
    : module_(module),
      caller_(body[derivative.inst].origin.frame),
      role_(derivative.isReverse ? Role::Pullback : Role::Pushforward) {
  ir::forEachInst(body, derivative.block, [&](ir::Value value) {
    if (!isWatchedValue(body, value) || !activity.dependsOnInput(value)) return;
    ir::Site& site = module.sites[ir::Watched::unpack(body[value].imm).site];
    site.dependsOnInput = true;
    if (site.kind != ir::Site::Kind::Parameter && site.kind != ir::Site::Kind::Result) return;
    ir::Frame& frame = module.frames[derived(body[value].origin).frame];
    std::vector<uint32_t>& subset = site.kind == ir::Site::Kind::Parameter ? frame.parameters : frame.results;
    if (std::ranges::count(subset, site.position) == 0) subset.push_back(site.position);
    std::ranges::sort(subset);
  });
}

ir::Origin Frames::derived(ir::Origin origin) {
  if (!origin.frame || origin.frame == caller_) return origin;
  if (const auto known = derived_.find(origin.frame); known != derived_.end()) return {origin.loc, known->second};
  const ir::Frame primal = module_.frames[origin.frame];
  const ir::Origin call = derived(primal.call);
  // A rule, and what it calls, is the user's own derivative code.
  const bool isRule = primal.role == Role::Rule ||
                      (call.frame && call.frame != caller_ && module_.frames[call.frame].role == Role::Rule);
  const ir::FrameId frame = module_.frames.add({primal.function, call, isRule ? Role::Rule : role_, origin.frame});
  derived_[origin.frame] = frame;
  return {origin.loc, frame};
}

}  // namespace ombre::autodiff
