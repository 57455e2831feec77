#pragma once

#include "runtime/call/operands.h"
#include "runtime/call/partial_sums.h"

namespace ombre::call {

/// A kernel of a Function.
struct Compiled {
  Kernel kernel;
  std::vector<SpreadSum> spreadSums;
  std::set<std::string> widened;  // See widenHalfSums.
};

/// One dispatch, which still needs what the kernel takes by name: the globals, an entry point's uniforms, and the
/// resources among a function's arguments, which go by their paths.
class Launch {
 public:
  /// Of an entry point, on at least that many threads.
  Launch(const Compiled& compiled, Grid threads);
  /// Of a function.
  Launch(const Compiled& compiled, const Device& device, Operands operands);

  /// Whether the kernel has no use for a buffer.
  bool ignores(const std::string& name) const;
  /// Whether it even has such a parameter. Tangents of a buffer that is never read are none.
  bool has(std::string_view name) const { return compiled_.kernel.has(name); }
  /// For the buffer that holds the derivatives of another, in the place of `arguments.set`.
  void setDerivatives(Work& work, std::string name, const Buffer& buffer);
  void dispatch(Work& work);

  Arguments arguments;
  std::vector<Array> results;  // See Operands::made.

 private:
  void bindSums(Work& work);

  const Compiled& compiled_;
  std::optional<Grid> threads_;
  Grid groups_;
  std::vector<std::pair<std::string, Buffer>> derivatives_;
  std::vector<PartialSum> sums_;
  std::vector<PartialSum> halfSums_;
};

}  // namespace ombre::call
