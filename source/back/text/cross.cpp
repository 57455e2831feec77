#include "back/text/cross.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <spirv_cross/spirv_parser.hpp>

namespace ombre::text {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const unsigned char each : text) {
    if (each == '"' || each == '\\') result += '\\';
    if (each == '\n') {
      result += "\\n";
    } else if (each < ' ') {
      result += fmt::format("\\{:03o}", each);
    } else {
      result += static_cast<char>(each);
    }
  }
  return result;
}

void forEachInstruction(const std::vector<uint32_t>& module, const auto& visit) {
  constexpr size_t kHeaderWords = 5;
  for (size_t at = kHeaderWords, size = 0; at < module.size(); at += size) {
    size = module[at] >> spv::WordCountShift;
    visit(static_cast<spv::Op>(module[at] & spv::OpCodeMask), std::span(module).subspan(at + 1, size - 1));
  }
}

uint64_t endOf(const Slot& slot) { return slot.count == 0 ? UINT32_MAX : uint64_t{slot.index} + slot.count; }

}  // namespace

spirv_cross::ParsedIR parse(const std::vector<uint32_t>& module) {
  spirv_cross::Parser parser(module);
  parser.parse();
  spirv_cross::ParsedIR& parsed = parser.get_parsed_ir();
  parsed.for_each_typed_id<spirv_cross::SPIRString>(
      [](uint32_t, spirv_cross::SPIRString& each) { each.str = escaped(each.str); });
  return std::move(parsed);
}

void refuse(std::string_view language, std::string_view what) {
  throw std::runtime_error(fmt::format("{} output cannot have {}; use -target spirv", language, what));
}

bool has(const spirv_cross::Compiler& compiler, spv::Capability capability) {
  return std::ranges::count(compiler.get_declared_capabilities(), capability) != 0;
}

bool has(const std::vector<uint32_t>& module, spv::Op op) {
  bool found = false;
  forEachInstruction(module, [&](spv::Op each, std::span<const uint32_t>) { found = found || each == op; });
  return found;
}

std::vector<uint32_t> resultsThatCannotMove(const std::vector<uint32_t>& module) {
  std::vector<uint32_t> results;
  forEachInstruction(module, [&](spv::Op op, std::span<const uint32_t> operands) {
    const bool ofWave = op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap;
    const bool ofQuad = (op >= spv::OpDPdx && op <= spv::OpFwidthCoarse) || op == spv::OpImageSampleImplicitLod ||
                        op == spv::OpImageSampleDrefImplicitLod || op == spv::OpImageQueryLod;
    const bool throughPointer =
        op == spv::OpLoad && operands.size() > 3 && (operands[3] & spv::MemoryAccessAlignedMask) != 0;
    if (ofWave || ofQuad || throughPointer) results.push_back(operands[1]);
  });
  return results;
}

void refuseAny(const spirv_cross::Compiler& compiler, std::string_view language, std::initializer_list<Lack> lacks) {
  for (const Lack& each : lacks)
    if (has(compiler, each.capability)) refuse(language, each.what);
}

void refuseOtherStages(const spirv_cross::Compiler& compiler, std::string_view language) {
  const spv::ExecutionModel stage = compiler.get_execution_model();
  if (stage != spv::ExecutionModelVertex && stage != spv::ExecutionModelFragment &&
      stage != spv::ExecutionModelGLCompute)
    refuse(language, "stages other than vertex, fragment and compute");
}

void refuseUntranslated(const std::string& text, std::string_view language) {
  constexpr std::string_view kGap = "// unimplemented ";
  if (const size_t at = text.find(kGap); at != std::string::npos) {
    const std::string what = text.substr(at + kGap.size(), text.find('\n', at) - at - kGap.size());
    refuse(language, fmt::format("SPIR-V's {}, which SPIRV-Cross does not know", what));
  }
  if (language == "GLSL") return;
  for (const char* name : {"atomicAdd", "atomicExchange", "atomicMin", "atomicMax", "imageAtomicAdd", "bitCount",
                           "bitfieldReverse", "findLSB", "findMSB", "packDouble2x32", "unpackDouble2x32", "uaddCarry",
                           "usubBorrow", "umulExtended", "imulExtended"}) {
    for (size_t at = 1; (at = text.find(name + std::string("("), at)) != std::string::npos; ++at)
      if (std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0 && text[text.find('(', at) + 1] != ')')
        refuse(language, fmt::format("what GLSL calls `{}` on this type", name));
  }
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  text = result.append(text, done);
}

std::vector<Resource> resourcesOf(const spirv_cross::Compiler& compiler) {
  using enum Resource::Kind;
  const spirv_cross::ShaderResources all = compiler.get_shader_resources();
  std::map<std::tuple<uint32_t, uint32_t, Resource::Kind, std::string>, Resource> found;
  const auto add = [&](const auto& list, Resource::Kind listed) {
    for (const spirv_cross::Resource& each : list) {
      const bool isReadOnly =
          listed == WritableBuffer && compiler.get_buffer_block_flags(each.id).get(spv::DecorationNonWritable);
      const auto& lengths = compiler.get_type(each.type_id).array;
      const Resource made{compiler.get_name(each.id), isReadOnly ? Buffer : listed,
                          compiler.get_decoration(each.id, spv::DecorationDescriptorSet),
                          compiler.get_decoration(each.id, spv::DecorationBinding), lengths.empty() ? 1 : lengths[0]};
      found.try_emplace({made.set, made.binding, made.kind, made.name}, made)
          .first->second.variables.push_back(each.id);
    }
  };
  add(all.uniform_buffers, Uniforms);
  add(all.storage_buffers, WritableBuffer);
  add(all.acceleration_structures, Buffer);
  add(all.separate_images, Texture);
  add(all.subpass_inputs, Texture);
  add(all.storage_images, WritableTexture);
  add(all.separate_samplers, Sampler);
  add(all.sampled_images, TextureAndSampler);
  std::vector<Resource> resources;
  for (auto& [key, each] : found) resources.push_back(std::move(each));
  return resources;
}

bool settle(std::span<Slot> slots, const std::map<std::string, uint32_t>& limits) {
  std::vector<const Slot*> settled;
  const auto obstacleTo = [&](const Slot& slot) -> const Slot* {
    const auto found = std::ranges::find_if(settled, [&](const Slot* other) {
      return other->kind == slot.kind && other->space == slot.space && other->index < endOf(slot) &&
             slot.index < endOf(*other);
    });
    return found == settled.end() ? nullptr : *found;
  };
  const auto fits = [&](const Slot& slot) {
    return !limits.contains(slot.kind) || endOf(slot) <= limits.at(slot.kind);
  };
  std::vector<Slot*> moved;
  for (Slot& each : slots) {
    if (fits(each) && obstacleTo(each) == nullptr) {
      settled.push_back(&each);
    } else {
      moved.push_back(&each);
    }
  }
  for (Slot* each : moved) {
    each->index = 0;
    while (const Slot* obstacle = obstacleTo(*each)) {
      // An array of unknown length has the rest of its space.
      if (obstacle->count == 0) ++each->space;
      each->index = obstacle->count == 0 ? 0 : static_cast<uint32_t>(endOf(*obstacle));
    }
    if (!fits(*each)) return false;
    settled.push_back(each);
  }
  return true;
}

}  // namespace ombre::text
