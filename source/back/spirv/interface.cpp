#include "back/spirv/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ombre::spirv {
namespace {

/// Numbers that are handed out in runs, lowest first.
class Numbering {
 public:
  /// Whether they were all free.
  bool claim(uint32_t first, uint32_t count) {
    const bool wasFree = firstFree(first, count) == first;
    for (uint32_t i = 0; i < count; ++i) taken_.insert(first + i);
    return wasFree;
  }
  uint32_t take(uint32_t count, uint32_t atLeast = 0) {
    if (count == 0) return 0;
    lowest_ = firstFree(lowest_, 1);
    const uint32_t first = firstFree(std::max(lowest_, atLeast), count);
    claim(first, count);
    return first;
  }

 private:
  uint32_t firstFree(uint32_t from, uint32_t count) const {
    for (auto at = taken_.lower_bound(from); at != taken_.end() && *at - from < count; ++at) from = *at + 1;
    return from;
  }

  std::set<uint32_t> taken_;
  uint32_t lowest_ = 0;
};

/// The letter that a register() for this type would have, or 0 if it is not a resource.
char registerClass(const TypeLayout& type) {
  switch (type.kind) {
    case TypeKind::Array: return registerClass(*type.element);
    case TypeKind::ConstantBuffer: return 'b';
    case TypeKind::Sampler: return 's';
    case TypeKind::Struct: return 0;
    default: return type.writable ? 'u' : 't';
  }
}

void listDescriptors(const std::string& name, const TypeLayoutPtr& type, Slot slot, uint32_t count,
                     std::vector<Descriptor>& out) {
  if (type->size.bindings + type->size.sets == 0) return;
  if (type->kind == TypeKind::Array) return listDescriptors(name, type->element, slot, count * type->count, out);
  if (type->kind == TypeKind::Struct) {
    for (const FieldLayout& field : type->fields)
      listDescriptors(name + "." + field.name, field.type, slot.field(field), count, out);
    return;
  }
  const Slot own = slot.descriptor(*type);
  if (!type->isBlock() || slot.contents(*type) != own)
    out.push_back({name, descriptorKind(*type), own.set, own.binding, count, type});
  if (type->isBlock()) listDescriptors(name, type->element, slot.contents(*type), count, out);
}

class Binder {
 public:
  Binder(const ir::Module& module, Layouts& layouts, const CompileOptions& options, Diagnostics& diagnostics)
      : module_(module), layouts_(layouts), options_(options), diagnostics_(diagnostics) {
    result_.locations.resize(module.globals.size());
    for (size_t i = 0; i < module.globals.size(); ++i) {
      const ir::GlobalKind kind = module.globals[ir::GlobalId(i)].kind;
      if (kind <= ir::GlobalKind::SpecConstant && kind != ir::GlobalKind::EntryParameter) globals_.emplace_back(i);
    }
    for (const ir::EntryPoint& entry : module.entryPoints) {
      std::vector<ir::GlobalId>& ids = entryUniforms_.emplace_back();
      for (const ir::EntryParameter& parameter : entry.parameters)
        if (parameter.global) ids.push_back(parameter.global);
    }
  }

  Interface run() && {
    uniforms_ = layOut(globals_, false);
    for (const auto& ids : entryUniforms_) entryBlocks_.push_back(layOut(ids, true));
    claimExplicit(globals_);
    for (const auto& ids : entryUniforms_) claimExplicit(ids);
    placeUniforms();
    for (const ir::GlobalId id : globals_) place(id);
    for (const ir::GlobalId id : globals_) result_.reflection.parameters.push_back(describe(id));
    for (size_t i = 0; i < module_.entryPoints.size(); ++i) result_.reflection.entryPoints.push_back(entryPoint(i));
    return std::move(result_);
  }

 private:
  const ir::Global& global(ir::GlobalId id) const { return module_.globals[id]; }
  Location& at(ir::GlobalId id) { return result_.locations[id]; }
  const Extent& sizeOf(ir::GlobalId id) const { return result_.locations[id].type->size; }
  bool isExplicit(ir::GlobalId id) const { return global(id).placement.binding || global(id).placement.slot; }

