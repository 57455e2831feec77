#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/guards/print_format.h"
#include "runtime/guards/usage.h"

namespace ombre::guards {

/// The start of the buffer through which instrumented kernels answer the host. Records of printf calls follow it:
/// the number of a site, then its arguments.
struct ReportHeader {
  static constexpr uint32_t kProbeTrips = 4;

  uint32_t wordsPrinted = 0;
  uint32_t callsPrinted = 0;         // Those without room count too.
  uint32_t failedSite = UINT32_MAX;  // One that has kFailureMark.
  uint32_t loopsCutShort = 0;
  uint32_t probeTrips = kProbeTrips;  // Here, so that no driver can fold the loop that it bounds.
};

/// No record is longer. Those that find no room land in this many words after the last.
constexpr uint32_t kLongestRecord = 1024;

struct AddressRange {
  uint64_t begin = 0;
  uint64_t size = 0;
};

struct Request {
  bool guardIndices = false;
  bool guardLoops = false;
  std::optional<uint32_t> guardLanes;         // How many a subgroup has.
  std::optional<AddressRange> guardPointers;  // Where they may point.
  uint32_t printWords = 0;                    // The room for records.
  uint32_t firstPrintSite = 0;
};

struct Instrumented {
  std::vector<uint32_t> spirv;
  Usage usage;  // Of the module's own code.
  /// The specialisation constants that stand for the sizes of the arrays of resources that had none.
  std::multimap<Usage::Binding, uint32_t> arraySizeIds;
  std::optional<uint32_t> reportBinding;  // In set 0, if the kernel has anything to report.
  std::vector<PrintSite> printSites;
};

/// Makes a module ready to run, with its printf calls writing to the report.
Instrumented prepare(std::span<const uint32_t> spirv, std::string_view entryPoint, const Request& request);

}  // namespace ombre::guards
