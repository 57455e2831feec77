#pragma once

#include <map>
#include <spirv_cross/spirv_cross.hpp>

#include "back/text/targets.h"

// SPIRV-Cross writes the three languages. Where it lacks a construct it writes GLSL's, or a comment, and reports
// success, so each writer first refuses what its language cannot do, and mends the rest.

namespace ombre::text {

Translation glsl(const std::vector<uint32_t>& module);
Translation hlsl(const std::vector<uint32_t>& module);
Translation metal(const std::vector<uint32_t>& module);

/// The module, with its strings escaped, since SPIRV-Cross puts them between quotes as they are.
spirv_cross::ParsedIR parse(const std::vector<uint32_t>& module);

/// The results that depend on other lanes or are loaded through a pointer, in the module's order.
std::vector<uint32_t> resultsThatCannotMove(const std::vector<uint32_t>& module);

/// One of SPIRV-Cross's compilers. It would write those results within the expressions that use them, where `?:` or
/// `&&` may leave lanes out, or a store may have come between. Here each gets a statement of its own.
template <class Compiler>
struct InOrder : Compiler {
  explicit InOrder(const std::vector<uint32_t>& module) : Compiler(parse(module)) {
    for (const uint32_t result : resultsThatCannotMove(module)) this->forced_temporaries.insert(result);
  }
};

[[noreturn]] void refuse(std::string_view language, std::string_view what);

struct Lack {
  spv::Capability capability;
  std::string_view what;
};
/// Refuses a module that has one of these capabilities.
void refuseAny(const spirv_cross::Compiler& compiler, std::string_view language, std::initializer_list<Lack> lacks);
/// Refuses all but vertex, fragment and compute shaders.
void refuseOtherStages(const spirv_cross::Compiler& compiler, std::string_view language);
bool has(const spirv_cross::Compiler& compiler, spv::Capability capability);
bool has(const std::vector<uint32_t>& module, spv::Op op);
/// Refuses text in which SPIRV-Cross left something out, or fell back on a function of GLSL's.
void refuseUntranslated(const std::string& text, std::string_view language);

void replaceAll(std::string& text, std::string_view from, std::string_view to);

/// A descriptor, or an array of them.
struct Resource {
  enum class Kind : uint8_t { Uniforms, Buffer, WritableBuffer, Texture, WritableTexture, Sampler, TextureAndSampler };

  std::string name;
  Kind kind = Kind::Buffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;               // Zero for an array of unknown length.
  std::vector<uint32_t> variables;  // One for each type that its contents are seen as.
};

/// In order of set and binding.
std::vector<Resource> resourcesOf(const spirv_cross::Compiler& compiler);

/// Gives each slot the index that it asks for, unless one before it has that, as an array has the indices after its
/// own. Such a slot, or one that would reach its kind's limit, moves to the first free index. False if there is none.
bool settle(std::span<Slot> slots, const std::map<std::string, uint32_t>& limits = {});

}  // namespace ombre::text
