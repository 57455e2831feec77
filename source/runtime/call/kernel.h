#pragma once

#include <compare>

#include "runtime/call/leaves.h"

namespace ombre::call {

constexpr uint32_t kGroupSize = 64;
/// The uniform from which a kernel reads the count of calls; the sizes of `Plan::rank` axes; and for each operand that
/// is there its address, then its stride on each axis if it is strided, and then, if it is a gradient that calls share,
/// its number of copies plus 2^32 times the elements in one. All are 64 bits wide.
constexpr const char* kTableName = "__call";
/// The statics behind SlangPy's CallShapeInfo: the number of axes, and on each the call's place and its group's size.
constexpr const char* kRankName = "__callRank";
constexpr const char* kPlaceName = "__callPlace";
constexpr const char* kGroupSizeName = "__callGroupSize";

/// Which element of an operand each call takes.
enum class Spread : uint8_t {
  Absent,  // None: a derivative that is zero, or a result that is not wanted.
  Own,
  Added,    // Its own, which holds a gradient to add to.
  Shared,   // The only one.
  Strided,  // Some axes are broadcast.
  Grid,     // None: see Array::isGrid.
};

/// All that a kernel is specialised to.
struct Plan {
  wrapper::Mode mode = wrapper::Mode::Primal;
  bool replays = false;  // The call has been made already, and this only takes a derivative of it.
  /// The sizes of a group along the last axes of the calls, which are multiples of them. Empty for any groups.
  /// For an entry point, the size of its groups with x last, or else empty for its own.
  std::vector<size_t> group;
  uint32_t rank = 0;  // 0 unless a call needs its place on each axis.
  /// Of the inputs, the outputs, the inputs' derivatives and the outputs' derivatives, one after the other.
  std::vector<Spread> operands;
  std::vector<std::string> constantBuffers;  // See holdConstant.

  auto operator<=>(const Plan&) const = default;
};

std::array<uint32_t, 3> groupSizeOf(const Plan& plan);

/// Adds a kernel in which each thread makes one call. Calls that share an input add up their gradients, in runs of
/// kGroupSize terms that take turns at its copies.
ir::EntryPoint addKernel(ir::Module& module, const wrapper::Wrapper& wrapper, const Signature& signature,
                         const Plan& plan, ir::FunctionId initialiser);

}  // namespace ombre::call