  /// Gives the block that gathers their plain data, if they have any.
  TypeLayoutPtr layOut(const std::vector<ir::GlobalId>& ids, bool pushed) {
    std::vector<ir::Field> fields;
    std::vector<ir::GlobalId> loose;
    for (const ir::GlobalId id : ids) {
      const ir::Global& it = global(id);
      at(id).type = it.kind == ir::GlobalKind::PushConstant ? layouts_.pushConstant(it.type, it.placement, it.loc)
                                                            : layouts_.parameter(it.type, it.placement, it.loc);
      if (it.kind == ir::GlobalKind::SpecConstant || sizeOf(id).bytes == 0) continue;
      fields.push_back({.name = it.name, .type = it.type, .placement = it.placement});
      loose.push_back(id);
    }
    if (loose.empty()) return nullptr;
    TypeLayoutPtr block = layouts_.gather(fields, pushed);
    for (uint32_t i = 0; i < loose.size(); ++i)
      at(loose[i]) = {.type = block->element->fields[i].type, .block = block, .field = i};
    return block;
  }

  std::optional<uint32_t> shiftOf(char letter, uint32_t space) const {
    std::optional<uint32_t> everywhere;
    std::optional<uint32_t> here;
    for (const BindingShift& each : options_.layout.shifts) {
      if (each.registerClass == letter && each.space.value_or(space) == space)
        (each.space ? here : everywhere) = each.shift;
    }
    return here ? here : everywhere;
  }

  void claimExplicit(const std::vector<ir::GlobalId>& ids) {
    for (const ir::GlobalId id : ids) {
      if (!isExplicit(id)) continue;
      const ir::Placement& wanted = global(id).placement;
      const uint32_t set = wanted.set.value_or(0);
      if (global(id).kind == ir::GlobalKind::SpecConstant) {
        at(id).constantId = wanted.binding.value_or(0);
        constantIds_.claim(at(id).constantId, 1);
      } else if (sizeOf(id).bindings > 0) {
        const uint32_t ofRegister = wanted.slot.value_or(0) + shiftOf(wanted.registerClass, set).value_or(0);
        at(id).slot = {set, wanted.binding.value_or(ofRegister)};
        claimBindings(id);
      } else {
        at(id).slot.ownSet = set;
        sets_.claim(set, sizeOf(id).sets);
      }
    }
  }

  void claimBindings(ir::GlobalId id) {
    const Slot slot = at(id).slot;
    sets_.claim(slot.set, 1);
    if (bindings_[slot.set].claim(slot.binding, sizeOf(id).bindings)) return;
    diagnostics_.warning(global(id).loc, "binding-overlap",
                         fmt::format("`{}` shares binding {} of set {} with another parameter; give it its own "
                                     "[[vk::binding]] unless they are meant to be one resource",
                                     global(id).name, slot.binding, slot.set));
  }

  /// Set 0 is kept from parameter blocks only if something else needs it.
  void placeUniforms() {
    const auto needsDefaultSet = [&](ir::GlobalId id) { return sizeOf(id).bindings > 0 && !isExplicit(id); };
    if (std::ranges::any_of(globals_, needsDefaultSet)) sets_.claim(0, 1);
    for (const auto& ids : entryUniforms_)
      if (std::ranges::any_of(ids, needsDefaultSet)) sets_.claim(0, 1);
    Slot& slot = result_.uniforms;
    if (const std::optional<BindingPoint>& wanted = options_.layout.globals) {
      slot = {wanted->set, wanted->binding};
      bindings_[slot.set].claim(slot.binding, 1);
    } else if (uniforms_) {
      slot.binding = takeBindings('b', 1);
    } else {
      return;
    }
    sets_.claim(slot.set, 1);
  }

  uint32_t takeBindings(char letter, uint32_t count) {
    return bindings_[0].take(count, shiftOf(letter, 0).value_or(0));
  }

