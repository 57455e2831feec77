#pragma once

#include <algorithm>
#include <cstdint>
#include <set>

namespace ombre::layout {

/// Numbers that are handed out in runs, lowest first.
class Numbering {
 public:
  /// Whether they were all free.
  bool claim(uint32_t first, uint32_t count) {
    const bool wasFree = firstFree(first, count) == first;
    for (uint32_t i = 0; i < count; ++i) taken_.insert(first + i);
    return wasFree;
  }
  uint32_t take(uint32_t count, uint32_t atLeast = 0) {
    if (count == 0) return 0;
    lowest_ = firstFree(lowest_, 1);
    const uint32_t first = firstFree(std::max(lowest_, atLeast), count);
    claim(first, count);
    return first;
  }

 private:
  uint32_t firstFree(uint32_t from, uint32_t count) const {
    for (auto at = taken_.lower_bound(from); at != taken_.end() && *at - from < count; ++at) from = *at + 1;
    return from;
  }

  std::set<uint32_t> taken_;
  uint32_t lowest_ = 0;
};

}  // namespace ombre::layout
