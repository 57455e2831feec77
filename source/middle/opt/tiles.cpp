#include "middle/opt/tiles.h"

#include <algorithm>
#include <bit>

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kWidestTile = 32;

/// Among as many neighbouring lanes as there are values, value i of lane j becomes value j of lane i.
void transpose(ir::FlowBuilder& b, Lanes& lanes, std::span<Value> tile) {
  for (uint32_t reach = 1; reach < tile.size(); reach *= 2) {
    const Value isUpper = lanes.isUpper(reach);
    for (uint32_t low = 0; low < tile.size(); ++low) {
      if ((low & reach) != 0) continue;
      const Value received = lanes.partner(b.select(isUpper, tile[low], tile[low + reach]), reach);
      tile[low] = b.select(isUpper, received, tile[low]);
      tile[low + reach] = b.select(isUpper, tile[low + reach], received);
    }
  }
}

/// The widest tile from `start` that is three quarters full.
uint32_t widthAt(const Row& row, int64_t start, uint32_t most) {
  const auto filled = [&](uint32_t width) {
    return std::distance(row.columns.find(start), row.columns.lower_bound(start + width));
  };
  uint32_t width = most;
  while (4 * filled(width) < 3 * int64_t{width}) width /= 2;
  return width;
}

}  // namespace

bool Row::hasNeighbours() const {
  return std::ranges::any_of(columns, [&](const auto& column) { return columns.contains(column.first + 1); });
}

void writeInTiles(ir::FlowBuilder& b, Lanes& lanes, const Row& row, Gaps gaps, Callback<void(Value, Value)> write) {
  struct Write {
    Value base, column, start, scalar;
  };
  std::vector<Write> writes;  // They may part the lanes, so they follow the last shuffle.
  std::map<uint32_t, std::vector<Value>> basesByWidth;
  for (auto at = row.columns.begin(); at != row.columns.end();) {
    const int64_t start = at->first;
    const uint32_t width = widthAt(row, start, std::min(kWidestTile, lanes.fewestOnGpu()));
    std::vector<Value> tile;
    uint32_t present = 0;
    for (uint32_t i = 0; i < width; ++i) {
      const bool isGap = at == row.columns.end() || at->first != start + i;
      present |= isGap ? 0 : 1U << i;
      if (isGap)
        tile.push_back(gaps == Gaps::Repeat ? tile.back() : b.zero(b.type(tile.back())));
      else
        tile.push_back(at++->second);
    }
    transpose(b, lanes, tile);

    const Value within = b.binary(Op::And, lanes.index(), b.u32(width - 1));
    const Value upToHere = b.binary(Op::Shr, b.u32(UINT32_MAX), b.sub(b.u32(31), within));
    const bool isFull = std::popcount(present) == static_cast<int>(width);
    const Value column = isFull ? within : b.unary(Op::FindMsb, b.binary(Op::And, upToHere, b.u32(present)));
    std::vector<Value>& bases = basesByWidth[width];
    const Value first = b.sub(lanes.index(), within);
    for (auto owner = static_cast<uint32_t>(bases.size()); owner < width; ++owner)
      bases.push_back(width == 1 ? row.base : lanes.read(row.base, b.add(first, b.u32(owner))));
    for (uint32_t owner = 0; owner < width; ++owner)
      writes.push_back({bases[owner], column, b.u32(static_cast<uint32_t>(start)), tile[owner]});
  }
  for (const Write& each : writes) write(b.add(b.add(each.base, each.column), each.start), each.scalar);
}

}  // namespace ombre::opt
