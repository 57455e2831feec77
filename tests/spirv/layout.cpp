// The offsets and bindings here follow from Vulkan's and Direct3D's packing rules, and are also those of slangc.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/device.h"

namespace ombre {
namespace {

constexpr const char* kEmptyEntryPoint = "[shader(\"compute\")] [numthreads(1, 1, 1)] void run() {}";

Reflection reflect(const std::string& text, const LayoutOptions& layout = {}) {
  const bool hasEntryPoint = text.find("[shader") != std::string::npos;
  return test::compileOrThrow({"layout.slang", text + (hasEntryPoint ? "" : kEmptyEntryPoint)}, {.layout = layout})
      .reflection;
}

/// Each field's offset, and then the size.
std::string offsets(const std::string& declaration, BufferLayout rules) {
  const Reflection reflection = reflect(R"(
    struct Inner { double wide; float narrow; }
    struct Mixed { float a; float3 b; float2 c; Inner d; half e; float f[2]; bool g; float2x3 h; uint8_t i; }
  )" + declaration,
                                        {.buffers = rules});
  const TypeLayout& mixed = *reflection.parameters[0].type->element;
  std::string text;
  for (const FieldLayout& field : mixed.fields) text += fmt::format("{} ", field.offset.bytes);
  return text + fmt::format("= {}", mixed.size.bytes);
}

/// `name set:binding` for each descriptor.
std::string bindings(const std::string& text, const LayoutOptions& layout = {}) {
  const Reflection reflection = reflect(text, layout);
  std::vector<std::string> all;
  for (const Descriptor& each : reflection.entryPoints.back().descriptors) {
    const std::string count = each.count == 1 ? "" : fmt::format("[{}]", each.count);
    all.push_back(fmt::format("{}{} {}:{}", each.name.empty() ? "uniforms" : each.name, count, each.set, each.binding));
  }
  return fmt::to_string(fmt::join(all, ", "));
}

}  // namespace

TEST_CASE("each kind of memory follows its rules") {
  const std::string std140 = "0 16 32 48 64 80 112 128 176 = 192";
  const std::string std430 = "0 16 32 40 56 60 68 72 96 = 112";
  const std::string scalar = "0 4 16 24 36 40 48 52 76 = 77";
  const std::string c = "0 4 16 24 40 44 52 56 80 = 88";
  const std::string registers = "0 4 16 32 44 48 68 80 120 = 121";
  const std::pair<const char*, std::array<std::string, 4>> table[] = {
      {"ConstantBuffer<Mixed> it;", {std140, registers, scalar, c}},
      {"ParameterBlock<Mixed> it;", {std140, registers, scalar, c}},
      {"[[vk::push_constant]] Mixed it;", {std430, registers, scalar, c}},
      {"StructuredBuffer<Mixed> it;", {std430, scalar, scalar, c}},
      {"uniform Mixed* it;", {scalar, scalar, scalar, c}},
      {"StructuredBuffer<Mixed, Std140DataLayout> it;", {std140, std140, std140, std140}},
  };
  for (const auto& row : table) {
    CAPTURE(std::string(row.first));
    CHECK(offsets(row.first, BufferLayout::Default) == row.second[0]);
    CHECK(offsets(row.first, BufferLayout::DirectX) == row.second[1]);
    CHECK(offsets(row.first, BufferLayout::Scalar) == row.second[2]);
    CHECK(offsets(row.first, BufferLayout::C) == row.second[3]);
  }
}

TEST_CASE("explicit offsets are kept, and what follows goes on from them") {
  const Reflection reflection = reflect(R"(
    struct Gapped { float a; [[vk::offset(32)]] float b; float c; }
    [[vk::push_constant]] Gapped gapped;
    cbuffer Packed { float late : packoffset(c1.y); float early : packoffset(c0); })");
  CHECK(reflection.parameters[0].type->element->fields[2].offset.bytes == 36);
  CHECK(reflection.parameters[1].type->element->fields[0].offset.bytes == 20);
  CHECK(reflection.parameters[1].type->element->fields[1].offset.bytes == 0);
}

TEST_CASE("explicit bindings come first, and the rest take the first gap that fits") {
  CHECK(bindings(R"(
    struct Two { Texture2D map; SamplerState smooth; }
    uniform Two two;
    RWByteAddressBuffer one;
    [[vk::binding(2)]] StructuredBuffer<float> named;
    Texture2D elsewhere[3][2] : register(t5, space1);
    uniform float loose;)") == "uniforms 0:0, two.map 0:3, two.smooth 0:4, one 0:1, named 0:2, elsewhere[6] 1:5");
}

TEST_CASE("a parameter block has a set of its own, which is 0 if nothing else needs that") {
  const std::string blocks = R"(
    struct Inner { float scale; Texture2D map; }
    struct Outer { ParameterBlock<Inner> inner; RWByteAddressBuffer bytes; }
    ParameterBlock<Outer> outer;
  )";
  CHECK(bindings(blocks) == "outer.inner 1:0, outer.inner.map 1:1, outer.bytes 0:0");
  CHECK(bindings(blocks + "[[vk::binding(0, 2)]] Texture2D far; SamplerState near;") ==
        "outer.inner 4:0, outer.inner.map 4:1, outer.bytes 3:0, far 2:0, near 0:0");
}

