#include "middle/pipeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "ir/trace.h"
#include "middle/autodiff/autodiff.h"
#include "middle/flatten/flatten.h"
#include "middle/opt/passes.h"

namespace ombre::middle {
namespace {

/// Each round of unrolling makes indices constant, and each scalar replacement may make bounds so.
constexpr int kMostRounds = 4;

/// A smaller group has nothing to gain from its lanes working together.
constexpr uint32_t kFewestLanes = 8;

class Pipeline {
 public:
  Pipeline(ir::Module& module, const Options& options) : module_(module), options_(options) {}

  ir::Body run(const ir::EntryPoint& entry) {
    const bool isFixed = std::ranges::count(entry.groupSizeConstants, ir::GlobalId()) == 3;
    const uint32_t threads = isFixed ? entry.groupSize[0] * entry.groupSize[1] * entry.groupSize[2] : 0;
    opt::Target target = options_.target;
    if (isFixed) target.groupSize = entry.groupSize;
    // Only compute shaders are sure to have subgroup operations, and no helper lanes, whose writes would be lost.
    target.subgroups = target.subgroups && entry.stage == Stage::Compute && (!isFixed || threads >= kFewestLanes);
    const autodiff::Options derivatives{target.subgroups,        threads,
                                        options_.localBytes / 4, options_.reportsFailures,
                                        options_.reportTape,     options_.report};

    take("flatten", flatten::flatten(module_, entry.function, options_.watching));
    const bool areIndependent = opt::threadsAreIndependent(module_, body_);
    take("copy elision", opt::elideCopies(module_, body_));
    settle();
    if (take("resource selection", opt::selectResources(module_, body_))) settle();
    if (options_.prepare) take("preparation", options_.prepare(module_, body_));
    while (take("differentiate", autodiff::differentiate(module_, body_, derivatives))) settle();
    if (options_.adapt) take("adaptation", options_.adapt(module_, body_));
    take("scalar replacement by selects", opt::replaceScalars(module_, body_, opt::Indices::Any));
    take("push constant selection", opt::selectPushedElements(module_, body_));
    take("jump threading", opt::threadJumps(module_, body_));
    take("redundant load elimination", opt::removeRedundantLoads(module_, body_));
    take("loop fusion", opt::fuseLoops(module_, body_));
    take("zero-safe multiplication", opt::expandZeroSafeMultiplies(module_, body_));
    take("loop unrolling past exits", opt::unrollLoops(module_, body_, opt::Loops::WithExits));
    const bool mayBeNarrow = target.subgroups && target.mayBeCpu, mayCoarsen = mayBeNarrow && areIndependent;
    std::optional<opt::Coarsened> interleaved =
        mayCoarsen ? opt::interleaveThreads(module_, body_, target) : std::nullopt;
    if (interleaved) {
      ir::Body plain = std::move(body_);
      take("thread interleaving", std::move(interleaved->body));
      shareAmongLanes(target);
      interleaved->body = std::exchange(body_, std::move(plain));
    }
    shareAmongLanes(target);
    if (target.subgroups && (!isFixed || threads >= target.gpuLanes))
      take("store coalescing", opt::coalesceStores(module_, body_, target));
    if (mayCoarsen) take("thread coarsening", opt::coarsenThreads(module_, body_, interleaved, target));
    if (target.mayBeCpu) take("contraction", opt::contractProducts(module_, body_));
    if (mayBeNarrow) take("CPU idioms", opt::useCpuIdioms(module_, body_, target));
    checkDepth(body_.entry, 0);
    return std::move(body_);
  }

 private:
  void shareAmongLanes(const opt::Target& target) {
    if (target.subgroups) take("lockstep", opt::keepLanesInStep(module_, body_, target));
    take("atomic merging", opt::mergeAtomics(module_, body_, target));
  }

  void settle() {
    const auto replaceScalars = [&] {
      return take("scalar replacement", opt::replaceScalars(module_, body_, opt::Indices::Constant));
    };
    const auto unroll = [&] {
      return take("loop unrolling", opt::unrollLoops(module_, body_, opt::Loops::TinyOrOverArrays));
    };
    replaceScalars();
    for (int round = 0; round < kMostRounds && unroll(); ++round) replaceScalars();
  }

  void checkDepth(ir::BlockId block, uint32_t depth) const {
    for (const ir::Value value : body_[block].insts) {
      if (!body_[value].blocks[0]) continue;
      if (depth == limits::kControlFlowDepth) {
        throw ir::refusalAt(module_, body_[value].origin,
                            fmt::format("control flow nests past the limit of {} here, where the scope of a variable "
                                        "that follows a `return` or `break` counts as nested; use a loop or a table",
                                        limits::kControlFlowDepth));
      }
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner) checkDepth(inner, depth + 1);
    }
  }

  bool take(std::string_view pass, std::optional<ir::Body> result) {
    if (!result) return false;
    body_ = std::move(*result);
    opt::removeDeadCode(module_, body_);
    if (options_.observe) options_.observe(pass, body_);
    return true;
  }

  ir::Module& module_;
  const Options& options_;
  ir::Body body_;
};

}  // namespace

ir::Body compile(ir::Module& module, const ir::EntryPoint& entry, const Options& options) {
  return Pipeline(module, options).run(entry);
}

}  // namespace ombre::middle