  void place(ir::GlobalId id) {
    Location& location = at(id);
    const Extent& size = sizeOf(id);
    if (global(id).kind == ir::GlobalKind::SpecConstant && !isExplicit(id)) location.constantId = constantIds_.take(1);
    if (!isExplicit(id)) location.slot.binding = takeBindings(registerClass(*location.type), size.bindings);
    if (!isExplicit(id) || size.bindings > 0) location.slot.ownSet = sets_.take(size.sets);
  }

  /// Unless one of them names its binding, an entry point's parameters take one run, as a struct's fields do.
  Extent placeEntryUniforms(const std::vector<ir::GlobalId>& ids) {
    if (std::ranges::any_of(ids, [&](ir::GlobalId id) { return isExplicit(id); })) {
      for (const ir::GlobalId id : ids) place(id);
      return {};
    }
    Extent total;
    for (const ir::GlobalId id : ids) {
      at(id).slot = {0, total.bindings, total.sets};
      total.bindings += sizeOf(id).bindings;
      total.sets += sizeOf(id).sets;
    }
    const Extent first{.bindings = bindings_[0].take(total.bindings), .sets = sets_.take(total.sets)};
    for (const ir::GlobalId id : ids) {
      at(id).slot.binding += first.bindings;
      at(id).slot.ownSet += first.sets;
    }
    return first;
  }

  ShaderParameter describe(ir::GlobalId id) {
    const Location& location = at(id);
    const uint32_t bytes = location.block ? location.block->element->fields[location.field].offset.bytes : 0;
    ShaderParameter parameter{global(id).name,
                              location.type,
                              {bytes, location.slot.binding, location.slot.ownSet, pushBlocks_},
                              location.slot.set};
    pushBlocks_ += sizeOf(id).pushConstants;
    if (global(id).kind == ir::GlobalKind::SpecConstant) parameter.constantId = location.constantId;
    return parameter;
  }

  EntryPointLayout entryPoint(size_t index) {
    const ir::EntryPoint& entry = module_.entryPoints[index];
    const bool keepsName = options_.keepEntryPointName || (module_.entryPoints.size() > 1 && !options_.onlyEntryPoint);
    EntryPointLayout layout{entry.name, keepsName ? entry.name : "main", entry.groupSize};
    layout.offset = placeEntryUniforms(entryUniforms_[index]);
    for (const ir::EntryParameter& each : entry.parameters) {
      layout.parameters.push_back(each.global ? describe(each.global)
                                              : ShaderParameter{.name = each.name,
                                                                .type = layouts_.parameter(each.type, {}, {}),
                                                                .semantic = each.semantic});
    }
    if (uniforms_) {
      const Slot slot = result_.uniforms;
      layout.descriptors.push_back({"", DescriptorKind::UniformBuffer, slot.set, slot.binding, 1, uniforms_});
    }
    if (entryBlocks_[index]) layout.pushConstants = {"", entryBlocks_[index]->element};
    addNeeds(globals_, layout);
    addNeeds(entryUniforms_[index], layout);
    return layout;
  }

  void addNeeds(const std::vector<ir::GlobalId>& ids, EntryPointLayout& layout) {
    for (const ir::GlobalId id : ids) {
      listDescriptors(global(id).name, at(id).type, at(id).slot, 1, layout.descriptors);
      if (sizeOf(id).pushConstants > 0 && !layout.pushConstants)
        layout.pushConstants = {global(id).name, at(id).type->element};
    }
  }

  const ir::Module& module_;
  Layouts& layouts_;
  const CompileOptions& options_;
  Diagnostics& diagnostics_;
  std::vector<ir::GlobalId> globals_;
  std::vector<std::vector<ir::GlobalId>> entryUniforms_;
  TypeLayoutPtr uniforms_;
  std::vector<TypeLayoutPtr> entryBlocks_;
  std::map<uint32_t, Numbering> bindings_;  // Of each set.
  Numbering sets_;
  Numbering constantIds_;
  uint32_t pushBlocks_ = 0;
  Interface result_;
};

}  // namespace

Interface assignBindings(const ir::Module& module, Layouts& layouts, const CompileOptions& options,
                         Diagnostics& diagnostics) {
  return Binder(module, layouts, options, diagnostics).run();
}

}  // namespace ombre::spirv