TEST_CASE("entry points' parameters follow the global ones") {
  CHECK(bindings(R"(
    Texture2D map;
    [shader("compute")] [numthreads(1, 1, 1)] void first(uniform RWByteAddressBuffer a) {}
    [shader("compute")] [numthreads(1, 1, 1)] void second(uniform float x, uniform RWByteAddressBuffer b) {})") ==
        "map 0:0, b 0:2");
}

TEST_CASE("shifts move each class of registers, and the global uniforms can be placed") {
  const std::string text = R"(
    Texture2D a : register(t1);
    Texture2D b;
    Texture2D c : register(t1, space1);
    RWByteAddressBuffer d : register(u1);
    uniform float e;)";
  CHECK(bindings(text, {.shifts = {{'t', 0, 10}, {'t', {}, 20}, {'u', {}, 30}, {'b', 0, 40}}}) ==
        "uniforms 0:40, a 0:11, b 0:10, c 1:21, d 0:31");
  CHECK(bindings("uniform float e; Texture2D a;", {.globals = BindingPoint{3, 5}}) == "uniforms 3:5, a 0:0");
}

TEST_CASE("reflection has slangc's shape") {
  const auto json = nlohmann::json::parse(toJson(reflect(R"(
    struct Material { float3 tint; Texture2D<float> map; }
    ParameterBlock<Material> material;
    RWStructuredBuffer<half> idle;
    [[vk::constant_id(7)]] const int count = 1;
    [shader("compute")] [numthreads(8, 2, 1)]
    void shade(uint id : SV_GroupIndex, uniform RWStructuredBuffer<int> out) { out[id] = count; })")));
  const auto at = [&](const char* path) { return json.at(nlohmann::json::json_pointer(path)).dump(); };
  CHECK(at("/parameters/0/binding") == R"({"index":1,"kind":"subElementRegisterSpace"})");
  CHECK(at("/parameters/0/type/elementType/fields/0/binding") ==
        R"({"elementStride":4,"kind":"uniform","offset":0,"size":12})");
  CHECK(at("/parameters/0/type/elementType/fields/1/binding/index") == "1");
  CHECK(at("/parameters/0/type/elementVarLayout/type/fields/1/binding/index") == "0");
  CHECK(at("/parameters/1/type/resultType/scalarType") == R"("float16")");
  CHECK(at("/parameters/1/type/access") == R"("readWrite")");
  CHECK(at("/parameters/2/binding") == R"({"index":7,"kind":"specializationConstant"})");
  CHECK(at("/entryPoints/0/threadGroupSize") == "[8,2,1]");
  CHECK(at("/entryPoints/0/parameters/0/semanticName") == R"("SV_GROUPINDEX")");
  CHECK(at("/entryPoints/0/parameters/1/binding/index") == "0");
  CHECK(at("/entryPoints/0/bindings/1/binding/used") == "0");
}

TEST_CASE("parameters in namespaces take their bindings after those outside") {
  const Reflection reflection = reflect(R"(
    namespace outer { Texture2D b; namespace inner { Texture2D e; } }
    namespace other { Texture2D d; }
    Texture2D a;
    namespace outer { Texture2D c; }
    [shader("compute")] [numthreads(1, 1, 1)] void run() {}
  )");
  std::string names;
  for (const Descriptor& each : reflection.entryPoints[0].descriptors)
    names += each.name + std::to_string(each.binding);
  CHECK(names == "a0b1c2d3e4");
}

TEST_CASE("imported parameters take their bindings breadth first") {
  const std::map<std::string, std::string> files{
      {"first.slang", "import inner; Texture2D b;"}, {"second.slang", "Texture2D c;"}, {"inner.slang", "Texture2D d;"}};
  CompileOptions options;
  options.readFile = [&](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  const std::string text = R"(import first; import second; Texture2D a; [shader("compute")] void run() {})";
  const Reflection reflection = test::compileOrThrow({"layout.slang", text}, options).reflection;
  std::string names;
  for (const Descriptor& each : reflection.entryPoints[0].descriptors)
    names += each.name + std::to_string(each.binding);
  CHECK(names == "a0b1c2d3");
}

TEST_CASE("reflection names shifted registers, strings and interface values as slangc does") {
  const Reflection reflection = reflect(R"(
    interface ILight { float power(); }
    Texture2D picture : register(t2); WTexture2D<float> image : register(u1); ILight light;
    StructuredBuffer<ILight[3]> rows;
    [shader("compute")] [numthreads(1, 1, 1)] void run() { image[0] = getStringHash("hi"); }
  )",
                                        {.shifts = {{'t', {}, 10}}});
  const auto json = nlohmann::json::parse(toJson(reflection));
  CHECK(json["parameters"][0]["binding"].dump() == R"({"index":12,"kind":"shaderResource"})");
  CHECK(json["parameters"][1]["binding"]["kind"] == "descriptorTableSlot");
  CHECK(json["parameters"][1]["type"]["access"] == "write");
  CHECK(json["parameters"][2]["type"]["kind"] == "Interface");
  CHECK(json["parameters"][2]["bindings"][1]["kind"] == "existentialTypeParam");
  CHECK(json["parameters"][3]["bindings"][2].dump() == R"({"count":3,"index":1,"kind":"existentialObjectParam"})");
  CHECK(json["hashedStrings"].dump() == R"({"hi":6822401})");
}

}  // namespace ombre
