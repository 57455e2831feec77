#include "back/spirv/varyings.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/spirv/arithmetic.h"
#include "back/spirv/grammar.h"
#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::spirv {
namespace {

using ir::Op;
using ir::Value;
using layout::VaryingPart;
using Rate = ir::Varying::Rate;

constexpr uint32_t kTriangleVertices = 3;

constexpr std::pair<ir::Interpolation, spv::Decoration> kInterpolationDecorations[] = {
    {ir::Interpolation::Flat, spv::DecorationFlat},
    {ir::Interpolation::NoPerspective, spv::DecorationNoPerspective},
    {ir::Interpolation::Centroid, spv::DecorationCentroid},
    {ir::Interpolation::Sample, spv::DecorationSample},
};

spv::StorageClass storageOf(const ir::Varying& varying) {
  return varying.kind == VaryingKind::Input ? spv::StorageClassInput : spv::StorageClassOutput;
}

}  // namespace

Varyings::Varyings(Code& code, Variables& variables, const ir::Module& module, const Interface& interface,
                   const CompileOptions& options, const ir::Body& body, IndexOf indexOf)
    : code_(code),
      types_(code.types()),
      variables_(variables),
      module_(module),
      interface_(interface),
      options_(options),
      body_(body),
      indexOf_(std::move(indexOf)) {
  if (code.stage() != Stage::Fragment) return;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::InputAt && body.isZero(body.operand(value, 1)))
      readAtVertices_.insert(sourceOf(body.operand(value, 0)).leaf);
  });
}

bool Varyings::holds(Value address) const {
  Value root = ir::rootOf(body_, address);
  if (body_.op(root) == Op::Contents) root = body_.operand(root, 0);
  return body_.op(root) == Op::Varying && module_.varyings[ir::VaryingId(body_[root].imm)].isLocated();
}

Varyings::Path Varyings::pathTo(Value address) const {
  if (body_.op(address) == Op::Varying) {
    const ir::VaryingId id(body_[address].imm);
    return {&module_.varyings[id], &interface_.varyings[id]};
  }
  Path path = pathTo(body_.operand(address, 0));
  if (body_.op(address) == Op::Contents) return path;
  if (body_.op(address) != Op::Access) throw Refusal({}, "an input or output has no address to compute with");
  const Value index = body_.operand(address, 1);
  const ir::Kind kind = types_.ir()[path.leaf->type].kind;
  if (kind == ir::Kind::Struct) {
    path.leaf = &path.leaf->parts[body_[index].imm];
  } else if (kind == ir::Kind::Array) {
    path.elements.push_back(index);
    path.leaf = path.leaf->parts.data();
  } else if (kind != ir::Kind::Vector || types_.ir()[path.leaf->type].count > 1) {
    path.within.push_back(index);
  }
  return path;
}

Varyings::Path Varyings::sourceOf(Value scalar) const {
  const Value loaded = body_.op(scalar) == Op::Extract ? body_.operand(scalar, 0) : scalar;
  if (body_.op(loaded) != Op::Load || !holds(body_.operand(loaded, 0))) return {};
  Path path = pathTo(body_.operand(loaded, 0));
  if (loaded != scalar && types_.ir()[body_.type(loaded)].count > 1) path.within.push_back(body_.operand(scalar, 1));
  return path;
}

Varyings::Stored Varyings::shapeOf(const VaryingPart& leaf) const {
  if (leaf.system != nullptr) return {0, leaf.system->scalar, leaf.system->components};
  const ir::Types& types = types_.ir();
  const ir::Type& type = types[leaf.type];
  const ir::TypeId scalar = types.scalarOf(leaf.type);
  const bool isRow = type.kind == ir::Kind::Matrix && !leaf.columnMajor;
  return {0, scalar == ir::kBool ? ir::kI32 : scalar, std::max(isRow ? types[type.element].count : type.count, 1U)};
}

