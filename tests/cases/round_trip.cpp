#include "cases/round_trip.h"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace ombre::test {
namespace {

std::vector<uint32_t> compileText(const text::Translation& translation) {
  const bool isHlsl = translation.target == text::Target::Hlsl;
  static const bool ready = glslang::InitializeProcess();
  glslang::TShader shader(EShLangCompute);
  const char* source = translation.bytes.c_str();
  shader.setStrings(&source, 1);
  shader.setEnvInput(isHlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan,
                     100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, isHlsl ? glslang::EShTargetSpv_1_3 : glslang::EShTargetSpv_1_5);
  shader.setEntryPoint("main");
  const auto rules =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | (isHlsl ? EShMsgReadHlsl : EShMsgDefault));
  glslang::TProgram program;
  program.addShader(&shader);
  if (!ready || !shader.parse(GetDefaultResources(), 460, false, rules) || !program.link(rules) || !program.mapIO())
    throw std::runtime_error(std::string("glslang refuses the text: ") + shader.getInfoLog() + program.getInfoLog());
  std::vector<uint32_t> module;
  glslang::SpvOptions options;
  options.disableOptimizer = !isHlsl;  // What it makes of HLSL is valid only once it is inlined.
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), module, &options);
  return module;
}

/// Rewrites valid HLSL that glslang misreads. False if it has something that cannot be put another way.
bool suitGlslang(text::Translation& hlsl, const EntryPointLayout& entry) {
  std::string& text = hlsl.bytes;
  // It lacks the first four, rounds fmod's quotient down, and counts a lane in its own prefix.
  for (const char* word : {".Load<", ".Store<", "16_t", "SPIRV_CROSS_CONSTANT_ID", "fmod(", "WavePrefix"})
    if (text.find(word) != std::string::npos) return false;
  std::istringstream lines(text);
  text.clear();
  const std::string pushed =
      entry.pushConstants && !entry.pushConstants->name.empty() ? entry.pushConstants->name : "entryPointParams";
  const auto slot = std::ranges::find(hlsl.slots, pushed, &text::Slot::name);
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    // It measures a buffer in words, and takes a literal's sign for that of an atomic.
    if (const size_t at = line.find(".GetDimensions(_"); at != std::string::npos && line.find(',') == std::string::npos)
      line += line.substr(line.find('(', at)).insert(line.size() - line.find('(', at) - 1, " *= 4u");
    static const std::regex signedTerm(R"((InterlockedAdd\(.*, )(-?\d+)(, _))");
    if (line.find("InterlockedAdd(") != std::string::npos) line = std::regex_replace(line, signedTerm, "$1uint($2)$3");
    if (line.find("ByteAddressBuffer ") < line.find("] : register") && line.find(']') != std::string::npos)
      return false;  // Nor has it arrays of these.
    if (slot != hlsl.slots.end() && line.ends_with(fmt::format(" : register(b{}, space0)", slot->index)))
      line = "[[vk::push_constant]] " + line.substr(0, line.find(" : "));
  }
  // It declares the built-in again for each call.
  for (const char* query : {"WaveGetLaneIndex", "WaveGetLaneCount"}) {
    if (text.find(query) == std::string::npos) continue;
    const std::string cached = std::regex_replace(text, std::regex(fmt::format(R"({}\(\))", query)), "own$&");
    text = fmt::format("static uint the{0} = {0}(); uint own{0}() {{ return the{0}; }}\n{1}", query, cached);
  }
  // Vulkan's bindings are the registers, unless one had to move.
  return std::ranges::all_of(entry.descriptors,
                             [&](const Descriptor& each) {
                               const auto at = std::ranges::find(hlsl.slots, each.name, &text::Slot::name);
                               return at == hlsl.slots.end() || (at->index == each.binding && at->space == each.set);
                             }) &&
         text.find("SPIRV_Cross_NumWorkgroups") == std::string::npos;
}

}  // namespace

bool roundTrip(Compilation& compilation, text::Target target) {
  text::Translation translation;
  try {
    translation = text::translate(compilation.spirv, target);
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).find("use -target spirv") == std::string::npos) throw;
    return false;
  }
  if (target == text::Target::Hlsl && !suitGlslang(translation, compilation.reflection.entryPoints[0])) return false;
  compilation.spirv = compileText(translation);
  return true;
}

}  // namespace ombre::test
