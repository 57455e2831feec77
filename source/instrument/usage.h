#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ombre::instrument {

class Binary;

struct ByteRange {
  uint32_t begin = 0;
  uint32_t end = UINT32_MAX;

  uint32_t size() const { return end - begin; }
  bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
};

/// What an entry point asks of the device and of the host.
struct Usage {
  using Binding = std::pair<uint32_t, uint32_t>;  // A set, and a binding in it.

  std::set<std::string> features;  // By their names in Vulkan.
  /// Each descriptor that it uses, with the bytes that it reads if that is a uniform buffer.
  std::map<Binding, std::vector<ByteRange>> descriptors;
  std::vector<ByteRange> pushConstants;
  std::array<std::optional<uint32_t>, 3> groupSizeIds;  // Where a specialisation constant gives the size.
  uint64_t sharedBytes = 0;
  uint64_t localBytes = 0;  // Of one thread's arrays and other variables.
  uint32_t longestLocalArray = 0;
  bool hasBarrier = false;
  size_t nesting = 0;  // Of branches and loops.
};

Usage usageOf(Binary& binary, std::string_view entryPoint);
/// Of a variable that is a descriptor.
std::optional<Usage::Binding> bindingOf(const Binary& binary, uint32_t variable);
std::set<std::string> featuresOf(const Binary& binary);

}  // namespace ombre::instrument
