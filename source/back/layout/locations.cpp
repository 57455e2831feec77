#include "back/layout/locations.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/layout/numbering.h"
#include "ir/host_scalar.h"

namespace ombre::layout {
namespace {

using Rate = ir::Varying::Rate;

/// Far more than any device has.
constexpr uint32_t kMostLocations = 1024;

bool hasInterpolation(const VaryingPart& leaf, ir::Interpolation which) {
  return (leaf.interpolation & static_cast<uint8_t>(which)) != 0;
}

/// Takes one varying apart.
class Splitter {
 public:
  Splitter(const ir::Types& types, const ir::Varying& varying, Stage stage, bool rowMajor)
      : types_(types), varying_(varying), stage_(stage), rowMajor_(rowMajor) {}

  VaryingPart run() {
    ir::Semantic semantic;
    if (varying_.rate == Rate::Indices)
      semantic.name = fmt::format("indices of {}", std::max(types_[types_[varying_.type].element].count, 1U));
    return split(varying_.name, varying_.type, varying_.placement, {}, semantic);
  }

 private:
  /// What a part takes from those around it.
  struct Around {
    std::vector<uint32_t> counts;
    uint8_t interpolation = 0;
    ir::MatrixOrder order = ir::MatrixOrder::Default;
    std::optional<uint32_t> blendIndex;
  };

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw Refusal(varying_.loc, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  bool isArrayed() const { return varying_.rate >= Rate::Vertex; }

  /// A semantic on a struct numbers its fields, whatever they say themselves.
  VaryingPart split(std::string name, ir::TypeId type, const ir::Placement& placement, Around around,
                    ir::Semantic& outer) {
    ir::Semantic own = ir::Semantic::parse(placement.semantic);
    ir::Semantic& semantic = outer.name.empty() ? own : outer;
    around.interpolation |= placement.interpolation;
    if (placement.order != ir::MatrixOrder::Default) around.order = placement.order;
    if (placement.blendIndex) around.blendIndex = placement.blendIndex;
    VaryingPart part{std::move(name), type};
    if (!semantic.name.empty() && varying_.rate != Rate::Indices)
      part.semantic = fmt::format("{}{}", semantic.name, semantic.index);
    if (types_[type].kind == ir::Kind::Struct) {
      addFields(part, around, semantic);
    } else if (types_[type].kind == ir::Kind::Array) {
      if (types_[type].count == 0) refuse("the array `{}` needs a size", part.name);
      const bool sharesLocations = isArrayed() && around.counts.empty();
      around.counts.push_back(types_[type].count);
      part.parts.push_back(split(part.name, types_[type].element, {}, around, semantic));
      part.locations = checked(uint64_t{part.parts[0].locations} * (sharesLocations ? 1 : types_[type].count));
    } else {
      finishLeaf(part, around, semantic);
      semantic.index += std::max(part.locations, 1U);
    }
    return part;
  }

  uint32_t checked(uint64_t locations) const {
    if (locations > kMostLocations) refuse("`{}` passes the limit of {} locations", varying_.name, kMostLocations);
    return static_cast<uint32_t>(locations);
  }

  void addFields(VaryingPart& whole, const Around& around, ir::Semantic& semantic) {
    std::optional<bool> isExplicit;
    for (const ir::Field& field : types_.structOf(whole.type).fields) {
      VaryingPart part = split(whole.name + "." + field.name, field.type, field.placement, around, semantic);
      if (part.locations > 0) {
        const bool hasLocation = field.placement.location.has_value();
        if (varying_.isLocated() && std::exchange(isExplicit, hasLocation).value_or(hasLocation) != hasLocation)
          refuse("give every field of `{}` a [[vk::location]], or none of them", whole.name);
        part.offset = field.placement.location.value_or(whole.locations);
        whole.locations = std::max(whole.locations, checked(uint64_t{part.offset} + part.locations));
      }
      whole.parts.push_back(std::move(part));
    }
  }

  void finishLeaf(VaryingPart& leaf, const Around& around, const ir::Semantic& semantic) const {
    leaf.counts = around.counts;
    leaf.interpolation = around.interpolation;
    leaf.blendIndex = around.blendIndex;
    // Once a vertex shader has read the instance's number, it goes on to later stages as the user's own values do.
    const bool isHandedOn = semantic.name == "SV_INSTANCEID" && !ir::isIn(stage_, ir::kRayStages) &&
                            ir::findSystemValue(semantic.name, stage_, varying_.direction()) == nullptr;
    const bool isBuiltIn = (semantic.isSystemValue() && !isHandedOn) || varying_.rate == Rate::Indices;
    if (isBuiltIn && varying_.isLocated()) findSystemValue(leaf, semantic.name);
    leaf.skipsFirstIndex =
        varying_.rate == Rate::Stream || (varying_.kind == VaryingKind::Input && isArrayed() &&
                                          leaf.system != nullptr && !leaf.system->has(ir::SystemValue::kOfVertex));
    if (leaf.skipsFirstIndex) leaf.counts.erase(leaf.counts.begin());
    if (leaf.system != nullptr) return checkShape(leaf);

    const ir::Type& type = types_[leaf.type];
    const bool isMatrix = type.kind == ir::Kind::Matrix;
    leaf.columnMajor =
        isMatrix && (around.order == ir::MatrixOrder::Default ? !rowMajor_ : around.order != ir::MatrixOrder::RowMajor);
    uint32_t vectors = isMatrix ? type.count : 1;
    uint32_t components = isMatrix ? types_[type.element].count : type.count;
    if (leaf.columnMajor) std::swap(vectors, components);
    const ir::TypeId scalar = types_.scalarOf(leaf.type);
    leaf.locations = vectors * (ir::isScalar(scalar) && ir::bitWidth(scalar) == 64 && components > 2 ? 2 : 1);
    if (!varying_.isLocated()) return;
    if (ir::isIn(stage_, ir::kGroupStages) && varying_.kind == VaryingKind::Input)
      refuse(
          "`{}` needs a semantic that {} shaders have, such as SV_DispatchThreadID, SV_GroupThreadID, SV_GroupID "
          "or SV_GroupIndex",
          leaf.name, ir::info(stage_).name);
    if (ir::isScalar(scalar) && ir::bitWidth(scalar) == 8)
      refuse("Vulkan passes no 8-bit values between stages; make `{}` wider", leaf.name);
  }

  void findSystemValue(VaryingPart& leaf, const std::string& semantic) const {
    const ir::Direction direction = varying_.direction();
    leaf.system = ir::findSystemValue(semantic, stage_, direction);
    if (leaf.system != nullptr && leaf.system->builtIn == "BaryCoordKHR" &&
        hasInterpolation(leaf, ir::Interpolation::NoPerspective))
      leaf.system = ir::findSystemValue("barycentrics without perspective", stage_, direction);
    if (leaf.system != nullptr) return;
    if (varying_.rate == Rate::Indices) refuse("each of a mesh's indices is a uint, a uint2 or a uint3");
    const char* verb = direction == ir::Direction::In ? "read" : "write";
    const ir::Stages able = ir::stagesWith(semantic, direction);
    refuse("`{}` needs a semantic that {} shaders can {}, and {} {}", leaf.name, ir::info(stage_).name, verb,
           able == 0 ? "no stage can" : fmt::format("only a {} shader can", ir::namesOf(able)),
           fmt::format("{} {}", verb, semantic));
  }

  /// It may have any type of number, and fewer components or elements than the device's.
  void checkShape(VaryingPart& leaf) const {
    const ir::SystemValue& system = *leaf.system;
    const size_t outer = isArrayed() && !leaf.skipsFirstIndex ? 1 : 0;
    const ir::Type& type = types_[leaf.type];
    const bool fits = (ir::isScalar(leaf.type) || type.kind == ir::Kind::Vector) && type.count <= system.components &&
                      leaf.counts.size() <= outer + 1 &&
                      (leaf.counts.size() == outer || leaf.counts.back() <= std::max(system.length, 1U));
    if (!fits)
      refuse("{} cannot be {} as the type of `{}`", system.semantic,
             varying_.direction() == ir::Direction::In ? "read" : "written", leaf.name);
    leaf.length =
        system.has(ir::SystemValue::kStacks) ? (leaf.counts.size() > outer ? leaf.counts.back() : 1) : system.length;
    leaf.counts.resize(outer);
  }

  const ir::Types& types_;
  const ir::Varying& varying_;
  Stage stage_;
  bool rowMajor_;
};

/// `spread` is how many locations one of this part's stands for, in an array of structs.
void listLeaves(const ir::Types& types, VaryingPart& part, uint32_t first, uint32_t spread,
                std::vector<VaryingPart*>& leaves) {
  const ir::Kind kind = types[part.type].kind;
  part.location = first;
  if (kind != ir::Kind::Array && kind != ir::Kind::Struct) leaves.push_back(&part);
  if (kind == ir::Kind::Array && part.locations > 0) spread *= part.locations / part.parts[0].locations;
  for (VaryingPart& each : part.parts) listLeaves(types, each, first + each.offset * spread, spread, leaves);
}

/// The clip distances of every index lie in one array, and so do the cull distances.
void stackDistances(std::vector<VaryingPart*> leaves) {
  std::erase_if(leaves, [](auto* it) { return it->system == nullptr || !it->system->has(ir::SystemValue::kStacks); });
  std::ranges::stable_sort(leaves, {}, [](auto* it) { return ir::Semantic::parse(it->semantic).index; });
  std::map<const ir::SystemValue*, uint32_t> lengths;
  for (VaryingPart* each : leaves) {
    each->firstElement = lengths[each->system];
    lengths[each->system] += each->length;
  }
  for (VaryingPart* each : leaves) each->length = lengths[each->system];
}

void checkLeaf(const VaryingPart& leaf, const ir::Varying& varying, std::span<VaryingPart* const> earlier,
               Diagnostics& diagnostics) {
  const ir::Semantic semantic = ir::Semantic::parse(leaf.semantic);
  if (semantic.name == "SV_TARGET" && semantic.index != leaf.location && !leaf.blendIndex) {
    diagnostics.warning(varying.loc, "target-location",
                        fmt::format("`{}` is SV_Target{} but writes attachment {}, since outputs take their locations "
                                    "in order; give it a [[vk::location({})]]",
                                    leaf.name, semantic.index, leaf.location, semantic.index));
  }
  for (const VaryingPart* other : earlier) {
    const bool areLocated = leaf.system == nullptr && other->system == nullptr;
    if (areLocated && other->blendIndex.value_or(0) == leaf.blendIndex.value_or(0) &&
        leaf.location < other->location + other->locations && other->location < leaf.location + leaf.locations)
      throw Refusal(varying.loc, fmt::format("`{}` and `{}` share a location; move one", other->name, leaf.name));
  }
}

}  // namespace

void assignLocations(const ir::Module& module, const ir::EntryPoint& entry, const LayoutOptions& options,
                     Diagnostics& diagnostics, Table<ir::VaryingId, VaryingPart>& varyings) {
  // A patch's constants follow its control points, so that a hull shader and a domain shader agree.
  std::vector<ir::VaryingId> ordered = entry.varyings;
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](ir::VaryingId id) { return module.varyings[id].rate != Rate::Patch; });
  std::map<VaryingKind, Numbering> numberings;
  for (const ir::VaryingId id : ordered) {
    const ir::Varying& varying = module.varyings[id];
    varyings[id] = Splitter(module.types, varying, entry.stage, options.rowMajor).run();
    if (const auto wanted = varying.placement.location) numberings[varying.kind].claim(*wanted, varyings[id].locations);
  }
  std::map<VaryingKind, std::vector<VaryingPart*>> leaves;
  for (const ir::VaryingId id : ordered) {
    const ir::Varying& varying = module.varyings[id];
    VaryingPart& whole = varyings[id];
    whole.offset =
        varying.placement.location ? *varying.placement.location : numberings[varying.kind].take(whole.locations);
    std::vector<VaryingPart*>& all = leaves[varying.kind];
    size_t next = all.size();
    listLeaves(module.types, whole, whole.offset, 1, all);
    for (; varying.isLocated() && next < all.size(); ++next)
      checkLeaf(*all[next], varying, std::span(all).first(next), diagnostics);
  }
  for (const auto& [kind, all] : leaves) stackDistances(all);
}

