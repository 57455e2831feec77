#pragma once

#include <cstddef>

#include "runtime/guards/binary.h"
#include "runtime/guards/guards.h"

namespace ombre::guards {

/// The report buffer as a module sees it, an array of words. It is declared when it is first used.
class Report {
 public:
  explicit Report(Binary& binary) : binary_(binary) {}

  uint32_t wordAt(const Cursor& cursor, uint32_t indexId);
  /// Takes an offset in ReportHeader.
  uint32_t field(const Cursor& cursor, size_t offset) {
    return wordAt(cursor, binary_.constant(static_cast<uint32_t>(offset / sizeof(uint32_t))));
  }
  std::optional<uint32_t> binding() const { return binding_; }

 private:
  void declare();

  Binary& binary_;
  uint32_t variable_ = 0;
  std::optional<uint32_t> binding_;
};

/// Gives each array of resources without a size a new specialisation constant for one.
std::multimap<Usage::Binding, uint32_t> sizeResourceArrays(Binary& binary);
/// Keeps each index into an array, vector or matrix of a known size within it.
void guardIndices(Binary& binary);
/// Keeps each access through a device pointer within the range.
void guardPointers(Binary& binary, AddressRange range);
/// Keeps the lanes that only fill a subgroup out of a kernel with a barrier.
void guardLanes(Binary& binary, std::string_view entryPoint, uint32_t subgroupSize);
/// Makes the entry point say in the report when the driver has cut its loops short.
void guardLoops(Binary& binary, Report& report, std::string_view entryPoint);
/// Turns NonSemantic.DebugPrintf calls into records in the report.
std::vector<PrintSite> capturePrints(Binary& binary, Report& report, const Request& request);

}  // namespace ombre::guards
