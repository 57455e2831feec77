#include "back/spirv/variables.h"
#include "back/spirv/memory_model.h"
#include "back/spirv/specialised_array.h"

#include <algorithm>

namespace ombre::spirv {
namespace {

/// Among the built-in inputs of a fragment shader. The others are integers, which Vulkan wants marked as flat.
bool isFloatOrBool(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  constexpr std::array kAll{BuiltInFragCoord,           BuiltInPointCoord,   BuiltInSamplePosition,
                            BuiltInClipDistance,        BuiltInCullDistance, BuiltInBaryCoordKHR,
                            BuiltInBaryCoordNoPerspKHR, BuiltInFrontFacing,  BuiltInHelperInvocation,
                            BuiltInFullyCoveredEXT};
  return std::ranges::count(kAll, which) > 0;
}

}  // namespace

spv::StorageClass Binding::storage() const {
  if (type->size.shaderRecords > 0) return spv::StorageClassShaderRecordBufferKHR;
  if (type->isBlock()) return type->size.pushConstants > 0 ? spv::StorageClassPushConstant : spv::StorageClassUniform;
  return layout::isOpaque(*type) ? spv::StorageClassUniformConstant : spv::StorageClassStorageBuffer;
}

void Variables::beginEntryPoint(EntryPointLayout& entry) {
  entry_ = &entry;
  pushed_ = nullptr;
  hasShaderRecord_ = false;
  used_.clear();
  builtIns_.clear();
  rayData_.clear();
  for (Descriptor& each : entry.descriptors) each.used = false;
}

Word Variables::use(Word variable, spv::StorageClass storage) {
  used_.emplace(variable, storage);
  return variable;
}

Word Variables::declare(spv::StorageClass storage, Word type, Words initialiser) {
  const Word pointer = types_.pointer(storage, type);
  const Word id = writer_.newId();
  writer_[Section::Declarations].add(spv::OpVariable, {pointer, id, storage}, initialiser);
  return id;
}

void Variables::qualify(Word variable, spv::Decoration how) {
  if (!hasVulkanMemoryModel(writer_)) writer_.decorate(variable, how);
}

Word Variables::bound(const Binding& binding, Floats floats) {
  Word& id = bound_[{binding.owner, binding.slot, binding.type, floats}];
  if (id == 0) id = declareBound(binding, floats, nameOf(binding));
  if (used_.emplace(id, binding.storage()).second) record(binding);
  return id;
}

void Variables::declareUnused() {
  for (const Descriptor& each : entry_->descriptors) {
    const auto isIt = [&](const auto& known) {
      const Slot& slot = std::get<Slot>(known.first);
      return std::get<const TypeLayout*>(known.first) == each.type.get() && slot.set == each.set &&
             slot.binding == each.binding;
    };
    if (each.used || std::ranges::any_of(bound_, isIt)) continue;
    const Binding binding{each.type.get(), {}, {each.set, each.binding}, each.count};
    bound_[{{}, binding.slot, binding.type, Floats::Numbers}] = declareBound(binding, Floats::Numbers, each.name);
  }
}

std::string Variables::nameOf(const Binding& binding) const {
  const bool isPushed = binding.type->size.pushConstants + binding.type->size.shaderRecords > 0;
  if (!binding.owner && binding.count == 0) return "bindless";
  if (!binding.owner) return isPushed ? "entryPointParams" : "globalParams";
  const std::string& owner = module_.globals[binding.owner].name;
  for (const Descriptor& each : entry_->descriptors) {
    const bool isHere = !isPushed && each.set == binding.slot.set && each.binding == binding.slot.binding;
    if (isHere && each.name.starts_with(owner)) return each.name;
  }
  return owner;
}

Word Variables::declareBound(const Binding& binding, Floats floats, std::string_view name) {
  const spv::StorageClass storage = binding.storage();
  const TypeLayout& resource = *binding.type;
  Word type =
      storage == spv::StorageClassUniformConstant ? types_.handle(resource) : types_.block(resource, storage, floats);
  if (binding.count != 1) type = types_.array(type, binding.count);
  if (binding.count == 0) writer_.require(spv::CapabilityRuntimeDescriptorArray);
  const Word id = declare(storage, type);
  writer_.name(id, name);
  if (storage == spv::StorageClassPushConstant || storage == spv::StorageClassShaderRecordBufferKHR) return id;
  writer_.decorate(id, spv::DecorationDescriptorSet, {binding.slot.set});
  writer_.decorate(id, spv::DecorationBinding, {binding.slot.binding});
  if (resource.coherent && resource.writable) qualify(id, spv::DecorationCoherent);
  if (binding.owner && module_.globals[binding.owner].isVolatile) qualify(id, spv::DecorationVolatile);
  if (resource.size.attachments > 0)
    writer_.decorate(id, spv::DecorationInputAttachmentIndex, {binding.slot.attachment});
  if (storage != spv::StorageClassStorageBuffer && !resource.writable) return id;
  if (!resource.writable) writer_.decorate(id, spv::DecorationNonWritable);
  // A driver may take different variables for different memory, unless it is told.
  std::vector<Word>& views = buffersAt_[{binding.slot.set, binding.slot.binding}];
  views.push_back(id);
  if (views.size() == 2) writer_.decorate(views[0], spv::DecorationAliased);
  if (views.size() >= 2) writer_.decorate(id, spv::DecorationAliased);
  return id;
}

void Variables::record(const Binding& binding) {
  if (binding.type->size.shaderRecords > 0) {
    if (!ir::isIn(entry_->stage, ir::kRayStages)) throw Refusal({}, "only ray-tracing stages have a shader record");
    if (!std::exchange(hasShaderRecord_, true)) return;
    throw Refusal({},
                  "this uses a second shader record, and Vulkan allows an entry point one; gather them in one struct "
                  "(the uniform parameters of a ray-tracing stage are one too)");
  }
  if (binding.storage() != spv::StorageClassPushConstant) {
    for (Descriptor& each : entry_->descriptors)
      each.used = each.used || (each.set == binding.slot.set && each.binding == binding.slot.binding);
    return;
  }
  if (pushed_ != nullptr) {
    throw Refusal({},
                  "this uses a second block of push constants, and Vulkan allows an entry point one; gather them "
                  "in one struct (an entry point's uniform parameters are push constants too)");
  }
  pushed_ = binding.type;
  entry_->pushConstants = {binding.owner ? module_.globals[binding.owner].name : "", binding.type->element};
}

spv::StorageClass Variables::storageOfShared(ir::GlobalId id) const {
  if (module_.globals[id].isPerThread) return spv::StorageClassPrivate;
  const bool isPayload = module_.globals[id].placement.isTaskPayload && entry_->stage == Stage::Task;
  return isPayload ? spv::StorageClassTaskPayloadWorkgroupEXT : spv::StorageClassWorkgroup;
}

Word Variables::shared(ir::GlobalId id) {
  const ir::Global& global = module_.globals[id];
  if (!global.isPerThread && !ir::isIn(entry_->stage, ir::kGroupStages))
    throw Refusal({}, "only compute, amplification and mesh shaders have groupshared memory");
  const spv::StorageClass storage = storageOfShared(id);
  Word& variable = shared_[{id, storage}];
  if (variable == 0) {
    variable = declare(storage, global.length.empty() ? types_.value(global.type, floatsIn(id))
                                                      : specialisedArray(global, floatsIn(id), *this, types_, writer_));
    writer_.name(variable, global.name);
    if (global.isVolatile) qualify(variable, spv::DecorationVolatile);
  }
  use(variable, storage);
  const auto isPayload = [](const auto& each) { return each.second == spv::StorageClassTaskPayloadWorkgroupEXT; };
  if (storage == spv::StorageClassTaskPayloadWorkgroupEXT && std::ranges::count_if(used_, isPayload) > 1)
    throw Refusal({}, "an amplification shader has one payload; give every DispatchMesh the same groupshared variable");
  return variable;
}

Word Variables::rayData(spv::StorageClass storage, Word pointer) {
  Word& id = rayData_[pointer];
  if (id != 0) return id;
  const auto isAlike = [&](const auto& each) { return each.second == storage; };
  if (storage == spv::StorageClassHitAttributeKHR && std::ranges::any_of(used_, isAlike))
    throw Refusal({}, "every hit that an intersection shader reports must have the same type of attributes");
  id = writer_.newId();
  writer_[Section::Declarations].add(spv::OpVariable, {pointer, id, storage});
  return use(id, storage);
}

Word Variables::specConstant(ir::GlobalId id) {
  if (globals_[id] == 0) {
    const ir::Global& global = module_.globals[id];
    globals_[id] = types_.specConstant({global.type, global.initial});
    writer_.name(globals_[id], global.name);
    writer_.decorate(globals_[id], spv::DecorationSpecId, {interface_.locations[id].constantId});
  }
  return globals_[id];
}

Word Variables::builtIn(spv::BuiltIn which, Word type, spv::StorageClass storage, bool* isNew) {
  Word& id = builtIns_[{which, type, storage}];
  if (isNew != nullptr) *isNew = id == 0;
  if (id != 0) return id;
  id = fresh(storage, type);
  writer_.decorate(id, spv::DecorationBuiltIn, {which});
  const bool isOfSubgroup = which >= spv::BuiltInSubgroupSize && which <= spv::BuiltInSubgroupLocalInvocationId;
  const bool isLaneMask = which >= spv::BuiltInSubgroupEqMask && which <= spv::BuiltInSubgroupLtMask;
  if (isOfSubgroup) writer_.require(spv::CapabilityGroupNonUniform);
  if (isLaneMask) writer_.require(spv::CapabilityGroupNonUniformBallot);
  // A lane may move to another subgroup while it traces a ray, and reporting a hit shortens the ray.
  const bool mayChange =
      isOfSubgroup || isLaneMask || (which == spv::BuiltInRayTmaxKHR && entry_->stage == Stage::Intersection);
  if (mayChange && ir::isIn(entry_->stage, ir::kRayStages)) qualify(id, spv::DecorationVolatile);
  if (entry_->stage == Stage::Fragment && storage == spv::StorageClassInput && !isFloatOrBool(which))
    writer_.decorate(id, spv::DecorationFlat);
  return id;
}

Word Variables::table(Word type, Word constant) {
  Word& id = tables_[constant];
  if (id == 0) {
    id = declare(spv::StorageClassPrivate, type, {&constant, 1});
    writer_.decorate(id, spv::DecorationNonWritable);
  }
  return use(id, spv::StorageClassPrivate);
}

}  // namespace ombre::spirv
