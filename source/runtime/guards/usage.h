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

namespace ombre::guards {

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
  /// What it does with one descriptor.
  struct Access {
    std::vector<ByteRange> reads;  // Of a uniform buffer.
    bool plain = false;
    bool atomic = false;
    bool writes = false;
    bool samplesIntegers = false;

    /// Compilers take different descriptors for different memory, and reorder all but atomic operations.
    bool conflictsWith(const Access& other) const {
      return (writes || other.writes) && ((plain && (other.plain || other.atomic)) || (atomic && other.plain));
    }
  };

  std::set<std::string> features;          // By their names in Vulkan.
  std::set<uint32_t> unknownCapabilities;  // Those for which the runtime enables nothing.
  std::map<Binding, Access> descriptors;
  std::set<std::pair<Binding, Binding>> filterings;  // A texture, and a sampler that filters it.
  bool comparesDepths = false;
  std::vector<ByteRange> pushConstants;
  std::array<std::optional<uint32_t>, 3> groupSizeIds;  // Where a specialisation constant gives the size.
  uint64_t sharedBytes = 0;
  uint64_t paddedSharedBytes = 0;  // The most that a driver may take for them.
  uint64_t localBytes = 0;         // Of one thread's arrays and other variables.
  uint32_t longestLocalArray = 0;
  bool hasBarrier = false;
  size_t nesting = 0;  // Of branches and loops.
};

Usage usageOf(Binary& binary, std::string_view entryPoint);
/// Of a variable that is a descriptor.
std::optional<Usage::Binding> bindingOf(const Binary& binary, uint32_t variable);
/// Of the whole module, since a device must support all of it.
void addFeatures(const Binary& binary, Usage& usage);
void addAccesses(const Binary& binary, uint32_t entryFunction, Usage& usage);

}  // namespace ombre::guards
