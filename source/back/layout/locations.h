#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"
#include "ombre/compiler.h"

namespace ombre::layout {

/// A varying, or a part of one. Each leaf is a variable of its own, so an array of structs is an array for each field.
struct VaryingPart {
  std::string name;  // Such as `input.color`.
  ir::TypeId type;
  std::vector<VaryingPart> parts;  // A struct's fields, or the element of an array that is not a leaf.
  uint32_t locations = 0;          // How many it takes,
  uint32_t offset = 0;             // and the first, counted from that of the whole that it is a part of.
  std::string semantic;

  // Of a leaf, which is a scalar, a vector or a matrix.
  std::vector<uint32_t> counts;  // Of the arrays around it, outermost first.
  bool skipsFirstIndex = false;  // The outermost array in the source is none in the variable.
  uint32_t location = 0;
  std::optional<uint32_t> blendIndex;
  uint8_t interpolation = 0;
  bool columnMajor = false;
  const ir::SystemValue* system = nullptr;
  uint32_t firstElement = 0;  // Of a system value's array, where several leaves share it,
  uint32_t length = 0;        // and how long that array is.
};

/// Gives the varyings of an entry point the locations that slangc would. Throws Refusal for one that its stage cannot
/// have.
void assignLocations(const ir::Module& module, const ir::EntryPoint& entry, const LayoutOptions& options,
                     Diagnostics& diagnostics, Table<ir::VaryingId, VaryingPart>& varyings);

/// For reflection.
TypeLayoutPtr describe(const ir::Types& types, const VaryingPart& part);

/// Whether an input makes a fragment shader run for each sample.
bool isPerSample(const VaryingPart& part);

}  // namespace ombre::layout
