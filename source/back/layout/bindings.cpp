#include "back/layout/bindings.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/layout/numbering.h"

namespace ombre::layout {
namespace {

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
    result_.varyings.resize(module.varyings.size());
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
    uniforms_ = layOut(globals_, Home::Buffer);
    for (const auto& ids : entryUniforms_) {
      const bool tracesRays = ir::isIn(module_.entryPoints[entryBlocks_.size()].stage, ir::kRayStages);
      entryBlocks_.push_back(layOut(ids, tracesRays ? Home::ShaderRecord : Home::PushConstants));
    }
    claimExplicit(globals_);
    for (const auto& ids : entryUniforms_) claimExplicit(ids);
    placeUniforms();
    for (const ir::GlobalId id : globals_) place(id);
    for (const ir::GlobalId id : globals_) result_.reflection.parameters.push_back(describe(id));
    for (size_t i = 0; i < module_.entryPoints.size(); ++i) result_.reflection.entryPoints.push_back(entryPoint(i));
    result_.reflection.bindlessSet = freeSet();
    result_.reflection.stringHashes = module_.stringHashes;
    for (const BindingShift& each : options_.layout.shifts) result_.reflection.shiftedRegisters += each.registerClass;
    return std::move(result_);
  }

 private:
  const ir::Global& global(ir::GlobalId id) const { return module_.globals[id]; }
  Location& at(ir::GlobalId id) { return result_.locations[id]; }
  const Extent& sizeOf(ir::GlobalId id) const { return result_.locations[id].type->size; }
  bool isExplicit(ir::GlobalId id) const { return global(id).placement.binding || global(id).placement.slot; }

  /// Gives the block that gathers their plain data, if they have any.
  TypeLayoutPtr layOut(const std::vector<ir::GlobalId>& ids, Home home) {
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
    TypeLayoutPtr block = layouts_.gather(fields, home);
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
      if (const auto attachment = global(id).placement.attachment)
        attachments_.claim(*attachment, sizeOf(id).attachments);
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

  uint32_t freeSet() const {
    Numbering used;
    for (const EntryPointLayout& entry : result_.reflection.entryPoints)
      for (const Descriptor& each : entry.descriptors) used.claim(each.set, 1);
    return used.take(1, options_.layout.bindlessSet);
  }

  ShaderParameter describe(const std::string& name, std::span<const ir::VaryingId> ids) const {
    const ir::Varying& first = module_.varyings[ids[0]];
    ShaderParameter parameter{.name = name,
                              .type = layout::describe(module_.types, result_.varyings[ids[0]]),
                              .semantic = first.placement.semantic,
                              .attributes = first.placement.attributes};
    for (const ir::VaryingId id : ids)
      parameter.varyings.push_back(
          {module_.varyings[id].kind, result_.varyings[id].offset, first.rate >= ir::Varying::Rate::Vertex});
    return parameter;
  }

  ShaderParameter describe(ir::GlobalId id) {
    Location& location = at(id);
    const std::optional<uint32_t> attachment = global(id).placement.attachment;
    location.slot.attachment = attachment ? *attachment : attachments_.take(sizeOf(id).attachments);
    const uint32_t bytes = location.block ? location.block->element->fields[location.field].offset.bytes : 0;
    ShaderParameter parameter{
        global(id).name,
        location.type,
        {bytes, location.slot.binding, location.slot.ownSet, pushBlocks_, shaderRecords_, location.slot.attachment},
        location.slot.set};
    parameter.attributes = global(id).placement.attributes;
    pushBlocks_ += sizeOf(id).pushConstants;
    shaderRecords_ += sizeOf(id).shaderRecords;
    if (global(id).kind == ir::GlobalKind::SpecConstant) parameter.constantId = location.constantId;
    return parameter;
  }

  EntryPointLayout entryPoint(size_t index) {
    const ir::EntryPoint& entry = module_.entryPoints[index];
    const bool keepsName = options_.keepEntryPointName || (module_.entryPoints.size() > 1 && !options_.onlyEntryPoint);
    EntryPointLayout layout{entry.name, keepsName ? entry.name : "main", entry.groupSize};
    layout.offset = placeEntryUniforms(entryUniforms_[index]);
    layout.stage = entry.stage;
    layout.attributes = entry.attributes;
    assignLocations(module_, entry, options_.layout, diagnostics_, result_.varyings);
    for (const ir::EntryParameter& each : entry.parameters)
      layout.parameters.push_back(each.global ? describe(each.global) : describe(each.name, each.varyings));
    if (entry.result) layout.result = describe("", {&entry.result, 1});
    layout.runsPerSample = entry.stage == Stage::Fragment && std::ranges::any_of(entry.varyings, [&](ir::VaryingId id) {
                             return isPerSample(result_.varyings[id]);
                           });
    if (uniforms_) {
      const Slot slot = result_.uniforms;
      layout.descriptors.push_back({"", DescriptorKind::UniformBuffer, slot.set, slot.binding, 1, uniforms_});
    }
    if (entryBlocks_[index] && entryBlocks_[index]->size.pushConstants > 0)
      layout.pushConstants = {"", entryBlocks_[index]->element};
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
  Numbering attachments_;
  uint32_t pushBlocks_ = 0;
  uint32_t shaderRecords_ = 0;
  Interface result_;
};

}  // namespace

Interface assignBindings(const ir::Module& module, Layouts& layouts, const CompileOptions& options,
                         Diagnostics& diagnostics) {
  return Binder(module, layouts, options, diagnostics).run();
}

}  // namespace ombre::layout
