#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ir/flow.h"

// How instrumented code answers the host: in 32-bit words, through one buffer that starts as zeros.

namespace ombre::watch {

using Thread = std::array<uint32_t, 3>;  // As SV_DispatchThreadID.
using Words = std::span<const uint32_t>;

constexpr std::string_view kLogName = "__log";

/// Adds the buffer to the module's parameters, and gives the address of its words.
ir::Value addLog(ir::FlowBuilder& b);
void writeWords(ir::FlowBuilder& b, ir::Value log, ir::Value start, ir::Values words);
ir::Value isThread(ir::FlowBuilder& b, const Thread& thread);

constexpr uint32_t wordCount(ir::TypeId scalar) { return ir::bitWidth(scalar) == 64 ? 2 : 1; }
/// Its bits, the low word first.
void appendWords(ir::FlowBuilder& b, ir::Value scalar, std::vector<ir::Value>& words);
/// Takes what appendWords made off the front.
ir::Scalar takeScalar(ir::TypeId type, Words& words);

}  // namespace ombre::watch