bool Varyings::isPerVertex(const VaryingPart& leaf) const {
  const bool isMarked = (leaf.interpolation & static_cast<uint8_t>(ir::Interpolation::PerVertex)) != 0;
  return code_.stage() == Stage::Fragment && (isMarked || readAtVertices_.contains(&leaf));
}

Word Varyings::variableOf(const Path& path) {
  const VaryingPart& leaf = *path.leaf;
  Word& id = declared_[&leaf];
  if (id != 0) return id;
  const ir::Type& declared = types_.ir()[leaf.type];
  const Stored shape = shapeOf(leaf);
  Word type = types_.vector(shape.scalar, shape.count);
  if (declared.kind == ir::Kind::Matrix) {
    const uint32_t vectors = leaf.columnMajor ? types_.ir()[declared.element].count : declared.count;
    const bool isNative = ir::isFloat(shape.scalar) && vectors > 1 && shape.count > 1;
    type = isNative ? code_.writer().type(spv::OpTypeMatrix, {type, vectors}) : types_.array(type, vectors);
  }
  if (leaf.length > 0) type = types_.array(type, leaf.length);
  for (size_t i = leaf.counts.size(); i-- > 0;) type = types_.array(type, leaf.counts[i]);
  if (isPerVertex(leaf)) type = types_.array(type, kTriangleVertices);

  const spv::StorageClass storage = storageOf(*path.varying);
  bool isNew = true;
  id = leaf.system == nullptr
           ? variables_.fresh(storage, type)
           : variables_.builtIn(enumerant<spv::BuiltIn>("BuiltIn", leaf.system->builtIn), type, storage, &isNew);
  if (isNew) decorate(id, path, shape.scalar);
  return id;
}

void Varyings::decorate(Word variable, const Path& path, ir::TypeId scalar) {
  Writer& writer = code_.writer();
  const VaryingPart& leaf = *path.leaf;
  const bool isInput = path.varying->kind == VaryingKind::Input;
  const bool isFragment = code_.stage() == Stage::Fragment;
  writer.name(variable, leaf.name);
  if (path.varying->rate == Rate::Primitive) writer.decorate(variable, spv::DecorationPerPrimitiveEXT);
  if (leaf.system != nullptr ? leaf.system->has(ir::SystemValue::kOfPatch) : path.varying->rate == Rate::Patch)
    writer.decorate(variable, spv::DecorationPatch);
  if (isPerVertex(leaf)) {
    writer.require(spv::CapabilityFragmentBarycentricKHR);
    writer.decorate(variable, spv::DecorationPerVertexKHR);
  }
  if (const ir::SystemValue* system = leaf.system) {
    if (!system->capability.empty()) writer.require(enumerant<spv::Capability>("Capability", system->capability));
    if (system->builtIn == "FragDepth") code_.addMode({"DepthReplacing"});
    if (!system->mode.empty()) code_.addMode({system->mode});
    return;
  }
  writer.decorate(variable, spv::DecorationLocation, {leaf.location});
  if (leaf.blendIndex) writer.decorate(variable, spv::DecorationIndex, {*leaf.blendIndex});
  if (ir::isScalar(scalar) && ir::bitWidth(scalar) == 16) writer.require(spv::CapabilityStorageInputOutput16);
  // Nothing is interpolated before the vertex stage or after the fragment stage.
  if (isPerVertex(leaf) || (isInput ? code_.stage() == Stage::Vertex : isFragment)) return;
  const bool mustBeFlat = isFragment && scalar != ir::kF32 && scalar != ir::kF16;
  const uint8_t interpolation = mustBeFlat ? static_cast<uint8_t>(ir::Interpolation::Flat) : leaf.interpolation;
  for (const auto& [bit, decoration] : kInterpolationDecorations) {
    if ((interpolation & static_cast<uint8_t>(bit)) == 0) continue;
    writer.decorate(variable, decoration);
    if (bit == ir::Interpolation::Sample) writer.require(spv::CapabilitySampleRateShading);
  }
}

