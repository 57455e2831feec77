// What a module declares, read from its disassembly.

#include <doctest/doctest.h>

#include <map>
#include <set>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "ir/mangle.h"
#include "support/device.h"

namespace ombre {
namespace {

using Instruction = std::vector<std::string>;

class Listing {
 public:
  explicit Listing(const std::string& source, CompileOptions options = {}) {
    options.entryPoints = {"run"};
    words = test::compileOrThrow({"module.slang", source}, options).spirv;
    spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(words, &text);
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream stream(line);
      const Instruction it(std::istream_iterator<std::string>(stream), {});
      if (it.size() > 2 && it[1] == "=") definitions[it[0]] = it;
      all.push_back(it);
    }
  }

  /// The operands that follow each mention of an opcode.
  std::vector<Instruction> operandsOf(const std::string& opcode) const {
    std::vector<Instruction> found;
    for (const Instruction& each : all)
      if (const auto at = std::ranges::find(each, opcode); at != each.end()) found.emplace_back(at + 1, each.end());
    return found;
  }
  std::string capabilities() const {
    std::string names;
    for (const Instruction& each : operandsOf("OpCapability")) names += each[0] + " ";
    return names;
  }
  /// The text of a string, or the value of a constant.
  std::string valueOf(const std::string& id) const {
    std::string value = definitions.at(id).back();
    std::erase(value, '"');
    return value;
  }

  std::vector<uint32_t> words;
  std::string text;
  std::vector<Instruction> all;
  std::map<std::string, Instruction> definitions;
};

std::string kernel(const std::string& declarations, const std::string& body) {
  return declarations +
         "\nRWStructuredBuffer<float> data;\n[numthreads(8, 1, 1)] void run(uint id : SV_GroupIndex) {\n" + body +
         "\n}";
}

constexpr const char* kCube = R"([Differentiable] float cube(no_diff float scale, float x) {
  float square = x * x;
  return square * x * scale;
})";
constexpr const char* kCubeGradient = "var x = diffPair(data[id]); bwd_diff(cube)(data[9], x, 1); data[id] = x.d;";

}  // namespace

TEST_CASE("a module asks only for the capabilities that its code uses") {
  const std::string unused = "StructuredBuffer<double> wide; uniform half* pointer; RWTexture1D<float> line;";
  CHECK(Listing(kernel(unused, "data[id] = 1;")).capabilities() == "Shader ");
  CHECK(Listing(kernel(unused, "data[id] = float(wide[id]);")).capabilities() == "Shader Float64 ");
  CHECK(Listing(kernel(unused, "line[id] = 1;")).capabilities() == "Shader Image1D StorageImageWriteWithoutFormat ");
  CHECK(Listing(kernel(unused, "data[id] = WaveActiveSum(data[id]);")).capabilities() ==
        "Shader GroupNonUniformArithmetic ");
  CHECK(Listing(kernel(unused, "data[id] = pointer[id];")).capabilities() ==
        "Shader Float16 PhysicalStorageBufferAddresses ");
  CHECK(Listing(kernel("", "data[id] = asfloat(bit_cast<uint>(bit_cast<half2>(id).yx));")).capabilities() == "Shader ");
  CHECK(Listing(kernel("", "data[id] = asfloat(bit_cast<uint>(bit_cast<half2>(id) * 3));")).capabilities() ==
        "Shader Float16 ");
  CHECK(Listing(kernel("ByteAddressBuffer bytes;", "data[id] = bytes.Load<half>(id);")).capabilities() ==
        "Shader Float16 StorageBuffer16BitAccess ");
  CHECK(Listing(kernel("Buffer<float> rows[4];", "data[id] = rows[NonUniformResourceIndex(2)][id];")).capabilities() ==
        "Shader SampledBuffer ");
  const std::string sparse = "uint status; data[id] = picture.Load(int3(id), 0, status);";
  CHECK(Listing(kernel("Texture2D<float> picture;", sparse)).capabilities() == "Shader ");
  CHECK(Listing(kernel("Texture2D<float> picture;", sparse + "data[9] = float(CheckAccessFullyMapped(status));"))
            .capabilities() == "Shader SparseResidency ");
}

TEST_CASE("pointers and doubles are cast and taken apart without 64-bit integers") {
  const std::string pointers = "Shader PhysicalStorageBufferAddresses ";
  CHECK(Listing(kernel("uniform uint* words;", "data[id] = ((float*)words)[id];")).capabilities() == pointers);
  CHECK(Listing(kernel("uniform uint2 at;", "data[id] = *bit_cast<float*>(at);")).capabilities() == pointers);
  CHECK(Listing(kernel("uniform float* at;", "data[id] = bit_cast<uint2>(at + id).y;")).capabilities() == pointers);
  CHECK(Listing(kernel("", "data[id] = float(asdouble(0, id));")).capabilities() == "Shader Float64 ");
}

