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

/// Null if there is none.
const Term* findTerm(std::string_view name);
std::span<const Term> termsStartingWith(std::string_view prefix);

}  // namespace ombre::spirv