Word Varyings::chainIndex(Value index) {
  const Index at = indexOf_(index);
  return at.constant ? types_.u32(static_cast<uint32_t>(*at.constant)) : convert(code_, at.value, ir::kU32);
}

Varyings::Stored Varyings::locate(const Path& path, Words within, Word vertex) {
  const VaryingPart& leaf = *path.leaf;
  std::vector<Word> chain{variableOf(path)};
  if (isPerVertex(leaf)) chain.push_back(vertex != 0 ? vertex : types_.u32(0));
  auto elements = std::span(path.elements).subspan(leaf.skipsFirstIndex ? 1 : 0);
  // A Conditional keeps a system value in an array of one.
  if (leaf.length == 0) elements = elements.first(leaf.counts.size());
  for (const Value each : elements) chain.push_back(chainIndex(each));
  if (leaf.length > 0 && elements.size() == leaf.counts.size()) {
    chain.push_back(types_.u32(leaf.firstElement));
  } else if (leaf.firstElement > 0) {
    chain.back() = code_.op(spv::OpIAdd, ir::kU32, {chain.back(), types_.u32(leaf.firstElement)});
  }
  Stored stored = shapeOf(leaf);
  const size_t vectorDepth = types_.ir()[leaf.type].kind == ir::Kind::Matrix ? 1 : 0;
  chain.insert(chain.end(), within.begin(), within.begin() + (stored.count > 1 ? within.size() : vectorDepth));
  if (within.size() > vectorDepth) stored.count = 1;
  const Word pointer = types_.pointer(storageOf(*path.varying), types_.vector(stored.scalar, stored.count));
  stored.address = chain.size() == 1 ? chain[0] : code_.op(spv::OpAccessChain, pointer, chain);
  return stored;
}

std::vector<Word> Varyings::indicesWithin(const Path& path) {
  std::vector<Word> indices;
  for (const Value each : path.within) indices.push_back(chainIndex(each));
  if (path.leaf->columnMajor) std::ranges::reverse(indices);
  return indices;
}

Word Varyings::adjustPosition(const Path& path, Word position) {
  constexpr Word kY = 1, kW = 3;
  const bool isInput = path.varying->kind == VaryingKind::Input;
  const bool invertsW = options_.invertsPositionW && code_.stage() == Stage::Fragment;
  const bool invertsY = options_.invertsY && !isInput && code_.stage() != Stage::Hull;
  if (path.leaf->system == nullptr || !path.leaf->system->has(ir::SystemValue::kIsPosition) || !(invertsW || invertsY))
    return position;
  const auto adjusted = [&](Word scalar) {
    return invertsY ? code_.op(spv::OpFNegate, ir::kF32, {scalar})
                    : code_.op(spv::OpFDiv, ir::kF32, {types_.number(ir::kF32, 1), scalar});
  };
  const Word which = invertsY ? kY : kW;
  if (!path.within.empty()) {
    const Word isIt = code_.op(spv::OpIEqual, ir::kBool, {chainIndex(path.within[0]), types_.u32(which)});
    return code_.op(spv::OpSelect, ir::kF32, {isIt, adjusted(position), position});
  }
  const Word changed = adjusted(code_.op(spv::OpCompositeExtract, ir::kF32, {position, which}));
  return code_.op(spv::OpCompositeInsert, types_.vector(ir::kF32, 4), {changed, position, which});
}

/// In the scalars of the variable, and with all its components.
Word Varyings::read(const Path& path, Words within) {
  const Stored stored = locate(path, within);
  const Word type = types_.vector(stored.scalar, stored.count);
  const Word loaded = code_.op(spv::OpLoad, type, {stored.address});
  const ir::SystemValue* system = path.leaf->system;
  if (system == nullptr || system->base.empty()) return adjustPosition(path, loaded);
  const Word base = variables_.builtIn(enumerant<spv::BuiltIn>("BuiltIn", system->base), type);
  return code_.op(spv::OpISub, type, {loaded, code_.op(spv::OpLoad, type, {base})});
}