TypeLayoutPtr describe(const ir::Types& types, const VaryingPart& part) {
  const ir::Type& type = types[part.type];
  TypeLayout layout{.count = type.count, .size = {.locations = part.locations}};
  if (type.kind == ir::Kind::Struct) {
    const ir::Struct& definition = types.structOf(part.type);
    layout = {
        .kind = TypeKind::Struct, .name = definition.name, .size = layout.size, .attributes = definition.attributes};
    for (const VaryingPart& each : part.parts) {
      const ir::Field& field = definition.fields[layout.fields.size()];
      layout.fields.push_back({field.name,
                               describe(types, each),
                               {.locations = each.offset},
                               each.semantic,
                               each.blendIndex.value_or(0),
                               field.placement.attributes});
    }
  } else if (type.kind == ir::Kind::Array) {
    layout.kind = TypeKind::Array;
    layout.element = describe(types, part.parts[0]);
  } else if (type.kind == ir::Kind::Ref) {
    layout.kind = TypeKind::Pointer;
  } else {
    layout.scalar = ir::hostScalar(types.scalarOf(part.type));
    if (type.kind == ir::Kind::Vector) layout.kind = TypeKind::Vector;
    if (type.kind == ir::Kind::Matrix) layout.kind = TypeKind::Matrix;
    layout.columns = type.kind == ir::Kind::Matrix ? types[type.element].count : 0;
    layout.columnMajor = part.columnMajor;
  }
  return std::make_shared<const TypeLayout>(std::move(layout));
}

bool isPerSample(const VaryingPart& part) {
  return hasInterpolation(part, ir::Interpolation::Sample) || std::ranges::any_of(part.parts, isPerSample) ||
         (part.system != nullptr && part.system->capability == "SampleRateShading");
}

}  // namespace ombre::layout
