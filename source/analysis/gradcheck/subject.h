#pragma once

#include "analysis/gradcheck/shared.h"
#include "analysis/oracle/shapes.h"
#include "analysis/wrapper/wrapper.h"
#include "ir/reach.h"

namespace ombre::gradcheck {

using wrapper::Wrapper;

/// A function under test, in a copy of its module to which the wrapper's kernels are added.
struct Subject {
  Subject(ir::Module copy, ir::FunctionId id, const wrapper::WrapperOptions& options, uint32_t groupCount,
          bool exposesShared)
      : module(std::move(copy)),
        function(id),
        wrapper(module, exposesShared ? exposeShared(module, id, shared) : id, options),
        primal(wrapper.addKernel(wrapper::Mode::Primal)),
        used(ir::reach(module, primal.function, ir::Follow::Rules)),
        shapes(module.types),
        groups(groupCount) {
    for (const Wrapper::Record* record : {&wrapper.argumentDerivatives, &wrapper.resultDerivatives})
      if (record->buffer) used.globals[record->buffer] = true;
  }
  Subject(const Subject&) = delete;

  uint32_t groupThreads() const { return primal.groupSize[0] * primal.groupSize[1] * primal.groupSize[2]; }
  uint32_t threads() const { return groupThreads() * groups; }
  /// Whether the host must give a global its value.
  bool takes(ir::GlobalId id) const {
    const ir::Global& global = module.globals[id];
    return used.globals[id] && global.space() == ir::Space::Uniform && global.kind != ir::GlobalKind::SpecConstant;
  }

  ir::Module module;
  ir::FunctionId function;
  std::vector<SharedStandIn> shared;
  Wrapper wrapper;
  ir::EntryPoint primal;
  ir::Reach used;
  oracle::Shapes shapes;
  uint32_t groups;
};

}  // namespace ombre::gradcheck
