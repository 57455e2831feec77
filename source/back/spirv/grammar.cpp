#include "back/spirv/grammar.h"

#include <algorithm>

namespace ombre::spirv {
namespace {

constexpr Term kTerms[] = {
#include "grammar.inc"
};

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

}  // namespace ombre::spirv
