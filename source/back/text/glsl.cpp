#include <algorithm>
#include <spirv_cross/spirv_glsl.hpp>

#include "back/spirv/reconvergence.h"
#include "back/text/cross.h"

namespace ombre::text {
namespace {

/// Where the first argument of a call ends, given where it starts.
size_t endOfArgument(const std::string& text, size_t at) {
  for (int depth = 0; depth > 0 || (text[at] != ',' && text[at] != ')'); ++at)
    depth += (text[at] == '(') - (text[at] == ')');
  return at;
}

/// A pointer to a scalar is a block with the member `value`, which SPIRV-Cross leaves out of some atomics.
void dereferenceInAtomics(std::string& text) {
  for (size_t at = 0; (at = text.find(" atomic", at)) != std::string::npos;) {
    at = text.find_first_of("( ;.[", at + 1);
    if (text[at] != '(') continue;
    const size_t end = endOfArgument(text, ++at);
    const std::string target = text.substr(at, end - at);
    const bool isCast = target.ends_with(')') && target.substr(0, target.find('(')).ends_with("Pointer");
    const auto isDeclared = [&](char next) { return text.rfind("Pointer " + target + next, at) != std::string::npos; };
    if (isCast || isDeclared(' ') || isDeclared(';')) text.insert(end, ".value");
  }
}

/// GLSL holds a constant index against an array's default length, even where a specialisation constant sets it.
struct GlslWriter : InOrder<spirv_cross::CompilerGLSL> {
  using InOrder::InOrder;

  void emit_instruction(const spirv_cross::Instruction& instruction) override {
    if (instruction.op == spv::OpAccessChain) checkIndices({stream(instruction), instruction.length});
    InOrder::emit_instruction(instruction);
  }

  void checkIndices(std::span<const uint32_t> chain) {
    const spirv_cross::SPIRType* type = &get_pointee_type(expression_type(chain[2]));
    for (const uint32_t id : chain.subspan(3)) {
      const auto* index = maybe_get<spirv_cross::SPIRConstant>(id);
      if (type->array.empty() && type->member_types.empty()) return;
      const bool isSpecialised = !type->array.empty() && !type->array_size_literal.back();
      if (isSpecialised && index != nullptr && index->scalar() >= evaluate_constant_u32(type->array.back()))
        refuse("GLSL", "a constant index past the length that an array has until it is specialised");
      type = &get_type(type->array.empty() ? type->member_types[index->scalar()] : type->parent_type);
    }
  }
};

}  // namespace

Translation glsl(const std::vector<uint32_t>& module) {
  GlslWriter compiler(module);
  compiler.set_common_options({.version = 460, .vulkan_semantics = true});
  if (!compiler.get_shader_resources().separate_images.empty())
    compiler.require_extension("GL_EXT_samplerless_texture_functions");
  if (has(compiler, spv::CapabilityInt64Atomics)) compiler.require_extension("GL_EXT_shader_atomic_int64");
  const bool reconverges = std::ranges::count(compiler.get_declared_extensions(), spirv::kReconvergenceExtension) != 0;
  if (reconverges) compiler.require_extension("GL_EXT_maximal_reconvergence");

  std::string text = compiler.compile();
  refuseUntranslated(text, "GLSL");
  if (has(compiler, spv::CapabilityPhysicalStorageBufferAddresses)) dereferenceInAtomics(text);
  constexpr std::string_view kMain = "void main()";
  if (reconverges) text.insert(text.rfind(kMain) + kMain.size(), " [[maximally_reconverges]]");
  return {std::move(text), Target::Glsl};
}

}  // namespace ombre::text