TEST_CASE("options keep unused descriptors, leave names out and choose what denormals do") {
  CompileOptions options;
  options.declaresUnusedDescriptors = true;
  options.denormals = {{32, Denormals::FlushToZero}};
  options.verify = true;
  const std::string source = kernel("Texture2D pictures[3]; uniform float scale;", "data[id] *= 2;");
  CHECK(Listing(source).operandsOf("Binding").size() == 1);
  CHECK(Listing(source, options).operandsOf("Binding").size() == 3);
  CHECK(Listing(source, options).operandsOf("DenormFlushToZero").back() == Instruction{"32"});
  options.omitsNames = true;
  CHECK(Listing(source, options).operandsOf("OpName").empty());
}

TEST_CASE("globals marked `in` and `out` pass between stages") {
  const Listing module(R"(
    in float2 uv; [[vk::location(3)]] in float shade; out float4 color;
    [shader("fragment")] void run() { color = float4(uv, shade, 1); })");
  CHECK(module.operandsOf("Location") == std::vector<Instruction>{{"0"}, {"3"}, {"0"}});
  CHECK(module.operandsOf("Binding").empty());
}

TEST_CASE("under Vulkan's memory model, accesses and barriers say what decorations did") {
  CompileOptions options;
  options.language.capabilities = {"vk_mem_model"};
  const Listing module(kernel("globallycoherent RWStructuredBuffer<uint> seen; groupshared uint tile[8];",
                              "tile[id] = id; GroupMemoryBarrierWithGroupSync(); seen[id] = tile[7 - id];"),
                       options);
  CHECK(module.operandsOf("Coherent").empty());
  CHECK(module.operandsOf("OpStore").at(0).at(2) == "NonPrivatePointer");
  CHECK(module.operandsOf("OpStore").at(1).at(2) == "MakePointerAvailable|NonPrivatePointer");
  // AcquireRelease, WorkgroupMemory, MakeAvailable and MakeVisible.
  CHECK(module.valueOf(module.operandsOf("OpControlBarrier").at(0).at(2)) == std::to_string(0x6108));
}

TEST_CASE("an image of integers has their format, unless an option says not") {
  const std::string source = kernel("RWTexture2D<uint2> image;", "image[uint2(id)] = 1;");
  CHECK(Listing(source).operandsOf("OpTypeImage").at(0).back() == "Rg32ui");
  CHECK(Listing(source, {.layout = {.impliesImageFormats = false}}).operandsOf("OpTypeImage").at(0).back() ==
        "Unknown");
}

TEST_CASE("a store through a handle is seen by the loads after it") {
  const Listing module(
      kernel("uniform RWStructuredBuffer<float>.Handle h; uniform uint n; RWStructuredBuffer<float> sums;"
             "float total() { float s = 0; for (uint i = 0; i < n; i++) s += sin(h[i]); return s; }",
             "sums[0] = total(); if (n > 0) h[0] = 1; sums[1] = total();"));
  CHECK(module.operandsOf("OpLoopMerge").size() >= 2);
}

TEST_CASE("the image behind a handle may have any format") {
  const Listing module(kernel("uniform RWTexture2D<uint>.Handle image;", "(*image)[uint2(id)] = 1;"));
  CHECK(module.operandsOf("OpTypeImage").at(0).back() == "Unknown");
}

TEST_CASE("the default layouts need no scalar block layout") {
  const Listing module(kernel(R"(
    struct Item { float a; float3 b; float2x3 c; }
    ConstantBuffer<Item> constants; StructuredBuffer<Item> items; uniform Item* pointer;)",
                              "data[id] = constants.c[1][id] + items[id].b.y + pointer[id].b.x;"));
  CHECK(spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Validate(module.words));
}

TEST_CASE("a barrier covers the memory that it names, as widely as that is shared") {
  const Listing module(kernel("", "GroupMemoryBarrierWithGroupSync(); data[id] = 1; DeviceMemoryBarrier();"));
  const auto values = [&](const std::string& opcode) {
    const Instruction operands = module.operandsOf(opcode).at(0);
    std::string text;
    for (const std::string& id : operands) text += module.valueOf(id) + " ";
    return text;
  };
  CHECK(values("OpControlBarrier") == "2 2 264 ");  // Workgroup twice; AcquireRelease of WorkgroupMemory.
  CHECK(values("OpMemoryBarrier") == "1 2120 ");    // Device; AcquireRelease of UniformMemory and ImageMemory.
}

TEST_CASE("a signed remainder does without OpSRem, which Vulkan leaves undefined for negative operands") {
  CHECK(Listing(kernel("", "data[id] = int(data[0]) % int(data[1]);")).operandsOf("OpSRem").empty());
}

TEST_CASE("a struct with more fields than SPIR-V allows is refused") {
  std::string wide = "struct Wide {";
  for (int i = 0; i < 16384; ++i) wide += "float f" + std::to_string(i) + ";";
  CHECK_THROWS_WITH(Listing(kernel(wide + "} StructuredBuffer<Wide> items;", "data[id] = items[id].f0;")),
                    doctest::Contains("limit of 16383 fields"));
}

