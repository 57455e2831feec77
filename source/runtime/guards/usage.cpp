#include "runtime/guards/usage.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/guards/binary.h"
#include "runtime/guards/sizes.h"

namespace ombre::guards {
namespace {

/// Follows addresses from the variables of uniform blocks to the loads through them.
class BlockReads {
 public:
  explicit BlockReads(const Binary& binary) : binary_(binary) {}

  void watch(uint32_t variable, std::vector<ByteRange>& reads) { addresses_[variable] = {&reads}; }

  void visit(const Instruction& instruction) {
    if (instruction.op != spv::Op::OpLoad && !isAccessChain(instruction.op)) return;
    const auto found = addresses_.find(instruction.operands[0]);
    if (found == addresses_.end()) return;
    if (instruction.op == spv::Op::OpLoad) {
      found->second.reads->push_back(found->second.range);
    } else {
      addresses_[instruction.id] = narrowed(found->second, instruction);
    }
  }

 private:
  struct Address {
    std::vector<ByteRange>* reads;
    ByteRange range;
    bool inArray = false;  // The range then stays that of the whole array.
  };

  Address narrowed(Address address, const Instruction& chain) const {
    const Instruction* type = &binary_[binary_.typeOf(chain.operands[0]).operands[1]];
    for (const uint32_t index : std::span(chain.operands).subspan(1)) {
      address.inArray = address.inArray || type->op != spv::Op::OpTypeStruct;
      if (address.inArray) break;
      const uint32_t member = binary_[index].operands[0];
      const uint32_t start = address.range.begin;
      const uint32_t offset = binary_.decoration(type->id, spv::Decoration::Offset, member).value_or(0);
      const uint32_t next = binary_.decoration(type->id, spv::Decoration::Offset, member + 1).value_or(0);
      address.range = {start + offset, next > offset ? start + next : address.range.end};
      type = &binary_[type->operands[member]];
    }
    return address;
  }

  const Binary& binary_;
  std::unordered_map<uint32_t, Address> addresses_;
};

/// Before SPIR-V 1.4 an entry point does not list the resources that it uses.
Words variablesOf(const Binary& binary, const Instruction& entry) {
  if (binary.version() >= 0x10400) {
    const auto listed = std::span(entry.operands).subspan(3 + entry.text(2).size() / 4);
    return {listed.begin(), listed.end()};
  }
  Words all;
  for (const Instruction& each : binary.globals) {
    if (each.op == spv::Op::OpVariable) all.push_back(each.id);
  }
  return all;
}

/// It relies on each construct's blocks standing together, as compilers write them.
size_t nestingOf(const Section& code) {
  Words merges;
  size_t deepest = 0;
  for (const Instruction& each : code) {
    if (each.op == spv::Op::OpSelectionMerge || each.op == spv::Op::OpLoopMerge) merges.push_back(each.operands[0]);
    if (each.op == spv::Op::OpLabel) std::erase(merges, each.id);
    deepest = std::max(deepest, merges.size());
  }
  return deepest;
}

}  // namespace

std::optional<Usage::Binding> bindingOf(const Binary& binary, uint32_t variable) {
  const auto binding = binary.decoration(variable, spv::Decoration::Binding);
  if (!binding) return std::nullopt;
  return {{binary.decoration(variable, spv::Decoration::DescriptorSet).value_or(0), *binding}};
}

Usage usageOf(Binary& binary, std::string_view entryPoint) {
  const Instruction& entry = binary.entryPoint(entryPoint);
  const auto contents = [&](uint32_t variable) { return binary.typeOf(variable).operands[1]; };
  Usage usage{.nesting = nestingOf(binary.code)};
  addFeatures(binary, usage);
  const auto addLocal = [&](uint32_t variable) {
    usage.localBytes += packedBytes(binary, contents(variable));
    const Instruction& type = binary[contents(variable)];
    if (type.op == spv::Op::OpTypeArray)
      usage.longestLocalArray = std::max(usage.longestLocalArray, binary[type.operands[1]].operands[0]);
  };
  BlockReads reads(binary);
  for (const uint32_t variable : variablesOf(binary, entry)) {
    const auto storage = binary.storageOf(variable);
    if (storage == spv::StorageClass::PushConstant) reads.watch(variable, usage.pushConstants);
    if (storage == spv::StorageClass::Workgroup) {
      usage.sharedBytes += packedBytes(binary, contents(variable));
      usage.paddedSharedBytes += std430Bytes(binary, contents(variable));
    }
    if (storage == spv::StorageClass::Private) addLocal(variable);
    if (const auto binding = bindingOf(binary, variable)) {
      std::vector<ByteRange>& ranges = usage.descriptors[*binding].reads;
      if (storage == spv::StorageClass::Uniform) reads.watch(variable, ranges);
    }
  }

  bool inEntry = false;
  for (const Instruction& instruction : binary.code) {
    if (instruction.op == spv::Op::OpFunction) inEntry = instruction.id == entry.operands[1];
    if (instruction.op == spv::Op::OpVariable && inEntry) addLocal(instruction.id);
    if (instruction.op == spv::Op::OpControlBarrier) usage.hasBarrier = true;
    reads.visit(instruction);
  }
  addAccesses(binary, entry.operands[1], usage);
  std::ranges::transform(binary.groupSizeConstants(entry), usage.groupSizeIds.begin(),
                         [&](uint32_t id) { return binary.decoration(id, spv::Decoration::SpecId); });
  return usage;
}

}  // namespace ombre::guards
