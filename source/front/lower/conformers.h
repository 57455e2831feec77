#pragma once

#include <map>
#include <string>
#include <vector>

#include "front/sema/model.h"

namespace ombre::lower {

using sema::Type;

/// The types that the values of each interface may hold. They are found while lowering, and a value has room only for
/// those known when lowering began: so that starts again until no more turn up.
class Conformers {
 public:
  /// Takes the `-conformance` flags.
  Conformers(sema::SemanticModel& model, std::span<const std::string> flags);

  /// Those that have room. A value's tag is a position among them.
  const sema::Types& of(Type interface) { return settled_[interface]; }
  /// Nothing if it has no room yet.
  std::optional<uint32_t> tagOf(Type interface, Type held);
  /// Makes room for all that the host may name, and says whether there is any.
  bool admitAll(Type interface);
  /// Likewise for values in memory and `createDynamicObject`, which need one.
  void admitNamed(Type interface, SourceLoc loc);
  bool isNamed(Type interface, Type held);
  /// The number by which the host names a type.
  uint32_t idOf(Type interface, Type held);
  /// Gives room to what has been found. False if nothing lacked it.
  bool settle();

 private:
  void declare(const std::string& flag);

  sema::SemanticModel& model_;
  std::map<Type, sema::Types> settled_;
  std::map<Type, sema::Types> found_;
  std::map<Type, std::vector<std::pair<Type, uint32_t>>> ids_;
  std::set<Type> named_;
};

}  // namespace ombre::lower
