#include "back/spirv/variables.h"

namespace ombre::spirv {

spv::StorageClass Binding::storage() const {
  if (type->isBlock()) return type->size.pushConstants > 0 ? spv::StorageClassPushConstant : spv::StorageClassUniform;
  const bool isOpaque = type->kind == TypeKind::Texture || type->kind == TypeKind::Sampler;
  return isOpaque ? spv::StorageClassUniformConstant : spv::StorageClassStorageBuffer;
}

void Variables::beginEntryPoint(EntryPointLayout& entry) {
  entry_ = &entry;
  pushed_ = nullptr;
  used_.clear();
  for (Descriptor& each : entry.descriptors) each.used = false;
}

Word Variables::use(Word variable) {
  used_.insert(variable);
  return variable;
}

Word Variables::declare(spv::StorageClass storage, Word type, Words initialiser) {
  const Word pointer = types_.pointer(storage, type);
  const Word id = writer_.newId();
  writer_[Section::Declarations].add(spv::OpVariable, {pointer, id, storage}, initialiser);
  return id;
}

Word Variables::bound(const Binding& binding, Floats floats) {
  Word& id = bound_[{binding.owner, binding.slot, binding.type, floats}];
  if (id == 0) id = declareBound(binding, floats);
  if (used_.insert(id).second) record(binding);
  return id;
}

std::string Variables::nameOf(const Binding& binding) const {
  const bool isPushed = binding.storage() == spv::StorageClassPushConstant;
  if (!binding.owner) return isPushed ? "entryPointParams" : "globalParams";
  const std::string& owner = module_.globals[binding.owner].name;
  for (const Descriptor& each : entry_->descriptors) {
    const bool isHere = !isPushed && each.set == binding.slot.set && each.binding == binding.slot.binding;
    if (isHere && each.name.starts_with(owner)) return each.name;
  }
  return owner;
}

Word Variables::declareBound(const Binding& binding, Floats floats) {
  const spv::StorageClass storage = binding.storage();
  const TypeLayout& resource = *binding.type;
  Word type =
      storage == spv::StorageClassUniformConstant ? types_.handle(resource) : types_.block(resource, storage, floats);
  if (binding.count != 1) type = types_.array(type, binding.count);
  if (binding.count == 0) writer_.require(spv::CapabilityRuntimeDescriptorArray);
  const Word id = declare(storage, type);
  writer_.name(id, nameOf(binding));
  if (storage == spv::StorageClassPushConstant) return id;
  writer_.decorate(id, spv::DecorationDescriptorSet, {binding.slot.set});
  writer_.decorate(id, spv::DecorationBinding, {binding.slot.binding});
  if (resource.coherent && resource.writable) writer_.decorate(id, spv::DecorationCoherent);
  if (binding.owner && module_.globals[binding.owner].isVolatile) writer_.decorate(id, spv::DecorationVolatile);
  if (storage != spv::StorageClassStorageBuffer) return id;
  if (!resource.writable) writer_.decorate(id, spv::DecorationNonWritable);
  // A driver may take different variables for different memory, unless it is told.
  std::vector<Word>& views = buffersAt_[{binding.slot.set, binding.slot.binding}];
  views.push_back(id);
  if (views.size() == 2) writer_.decorate(views[0], spv::DecorationAliased);
  if (views.size() >= 2) writer_.decorate(id, spv::DecorationAliased);
  return id;
}

void Variables::record(const Binding& binding) {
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

Word Variables::shared(ir::GlobalId id) {
  if (globals_[id] == 0) {
    globals_[id] = declare(spv::StorageClassWorkgroup, types_.value(module_.globals[id].type));
    if (module_.globals[id].isVolatile) writer_.decorate(globals_[id], spv::DecorationVolatile);
    writer_.name(globals_[id], module_.globals[id].name);
  }
  return use(globals_[id]);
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

Word Variables::builtIn(spv::BuiltIn which, Word type) {
  Word& id = builtIns_[{which, type}];
  if (id == 0) {
    id = declare(spv::StorageClassInput, type);
    writer_.decorate(id, spv::DecorationBuiltIn, {which});
    if (which >= spv::BuiltInSubgroupSize && which <= spv::BuiltInSubgroupLocalInvocationId)
      writer_.require(spv::CapabilityGroupNonUniform);
    if (which >= spv::BuiltInSubgroupEqMask && which <= spv::BuiltInSubgroupLtMask)
      writer_.require(spv::CapabilityGroupNonUniformBallot);
  }
  return use(id);
}

Word Variables::table(Word type, Word constant) {
  Word& id = tables_[constant];
  if (id == 0) {
    id = declare(spv::StorageClassPrivate, type, {&constant, 1});
    writer_.decorate(id, spv::DecorationNonWritable);
  }
  return use(id);
}

}  // namespace ombre::spirv
