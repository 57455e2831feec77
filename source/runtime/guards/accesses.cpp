#include <unordered_map>

#include "runtime/guards/binary.h"
#include "runtime/guards/usage.h"

namespace ombre::guards {
namespace {

/// Follows addresses and handles from the variables of descriptors to what is done with them. It loses those that
/// pass through a parameter or a choice, so whatever it notes is certain.
class AccessFinder {
 public:
  AccessFinder(const Binary& binary, Usage& usage) : binary_(binary), usage_(usage) {
    for (const Instruction& each : binary.globals) {
      const auto binding = bindingOf(binary, each.id);
      if (binding && usage.descriptors.contains(*binding)) origins_[each.id] = {*binding, *binding};
    }
  }

  void visit(const Instruction& instruction) {
    using enum spv::Op;
    const spv::Op op = instruction.op;
    if (op == OpImageSampleDrefExplicitLod || op == OpImageDrefGather) usage_.comparesDepths = true;
    const auto found = instruction.operands.empty() ? origins_.end() : origins_.find(instruction.operands[0]);
    if (found == origins_.end()) return;
    const Origin origin = found->second;
    Usage::Access& access = usage_.descriptors[origin.resource];
    if (passesOn(instruction)) {
      origins_[instruction.id] = origin;
    } else if (op == OpSampledImage && origins_.contains(instruction.operands[1])) {
      origins_[instruction.id] = {origin.resource, origins_[instruction.operands[1]].resource};
    } else if (op == OpImageSampleExplicitLod || op == OpImageGather) {
      if (op != OpImageGather) usage_.filterings.emplace(origin.resource, origin.sampler);
      if (holdsIntegers(instruction)) usage_.descriptors[origin.sampler].samplesIntegers = true;
    }
    access.plain |= op == OpStore || op == OpImageWrite || op == OpImageRead || op == OpImageFetch ||
                    (op == OpLoad && !passesOn(instruction));
    access.atomic |= isAtomic(op);
    access.writes |= op == OpStore || op == OpImageWrite || (isAtomic(op) && op != OpAtomicLoad);
  }

 private:
  struct Origin {
    Usage::Binding resource;
    Usage::Binding sampler;  // The same, until a separate one joins it.
  };

  bool passesOn(const Instruction& instruction) const {
    using enum spv::Op;
    const spv::Op op = instruction.op;
    if (op == OpLoad) return binary_.storageOf(instruction.operands[0]) == spv::StorageClass::UniformConstant;
    return isAccessChain(op) || op == OpCopyObject || op == OpImage || op == OpImageTexelPointer;
  }
  bool holdsIntegers(const Instruction& texel) const {
    return binary_[binary_[texel.type].operands[0]].op == spv::Op::OpTypeInt;
  }

  const Binary& binary_;
  Usage& usage_;
  std::unordered_map<uint32_t, Origin> origins_;
};

}  // namespace

void addAccesses(const Binary& binary, uint32_t entryFunction, Usage& usage) {
  std::unordered_map<uint32_t, Section::const_iterator> unvisited;
  for (auto at = binary.code.begin(); at != binary.code.end(); ++at) {
    if (at->op == spv::Op::OpFunction) unvisited[at->id] = at;
  }
  AccessFinder finder(binary, usage);
  for (Words called{entryFunction}; !called.empty();) {
    const auto function = unvisited.extract(called.back());
    called.pop_back();
    if (!function) continue;
    for (auto at = function.mapped(); at->op != spv::Op::OpFunctionEnd; ++at) {
      if (at->op == spv::Op::OpFunctionCall) called.push_back(at->operands[0]);
      finder.visit(*at);
    }
  }
}

}  // namespace ombre::guards