TEST_CASE("lanes add for each other only where a barrier comes before the thread's next access") {
  const auto shares = [](const std::string& after) {
    const std::string adds = "for (int i = 0; i < int(data[8]); i++) sums[i].add(data[id]);";
    const Listing it(kernel("RWStructuredBuffer<Atomic<float>> sums;", adds + after),
                     {.features = {.mayBeCpu = false}});
    return !it.operandsOf("OpGroupNonUniformShuffle").empty();
  };
  CHECK(shares("sums[id].add(1);"));
  CHECK(shares("AllMemoryBarrierWithGroupSync(); data[id] = sums[0].load();"));
  CHECK(!shares("data[id] = sums[0].load();"));
  CHECK(!shares("if (data[9] > 0) AllMemoryBarrierWithGroupSync(); data[id] = sums[0].load();"));
}

TEST_CASE("threads do not index push constants differently") {
  const Listing it(kernel("[[vk::push_constant]] cbuffer Pushed { float weights[4]; }", "data[id] = weights[id & 3];"));
  size_t pushed = 0;
  for (const Instruction& chain : it.operandsOf("OpAccessChain")) {
    if (it.definitions.at(chain[0])[3] != "PushConstant") continue;
    ++pushed;
    CHECK(it.definitions.at(chain.back())[2] == "OpConstant");
  }
  CHECK(pushed == 4);
}

TEST_CASE("precise arithmetic may not be fused") {
  const std::string source = kernel("", "data[id] = data[0] * data[1] + data[2];");
  CHECK(Listing(source).operandsOf("NoContraction").empty());
  CHECK(Listing(source, {.floatMode = FloatMode::Precise}).operandsOf("NoContraction").size() == 2);
}

TEST_CASE("without debug information there is no trace of it, and the same source gives the same words") {
  const Listing module(kernel(kCube, kCubeGradient));
  CHECK(module.operandsOf("OpString").empty());
  CHECK(module.text.find("NonSemantic") == std::string::npos);
  CHECK(module.words == Listing(kernel(kCube, kCubeGradient)).words);
}

TEST_CASE("an adjoint has its variable's name and line, in the scope of the pullback") {
  const Listing module(kernel(kCube, kCubeGradient), {.debugInfo = true});
  std::set<std::string> variables;
  for (const Instruction& each : module.operandsOf("DebugLocalVariable")) {
    const Instruction* scope = &module.definitions.at(each[5]);
    while ((*scope)[5] == "DebugLexicalBlock") scope = &module.definitions.at((*scope)[9]);
    variables.insert(module.valueOf(each[0]) + ":" + module.valueOf(each[3]) + " in " +
                     ir::demangle(module.valueOf((*scope)[6])));
  }
  CHECK(variables.contains("square:2 in cube"));
  CHECK(variables.contains("square:2 in pullback of cube with respect to parameters {1} and results {0}"));
  std::set<std::string> callLines;
  for (const Instruction& each : module.operandsOf("DebugInlinedAt")) callLines.insert(module.valueOf(each[0]));
  CHECK(callLines == std::set<std::string>{"7"});
}

TEST_CASE("demangling changes only mangled names") {
  CHECK(ir::demangle("at _OBp0n2r0h5e1f03aa_Layer_3C4_3E_2Emy__fn+8") ==
        "at pullback of Layer<4>.my_fn with respect to parameters {0, 2} and results {0}+8");
  CHECK(ir::demangle("_OBp0r0Fp1rh00000000_f") ==
        "pullback of (pushforward of f with respect to parameters {1} and results {}) with respect to parameters {0} "
        "and results {0}");
  for (const char* other : {"_O", "_OBp0", "x_OBp0r0h1_f", "_OBp0r0h1_f_2", "_OBp0r0h1_f_1B"})
    CHECK(ir::demangle(other) == other);
}

TEST_CASE("cooperative vectors use their extension only when told to") {
  const std::string source = kernel("uniform half* sums;", R"(
      let type = CoopVecComponentType.Float16;
      let layout = CoopVecMatrixLayout.TrainingOptimal;
      let x = CoopVec<half, 4>(half(id));
      let y = coopVecMatMul<half, 2>(x, type, data, 0, type, layout, false, 0);
      coopVecOuterProductAccumulate(y, x, sums, 0, layout, type);
      coopVecReduceSumAccumulate(y, data, 64);)");
  // The disassembler is older than the extension.
  const auto newOpcodes = [&](bool hasExtension) {
    CompileOptions options;
    options.features.cooperativeVectors = hasExtension;
    const std::vector<uint32_t> words = Listing(source, options).words;
    std::vector<uint32_t> found;
    for (size_t at = 5; at < words.size(); at += words[at] >> 16)
      if (const uint32_t opcode = words[at] & 0xffff; opcode >= 5288 && opcode <= 5292) found.push_back(opcode);
    return found;
  };
  CHECK(newOpcodes(false).empty());
  CHECK(newOpcodes(true) == std::vector<uint32_t>{5288, 5288, 5289, 5290, 5291});
}

}  // namespace ombre
