#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "back/layout/layouts.h"
#include "ir/stage.h"

namespace ombre {
namespace {

using Json = nlohmann::ordered_json;

std::string reflectedName(ScalarType scalar) {
  const ir::TypeId type = ir::typeOf(scalar);
  if (type == ir::kBool) return "bool";
  const char* integer = ir::isSigned(type) ? "int" : "uint";
  return fmt::format("{}{}", ir::isFloat(type) ? "float" : integer, ir::bitWidth(type));
}

/// Without the arguments of a generic, or the scopes around it.
std::string bareName(const TypeLayout& type) {
  std::string name;
  int depth = 0;
  for (const char each : type.name) {
    depth += each == '<' ? 1 : 0;
    if (depth == 0) name += each;
    depth -= each == '>' ? 1 : 0;
  }
  return name.substr(name.rfind('.') + 1);
}

/// A type's name as Slang's source has it.
std::string sourceName(const TypeLayout& type) {
  switch (type.kind) {
    case TypeKind::Scalar: return std::string(ir::slangName(type.scalar));
    case TypeKind::Vector: return "vector";
    case TypeKind::Matrix: return "matrix";
    case TypeKind::Array: return "Array";
    case TypeKind::Pointer: return "Ptr";
    default: return bareName(type);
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
void addBindings(Json& json, const Json& all) {
  if (all.size() == 1) json["binding"] = all[0];
  if (all.size() > 1) json["bindings"] = all;
}

void addBindings(Json& json, const Extent& size, const Extent& offset, uint32_t set = 0, uint32_t stride = 0) {
  Json all = Json::array();
  if (size.pushConstants > 0) all.push_back(runJson("pushConstantBuffer", offset.pushConstants, 1));
  if (size.bindings > 0) all.push_back(runJson("descriptorTableSlot", offset.bindings, size.bindings, set));
  if (size.shaderRecords > 0) all.push_back(runJson("shaderRecord", offset.shaderRecords, 1));
  if (size.attachments > 0) all.push_back(runJson("inputAttachmentIndex", offset.attachments, size.attachments));
  if (size.sets > 0)
    all.push_back(runJson("subElementRegisterSpace", offset.sets, size.sets, size.bindings > 0 ? 0 : set));
  if (size.bytes > 0)
    all.push_back({{"kind", "uniform"}, {"offset", offset.bytes}, {"size", size.bytes}, {"elementStride", stride}});
  addBindings(json, all);
}

void addBindings(Json& json, const TypeLayout& type, const Extent& offset, uint32_t set = 0) {
  const bool hasStride = type.kind == TypeKind::Vector || type.kind == TypeKind::Array;
  addBindings(json, type.size, offset, set, hasStride ? type.stride : 0);
}

/// slangc numbers the interface values in the parameters, and their types, of which an array has one.
struct Existentials {
  uint32_t types = 0;
  uint32_t objects = 0;

  void operator+=(Existentials other) {
    types += other.types;
    objects += other.objects;
  }
};

Existentials existentialsIn(const TypeLayout& type) {
  if (type.holdsInterface) return {1, 1};
  Existentials all;
  for (const FieldLayout& field : type.fields) all += existentialsIn(*field.type);
  if (type.element && type.kind != TypeKind::Pointer) all = existentialsIn(*type.element);
  if (type.kind == TypeKind::Array) all.objects *= type.count;
  if (type.kind == TypeKind::ParameterBlock) all.objects = 0;
  return all;
}

/// Adds those of one more parameter or field to its bindings, and to the count so far.
void addExistentials(Json& json, const TypeLayout& type, Existentials& before) {
  const Existentials own = existentialsIn(type);
  if (own.types == 0) return;
  if (json.contains("binding")) json["bindings"] = Json::array({json["binding"]});
  json.erase("binding");
  json["bindings"].push_back(runJson("existentialTypeParam", before.types, own.types));
  if (own.objects > 0) json["bindings"].push_back(runJson("existentialObjectParam", before.objects, own.objects));
  before += own;
}

void addFormat(Json& json, const TypeLayout& type) {
  if (type.kind == TypeKind::Array) return addFormat(json, *type.element);
  if (!type.format.empty()) json["format"] = type.format;
}

void addAttributes(Json& json, const std::vector<UserAttribute>& attributes) {
  for (const UserAttribute& attribute : attributes) {
    Json arguments = Json::array();
    for (const auto& each : attribute.arguments)
      std::visit([&](const auto& value) { arguments.push_back(value); }, each);
    json["userAttribs"].push_back({{"name", attribute.name}, {"arguments", std::move(arguments)}});
  }
}

void addSemantic(Json& json, const std::string& text) {
  const ir::Semantic semantic = ir::Semantic::parse(text);
  if (!semantic.name.empty()) json["semanticName"] = semantic.name;
  if (semantic.index != 0) json["semanticIndex"] = semantic.index;
}

Json namedStructJson(const TypeLayout& type) {
  Json json{{"kind", "struct"}};
  if (const std::string name = bareName(type); !name.empty()) json["name"] = name;
  addAttributes(json, type.attributes);
  json["fields"] = Json::array();
  return json;
}

/// A struct's fields count their bindings and sets from `base`.
Json typeJson(const TypeLayout& type, const Extent& base = {});

Json structJson(const TypeLayout& type, const Extent& base) {
  Json json = namedStructJson(type);
  Json& fields = json["fields"];
  Existentials existentials;
  for (const FieldLayout& field : type.fields) {
    Json& each = fields.emplace_back(Json{{"name", field.name}, {"type", typeJson(*field.type)}});
    Extent offset = field.offset;
    offset.bindings += base.bindings;
    offset.sets += base.sets;
    addBindings(each, *field.type, offset, field.type->size.sets > 0 ? field.offset.sets : 0);
    addExistentials(each, *field.type, existentials);
    addFormat(each, *field.type);
    addAttributes(each, field.attributes);
  }
  return json;
}

Json blockJson(const TypeLayout& type) {
  const layout::Slot inside = layout::Slot().contents(type);
  const Extent own{0, inside.binding, inside.ownSet, type.size.pushConstants, type.size.shaderRecords};
  Json container = Json::object();
  addBindings(container, own, {});
  Json element{{"type", typeJson(*type.element)}};
  addBindings(element, *type.element, own);
  Existentials none;
  addExistentials(element, *type.element, none);
  return {{"kind", type.kind == TypeKind::ConstantBuffer ? "constantBuffer" : "parameterBlock"},
          {"elementType", typeJson(*type.element, own)},
          {"containerVarLayout", std::move(container)},
          {"elementVarLayout", std::move(element)}};
}

Json resourceJson(const TypeLayout& type) {
  constexpr std::array kShapes = {"texture1D",   "texture2D",     "texture3D",
                                  "textureCube", "textureBuffer", "subpassInput"};
  const bool isTexture = type.kind == TypeKind::Texture;
  const char* buffer = type.kind == TypeKind::StructuredBuffer ? "structuredBuffer" : "byteAddressBuffer";
  Json json{{"kind", "resource"}, {"baseShape", isTexture ? kShapes.at(static_cast<size_t>(type.dimension)) : buffer}};
  if (type.arrayed) json["array"] = true;
  if (type.multisampled) json["multisample"] = true;
  if (type.combined) json["combined"] = true;
  if (type.writable) json["access"] = type.writeOnly ? "write" : "readWrite";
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
    case TypeKind::Struct:
      return type.holdsInterface ? Json{{"kind", "Interface"}, {"name", type.name}} : structJson(type, base);
    case TypeKind::Pointer:
      return {{"kind", "pointer"}, {"valueType", type.element ? sourceName(*type.element) : bareName(type)}};
    case TypeKind::ConstantBuffer:
    case TypeKind::ParameterBlock: return blockJson(type);
    case TypeKind::Sampler: return {{"kind", type.isUntyped ? "DynamicResource" : "samplerState"}};
    case TypeKind::AccelerationStructure: return {{"kind", "resource"}, {"baseShape", "accelerationStructure"}};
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
  add("shaderRecord", type.size.shaderRecords);
  add("inputAttachmentIndex", type.size.attachments);
  add("subElementRegisterSpace", type.size.sets);
  add("uniform", type.size.bytes);
  if (type.size.bytes > 0) json["sizes"].back()["alignment"] = type.alignment;
  add("existentialTypeParam", existentialsIn(type).types);
  add("existentialObjectParam", existentialsIn(type).objects);
  return json;
}

/// Writes a parameter or a result that passes between stages.
class VaryingJson {
 public:
  VaryingJson(const ShaderParameter& parameter, Stage stage) : parameter_(parameter), stage_(stage) {}

  Json run() const {
    Json json = Json::object();
    if (!parameter_.name.empty()) json["name"] = parameter_.name;
    const TypeLayout& whole = *parameter_.type;
    const VaryingLayout& first = parameter_.varyings[0];
    // slangc counts the locations of every vertex of a primitive, and has no words for the other stages' arrays.
    const bool isPrimitive = first.isArrayed && stage_ == Stage::Geometry && first.kind == VaryingKind::Input;
    const uint32_t locations = whole.size.locations * (isPrimitive ? whole.count : 1);
    addPlace(json, locations, std::nullopt, 0);
    addSemantic(json, parameter_.semantic);
    addAttributes(json, parameter_.attributes);
    if (!first.isArrayed || isPrimitive) {
      json["type"] = type(whole);
    } else if (stage_ == Stage::Geometry) {
      json["type"] = {{"kind", "outputStream"}, {"elementType", type(*whole.element)}};
    } else if (stage_ == Stage::Hull && first.kind == VaryingKind::Output) {
      json["type"] = type(*whole.element);
    } else {
      json["type"] = {{"kind", "None"}};
    }
    json["type"]["sizes"] = sizes(locations);
    return json;
  }

 private:
  static const char* nameOf(VaryingKind kind) {
    constexpr std::array kNames{"varyingInput",  "varyingOutput",   "rayPayload",
                                "hitAttributes", "callablePayload", "varyingInput"};
    return kNames.at(static_cast<size_t>(kind));
  }

  /// A field's place is counted from its struct's.
  void addPlace(Json& json, uint32_t locations, std::optional<uint32_t> inStruct, uint32_t blendIndex) const {
    if (locations == 0) return;
    if (!ir::isIn(stage_, ir::kRayStages)) json["stage"] = ir::info(stage_).name;
    Json all = Json::array();
    for (const VaryingLayout& each : parameter_.varyings)
      all.push_back(runJson(nameOf(each.kind), inStruct.value_or(each.location), locations, blendIndex));
    addBindings(json, all);
  }

  Json sizes(uint32_t locations) const {
    Json all = Json::array();
    for (const VaryingLayout& each : parameter_.varyings)
      if (locations > 0) all.push_back({{"kind", nameOf(each.kind)}, {"value", locations}});
    return all;
  }

  Json type(const TypeLayout& layout) const {
    Json json = layout.kind == TypeKind::Struct ? namedStructJson(layout) : shapeJson(layout, {});
    if (layout.kind == TypeKind::Array) json["elementType"] = type(*layout.element);
    for (const FieldLayout& field : layout.fields) {
      Json& each = json["fields"].emplace_back(Json{{"name", field.name}, {"type", type(*field.type)}});
      addPlace(each, field.type->size.locations, field.offset.locations, field.blendIndex);
      addSemantic(each, field.semantic);
      addAttributes(each, field.attributes);
    }
    json["sizes"] = sizes(layout.size.locations);
    return json;
  }

  const ShaderParameter& parameter_;
  Stage stage_;
};

/// Under a shift, slangc calls a resource's binding by its class of register.
void nameRegisterClass(Json& json, char letter) {
  if (json.is_object() && json.value("kind", "") == "descriptorTableSlot") {
    constexpr std::array kNames{"constantBuffer", "samplerState", "shaderResource", "unorderedAccess"};
    json["kind"] = kNames.at(std::string_view("bstu").find(letter));
  }
  for (Json& each : json)
    if (each.is_structured()) nameRegisterClass(each, letter);
}

void applyShifts(Json& json, const TypeLayout& type, const Reflection& reflection) {
  if (type.kind == TypeKind::Array) return applyShifts(json, *type.element, reflection);
  const char letter = layout::registerClass(type);
  if (reflection.shiftedRegisters.find(letter) == std::string::npos || type.combined) return;
  if (type.size.pushConstants > 0 && json.contains("binding")) {
    addBindings(json, Json::array({json["binding"], runJson("constantBuffer", 0, 0)}));
    json.erase("binding");
  } else if (type.size.bindings == 1) {
    nameRegisterClass(json, letter);
  }
}

/// An entry point's parameters count their bindings and sets from `base`.
Json placementJson(const ShaderParameter& parameter, Existentials& existentials, const Extent& base = {}) {
  Json json{{"name", parameter.name}};
  if (parameter.constantId) {
    json["binding"] = runJson("specializationConstant", *parameter.constantId, 1);
  } else {
    Extent offset = parameter.offset;
    offset.bindings -= base.bindings;
    offset.sets -= base.sets;
    addBindings(json, *parameter.type, offset, parameter.set);
  }
  addExistentials(json, *parameter.type, existentials);
  return json;
}

Json parametersJson(const std::vector<ShaderParameter>& parameters, const Reflection& reflection,
                    const Extent& base = {}, Stage stage = {}) {
  Json all = Json::array();
  Existentials existentials;
  for (const ShaderParameter& parameter : parameters) {
    if (!parameter.varyings.empty()) {
      all.push_back(VaryingJson(parameter, stage).run());
      continue;
    }
    Json& json = all.emplace_back(placementJson(parameter, existentials, base));
    addAttributes(json, parameter.attributes);
    addFormat(json, *parameter.type);
    json["type"] = typeJson(*parameter.type);
    if (parameter.constantId) json["type"]["sizes"] = {{{"kind", "specializationConstant"}, {"value", 1}}};
    applyShifts(json, *parameter.type, reflection);
  }
  return all;
}

/// slangc follows the use of bindings alone, and calls every set and specialisation constant unused.
void addUse(Json& binding, const ShaderParameter& parameter, const EntryPointLayout& entry) {
  const auto kind = binding["kind"].get<std::string>();
  if (kind == "subElementRegisterSpace" || kind == "specializationConstant") binding["used"] = 0;
  if (kind != "descriptorTableSlot") return;
  binding["used"] = static_cast<int>(std::ranges::any_of(entry.descriptors, [&](const Descriptor& it) {
    return it.used && it.set == parameter.set && it.binding - parameter.offset.bindings < parameter.type->size.bindings;
  }));
}

Json entryPointJson(const EntryPointLayout& entry, const Reflection& reflection) {
  Json json{{"name", entry.name}};
  if (!ir::isIn(entry.stage, ir::kRayStages)) json["stage"] = ir::info(entry.stage).name;
  if (!entry.parameters.empty())
    json["parameters"] = parametersJson(entry.parameters, reflection, entry.offset, entry.stage);
  if (entry.runsPerSample) json["usesAnySampleRateInput"] = true;
  if (entry.result) json["result"] = VaryingJson(*entry.result, entry.stage).run();
  if (entry.stage == Stage::Compute) json["threadGroupSize"] = entry.groupSize;
  addAttributes(json, entry.attributes);
  Json& bindings = json["bindings"] = Json::array();
  Existentials existentials;
  for (const ShaderParameter& parameter : reflection.parameters) {
    Json& each = bindings.emplace_back(placementJson(parameter, existentials));
    addFormat(each, *parameter.type);
    if (each.contains("binding")) addUse(each["binding"], parameter, entry);
    for (size_t i = 0; each.contains("bindings") && i < each["bindings"].size(); ++i)
      addUse(each["bindings"][i], parameter, entry);
    applyShifts(each, *parameter.type, reflection);
  }
  return json;
}

}  // namespace

std::string toJson(const Reflection& reflection) {
  Json json{{"parameters", parametersJson(reflection.parameters, reflection)}, {"entryPoints", Json::array()}};
  for (const EntryPointLayout& entry : reflection.entryPoints)
    json["entryPoints"].push_back(entryPointJson(entry, reflection));
  for (const auto& [text, hash] : reflection.stringHashes) json["hashedStrings"][text] = static_cast<int32_t>(hash);
  json["bindlessSpaceIndex"] = reflection.bindlessSet;
  return json.dump(4, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ombre
