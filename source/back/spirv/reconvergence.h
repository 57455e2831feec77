#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// [MaximallyReconverges] is newer than the SPIR-V headers and tools that we build with.
namespace ombre::spirv {

constexpr std::string_view kReconvergenceExtension = "SPV_KHR_maximal_reconvergence";
constexpr uint32_t kMaximallyReconverges = 6023;

/// A module with `replacement` in place of that execution mode, or without the instruction if there is none.
inline std::vector<uint32_t> replacingReconvergence(std::span<const uint32_t> module,
                                                    std::optional<uint32_t> replacement = {}) {
  constexpr size_t kHeaderSize = 5;
  constexpr uint32_t kModeWithoutOperands = 0x3'0010;  // Three words of OpExecutionMode.
  std::vector<uint32_t> words(module.begin(), module.end());
  for (size_t at = kHeaderSize; at < words.size();) {
    const bool isIt = words[at] == kModeWithoutOperands && words[at + 2] == kMaximallyReconverges;
    if (isIt && !replacement) {
      words.erase(words.begin() + at, words.begin() + at + 3);
      continue;
    }
    if (isIt) words[at + 2] = *replacement;
    at += words[at] >> 16;
  }
  return words;
}

}  // namespace ombre::spirv
