#pragma once

#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

namespace ombre::spirv {

/// An instruction (`OpLoad`), or an enumerant after the name of its kind (`ScopeDevice`, `GLSLstd450Sin`).
struct Term {
  std::string_view name;
  uint32_t value;
  spv::Capability capability;  // The one that it needs. Shader where there is none, or a choice.
  std::string_view operands;   // The kinds of what follows it, each with its `?` or `*`, and then a space.
};

/// What a capability needs: a version of SPIR-V that has it, or else an extension.
struct Provision {
  uint32_t capability;
  uint32_t version;  // Such as 0x10500. None has it if this is the largest number.
  std::string_view extension;
};

/// Null for what every version has.
const Provision* provisionOf(spv::Capability capability);

/// Null if there is none.
const Term* findTerm(std::string_view name);
std::span<const Term> termsStartingWith(std::string_view prefix);

/// One that our own tables name, and so must be there.
uint32_t enumerantValue(std::string_view kind, std::string_view name);
template <class Enumeration>
Enumeration enumerant(std::string_view kind, std::string_view name) {
  return static_cast<Enumeration>(enumerantValue(kind, name));
}

}  // namespace ombre::spirv