Word Varyings::load(Value address) {
  const Path path = pathTo(address);
  const ir::TypeId type = types_.ir()[body_.type(address)].element;
  const uint32_t count = types_.ir()[type].kind == ir::Kind::Vector ? types_.ir()[type].count : 1;
  const Stored shape = shapeOf(*path.leaf);
  const std::vector<Word> within = indicesWithin(path);
  Word value = 0;
  if (path.leaf->columnMajor && within.size() == 1) {
    std::vector<Word> row(count);
    for (uint32_t i = 0; i < count; ++i) row[i] = read(path, std::array{types_.u32(i), within[0]});
    value = count == 1 ? row[0] : code_.op(spv::OpCompositeConstruct, types_.vector(shape.scalar, count), row);
  } else {
    value = read(path, within);
    if (within.empty()) value = resized(code_, {value, shape.scalar}, shape.count, count);
  }
  return convert(code_, {value, shape.scalar}, types_.ir().scalarOf(type), count);
}

void Varyings::store(Value address, Word value) {
  const Path path = pathTo(address);
  const ir::TypeId type = types_.ir()[body_.type(address)].element;
  const uint32_t count = types_.ir()[type].kind == ir::Kind::Vector ? types_.ir()[type].count : 1;
  const Stored shape = shapeOf(*path.leaf);
  const std::vector<Word> within = indicesWithin(path);
  value = convert(code_, {value, types_.ir().scalarOf(type)}, shape.scalar, count);
  if (path.leaf->columnMajor && within.size() == 1) {
    for (uint32_t i = 0; i < count; ++i) {
      const Word part = count == 1 ? value : code_.op(spv::OpCompositeExtract, shape.scalar, {value, i});
      code_.add(spv::OpStore, {locate(path, std::array{types_.u32(i), within[0]}).address, part});
    }
    return;
  }
  if (path.varying->rate == Rate::Indices && !within.empty())
    throw Refusal({}, "Vulkan takes the indices of a primitive all at once; assign the whole vector");
  if (within.empty()) value = resized(code_, {value, shape.scalar}, count, shape.count);
  value = adjustPosition(path, value);
  code_.add(spv::OpStore, {locate(path, within).address, value});
}

Word Varyings::inputAt(Value value) {
  code_.requireStage(ir::setOf(Stage::Fragment), "reading an input elsewhere in its primitive");
  const Path path = sourceOf(body_.operand(value, 0));
  if (path.leaf == nullptr || path.leaf->system != nullptr || path.leaf->columnMajor)
    throw Refusal({}, "this needs a scalar or vector input of the fragment shader, just as it came in");
  const ir::TypeId scalar = shapeOf(*path.leaf).scalar;
  const ir::Values given = body_.operands(value).subspan(2);
  const auto point = static_cast<ir::InputPoint>(body_[body_.operand(value, 1)].imm);
  const Word address =
      locate(path, indicesWithin(path), point == ir::InputPoint::Vertex ? chainIndex(given[0]) : 0).address;
  const bool isFlat = (path.leaf->interpolation & static_cast<uint8_t>(ir::Interpolation::Flat)) != 0;
  if (point == ir::InputPoint::Vertex || isFlat || !ir::isFloat(scalar))
    return convert(code_, {code_.op(spv::OpLoad, scalar, {address}), scalar}, body_.type(value));
  if (scalar != ir::kF32 || isPerVertex(*path.leaf)) throw Refusal({}, "only interpolated floats can be read so");
  code_.writer().require(spv::CapabilityInterpolationFunction);
  if (point == ir::InputPoint::Centroid) return code_.glsl(GLSLstd450InterpolateAtCentroid, scalar, {address});
  if (point == ir::InputPoint::Sample)
    return code_.glsl(GLSLstd450InterpolateAtSample, scalar, {address, chainIndex(given[0])});
  return code_.glsl(GLSLstd450InterpolateAtOffset, scalar, {address, indexOf_(given[0]).value.id});
}

}  // namespace ombre::spirv
