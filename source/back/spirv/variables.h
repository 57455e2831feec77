#pragma once

#include <map>
#include <set>

#include "back/spirv/interface.h"
#include "back/spirv/types.h"

namespace ombre::spirv {

/// A descriptor, or a block of push constants, as some shader parameter reaches it.
struct Binding {
  const TypeLayout* type = nullptr;
  ir::GlobalId owner;  // None for a block of loose uniforms.
  Slot slot;
  uint32_t count = 1;  // Of the arrays around it, multiplied.

  spv::StorageClass storage() const;
};

/// Declares a module's variables as its code first uses them, and notes which each entry point uses.
class Variables {
 public:
  Variables(Writer& writer, TypeTable& types, const ir::Module& module, const Interface& interface)
      : writer_(writer), types_(types), module_(module), interface_(interface), globals_(module.globals.size()) {}

  /// From now on, the descriptors and push constants that are used are recorded in `entry`.
  void beginEntryPoint(EntryPointLayout& entry);
  /// What OpEntryPoint lists.
  std::vector<Word> used() const { return {used_.begin(), used_.end()}; }

  Word bound(const Binding& binding, Floats floats = Floats::Numbers);
  Word shared(ir::GlobalId id);
  Word specConstant(ir::GlobalId id);
  Word builtIn(spv::BuiltIn which, Word type);
  /// A variable that holds a constant, so that it can be indexed.
  Word table(Word type, Word constant);
  /// Lists a variable among those that the entry point uses.
  Word use(Word variable);

 private:
  Word declare(spv::StorageClass storage, Word type, Words initialiser = {});
  Word declareBound(const Binding& binding, Floats floats);
  void record(const Binding& binding);
  std::string nameOf(const Binding& binding) const;

  Writer& writer_;
  TypeTable& types_;
  const ir::Module& module_;
  const Interface& interface_;
  EntryPointLayout* entry_ = nullptr;
  const TypeLayout* pushed_ = nullptr;
  std::set<Word> used_;
  Table<ir::GlobalId, Word> globals_;
  std::map<std::tuple<ir::GlobalId, Slot, const TypeLayout*, Floats>, Word> bound_;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Word>> buffersAt_;  // By set and binding.
  std::map<std::pair<spv::BuiltIn, Word>, Word> builtIns_;
  std::map<Word, Word> tables_;
};

}  // namespace ombre::spirv
