#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>

#include "back/spirv/layout.h"

namespace ombre {
namespace {

using Json = nlohmann::ordered_json;

std::string reflectedName(ScalarType scalar) {
  const ir::TypeId type = ir::typeOf(scalar);
  if (type == ir::kBool) return "bool";
  const char* integer = ir::isSigned(type) ? "int" : "uint";
  return fmt::format("{}{}", ir::isFloat(type) ? "float" : integer, ir::bitWidth(type));
}

/// A type's name as Slang's source has it.
std::string sourceName(const TypeLayout& type) {
  switch (type.kind) {
    case TypeKind::Scalar: return std::string(ir::slangName(type.scalar));
    case TypeKind::Vector: return "vector";
    case TypeKind::Matrix: return "matrix";
    case TypeKind::Array: return "Array";
    case TypeKind::Pointer: return "Ptr";
    default: return type.name;
  }
}

Json scalarJson(ScalarType scalar) { return {{"kind", "scalar"}, {"scalarType", reflectedName(scalar)}}; }

Json numbersJson(const TypeLayout& type) {
  if (type.kind == TypeKind::Scalar) return scalarJson(type.scalar);
  Json json = type.kind == TypeKind::Vector
                  ? Json{{"kind", "vector"}, {"elementCount", type.count}}
                  : Json{{"kind", "matrix"}, {"rowCount", type.count}, {"columnCount", type.columns}};
  json["elementType"] = scalarJson(type.scalar);
  return json;
}

Json runJson(const char* kind, uint32_t first, uint32_t count, uint32_t set = 0) {
  Json json{{"kind", kind}};
  if (set != 0) json["space"] = set;
  json["index"] = first;
  if (count != 1) json["count"] = count;
  return json;
}

/// Adds "binding" for what takes up one kind of thing, and "bindings" for what takes up several.
void addBindings(Json& json, const Extent& size, const Extent& offset, uint32_t set = 0, uint32_t stride = 0) {
  Json all = Json::array();
  if (size.pushConstants > 0) all.push_back(runJson("pushConstantBuffer", offset.pushConstants, 1));
  if (size.bindings > 0) all.push_back(runJson("descriptorTableSlot", offset.bindings, size.bindings, set));
  if (size.sets > 0)
    all.push_back(runJson("subElementRegisterSpace", offset.sets, size.sets, size.bindings > 0 ? 0 : set));
  if (size.bytes > 0)
    all.push_back({{"kind", "uniform"}, {"offset", offset.bytes}, {"size", size.bytes}, {"elementStride", stride}});
  if (all.size() == 1) json["binding"] = all[0];
  if (all.size() > 1) json["bindings"] = all;
}

void addBindings(Json& json, const TypeLayout& type, const Extent& offset, uint32_t set = 0) {
  const bool hasStride = type.kind == TypeKind::Vector || type.kind == TypeKind::Array;
  addBindings(json, type.size, offset, set, hasStride ? type.stride : 0);
}

void addFormat(Json& json, const TypeLayout& type) {
  if (type.kind == TypeKind::Array) return addFormat(json, *type.element);
  if (!type.format.empty()) json["format"] = type.format;
}

/// A struct's fields count their bindings and sets from `base`.
Json typeJson(const TypeLayout& type, const Extent& base = {});

Json structJson(const TypeLayout& type, const Extent& base) {
  Json json{{"kind", "struct"}};
  if (!type.name.empty()) json["name"] = type.name;
  Json fields = Json::array();
  for (const FieldLayout& field : type.fields) {
    Json& each = fields.emplace_back(Json{{"name", field.name}, {"type", typeJson(*field.type)}});
    const Extent offset{field.offset.bytes, base.bindings + field.offset.bindings, base.sets + field.offset.sets};
    addBindings(each, *field.type, offset, field.type->size.sets > 0 ? field.offset.sets : 0);
    addFormat(each, *field.type);
  }
  json["fields"] = std::move(fields);
  return json;
}

Json blockJson(const TypeLayout& type) {
  const spirv::Slot inside = spirv::Slot().contents(type);
  const Extent own{0, inside.binding, inside.ownSet, type.size.pushConstants};
  Json container = Json::object();
  addBindings(container, own, {});
  Json element{{"type", typeJson(*type.element)}};
  addBindings(element, *type.element, own);
  return {{"kind", type.kind == TypeKind::ConstantBuffer ? "constantBuffer" : "parameterBlock"},
          {"elementType", typeJson(*type.element, own)},
          {"containerVarLayout", std::move(container)},
          {"elementVarLayout", std::move(element)}};
}

Json resourceJson(const TypeLayout& type) {
  constexpr std::array kShapes = {"texture1D", "texture2D", "texture3D", "textureCube", "textureBuffer"};
  const bool isTexture = type.kind == TypeKind::Texture;
  const char* buffer = type.kind == TypeKind::StructuredBuffer ? "structuredBuffer" : "byteAddressBuffer";
  Json json{{"kind", "resource"}, {"baseShape", isTexture ? kShapes.at(static_cast<size_t>(type.dimension)) : buffer}};
  if (type.arrayed) json["array"] = true;
  if (type.multisampled) json["multisample"] = true;
  if (type.combined) json["combined"] = true;
  if (type.writable) json["access"] = "readWrite";
  if (type.kind != TypeKind::ByteAddressBuffer)
    json["resultType"] = isTexture ? numbersJson(*type.element) : typeJson(*type.element);
  return json;
}

Json shapeJson(const TypeLayout& type, const Extent& base) {
  switch (type.kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector:
    case TypeKind::Matrix: return numbersJson(type);
    case TypeKind::Array: {
      Json json{{"kind", "array"}, {"elementCount", type.count}, {"elementType", typeJson(*type.element)}};
      if (type.stride > 0) json["uniformStride"] = type.stride;
      return json;
    }
    case TypeKind::Struct: return structJson(type, base);
    case TypeKind::Pointer:
      return {{"kind", "pointer"}, {"valueType", type.element ? sourceName(*type.element) : type.name}};
    case TypeKind::ConstantBuffer:
    case TypeKind::ParameterBlock: return blockJson(type);
    case TypeKind::Sampler: return {{"kind", "samplerState"}};
    default: return resourceJson(type);
  }
}

Json typeJson(const TypeLayout& type, const Extent& base) {
  Json json = shapeJson(type, base);
  json["sizes"] = Json::array();
  const auto add = [&](const char* kind, uint32_t amount) {
    if (amount > 0) json["sizes"].push_back({{"kind", kind}, {"value", amount}});
  };
  add("pushConstantBuffer", type.size.pushConstants);
  add("descriptorTableSlot", type.size.bindings);
  add("subElementRegisterSpace", type.size.sets);
  add("uniform", type.size.bytes);
  if (type.size.bytes > 0) json["sizes"].back()["alignment"] = type.alignment;
  return json;
}

/// An entry point's parameters count their bindings and sets from `base`.
Json placementJson(const ShaderParameter& parameter, const Extent& base = {}) {
  Json json{{"name", parameter.name}};
  if (parameter.constantId) {
    json["binding"] = runJson("specializationConstant", *parameter.constantId, 1);
  } else if (parameter.semantic.empty()) {
    Extent offset = parameter.offset;
    offset.bindings -= base.bindings;
    offset.sets -= base.sets;
    addBindings(json, *parameter.type, offset, parameter.set);
  } else {
    std::string upper = parameter.semantic;
    for (char& each : upper) each = static_cast<char>(std::toupper(static_cast<unsigned char>(each)));
    json["semanticName"] = upper;
  }
  return json;
}

Json parametersJson(const std::vector<ShaderParameter>& parameters, const Extent& base) {
  Json all = Json::array();
  for (const ShaderParameter& parameter : parameters) {
    Json& json = all.emplace_back(placementJson(parameter, base));
    addFormat(json, *parameter.type);
    json["type"] = typeJson(*parameter.type);
    if (parameter.constantId) json["type"]["sizes"] = {{{"kind", "specializationConstant"}, {"value", 1}}};
  }
  return all;
}

Json entryPointJson(const EntryPointLayout& entry, const Reflection& reflection) {
  Json json{{"name", entry.name}, {"stage", "compute"}};
  if (!entry.parameters.empty()) json["parameters"] = parametersJson(entry.parameters, entry.offset);
  json["threadGroupSize"] = entry.groupSize;
  Json& bindings = json["bindings"] = Json::array();
  for (const ShaderParameter& parameter : reflection.parameters) {
    Json& each = bindings.emplace_back(placementJson(parameter));
    addFormat(each, *parameter.type);
    if (parameter.type->size.bindings == 0 || !each.contains("binding")) continue;
    each["binding"]["used"] = static_cast<int>(std::ranges::any_of(entry.descriptors, [&](const Descriptor& it) {
      return it.used && it.set == parameter.set &&
             it.binding - parameter.offset.bindings < parameter.type->size.bindings;
    }));
  }
  return json;
}

}  // namespace

std::string toJson(const Reflection& reflection) {
  Json json{{"parameters", parametersJson(reflection.parameters, {})}, {"entryPoints", Json::array()}};
  std::set<uint32_t> sets;
  for (const EntryPointLayout& entry : reflection.entryPoints) {
    json["entryPoints"].push_back(entryPointJson(entry, reflection));
    for (const Descriptor& each : entry.descriptors) sets.insert(each.set);
  }
  uint32_t firstFree = 0;
  while (sets.contains(firstFree)) ++firstFree;
  json["bindlessSpaceIndex"] = firstFree;
  return json.dump(4, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ombre
