#pragma once

#include "ir/nesting.h"
#include "ir/rewriter.h"

namespace ombre::watch {

/// A rewriter that handles Watches together where no branch, loop or printf lies between them.
class WatchRuns : public ir::Rewriter {
 protected:
  WatchRuns(Mapping& mapping, bool keepWatches) : Rewriter(mapping), nesting_(old), keepWatches_(keepWatches) {}

  virtual bool wants(ir::Value watch) const = 0;
  /// Gets old Watches, in order, whose operands are all mapped.
  virtual void take(ir::Values run) = 0;

 private:
  void rewrite(ir::Value value) final {
    const bool isWatch = old.op(value) == ir::Op::Watch;
    if (old[value].blocks[0] || old.op(value) == ir::Op::Print) endRun();
    if (isWatch && wants(value)) run_.push_back(value);
    if (!isWatch || keepWatches_) copy(value);
    if (value == old[nesting_.blockOf(value)].insts.back()) endRun();
  }

  void endRun() {
    const ir::Origin where = b.origin;
    if (!run_.empty()) take(std::exchange(run_, {}));
    b.origin = where;
  }

  ir::Nesting nesting_;
  bool keepWatches_;
  std::vector<ir::Value> run_;
};

}  // namespace ombre::watch
