#include "back/spirv/grammar.h"

#include <algorithm>
#include <string>

#include "base/diagnostics.h"

namespace ombre::spirv {
namespace {

// Defines kTerms and kProvisions.
#include "grammar.inc"

}  // namespace

std::span<const Term> termsStartingWith(std::string_view prefix) {
  const auto start = [&](const Term& term) { return term.name.substr(0, prefix.size()); };
  const auto* first = std::ranges::lower_bound(kTerms, prefix, {}, start);
  return {first, std::ranges::upper_bound(kTerms, prefix, {}, start)};
}

const Term* findTerm(std::string_view name) {
  const std::span<const Term> terms = termsStartingWith(name);
  return !terms.empty() && terms[0].name == name ? terms.data() : nullptr;
}

uint32_t enumerantValue(std::string_view kind, std::string_view name) {
  const std::string whole = std::string(kind).append(name);
  const Term* found = findTerm(whole);
  if (found == nullptr) throw InternalError("SPIR-V has no " + whole);
  return found->value;
}

const Provision* provisionOf(spv::Capability capability) {
  const auto* found = std::ranges::find(kProvisions, static_cast<uint32_t>(capability), &Provision::capability);
  return found != std::end(kProvisions) ? found : nullptr;
}

}  // namespace ombre::spirv
