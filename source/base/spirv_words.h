#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ombre {

constexpr size_t kSpirvHeaderWords = 5;

/// Visits the words of each instruction of a SPIR-V module, the first of which holds its opcode. False if the module
/// is cut short, or an instruction has no length.
template <class Word, class Visit>
bool forEachInstruction(std::span<Word> module, const Visit& visit) {
  if (module.size() < kSpirvHeaderWords) return false;
  for (module = module.subspan(kSpirvHeaderWords); !module.empty();) {
    const size_t length = module[0] >> 16;
    if (length == 0 || length > module.size()) return false;
    visit(module.first(length));
    module = module.subspan(length);
  }
  return true;
}

}  // namespace ombre
