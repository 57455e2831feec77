#pragma once

#include <map>
#include <set>

#include "back/layout/bindings.h"
#include "back/spirv/types.h"

namespace ombre::spirv {

using layout::Interface;
using layout::Layouts;
using layout::Slot;

/// A descriptor, or a block of push constants, as some shader parameter reaches it.
struct Binding {
  const TypeLayout* type = nullptr;
  ir::GlobalId owner;  // None for a block of loose uniforms, and for a bindless array.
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
  const std::map<Word, spv::StorageClass>& used() const { return used_; }

  Word bound(const Binding& binding, Floats floats = Floats::Numbers);
  /// Declares the entry point's descriptors that no code has used yet.
  void declareUnused();
  Word shared(ir::GlobalId id);
  /// Before a groupshared variable is first used: makes it hold each 32-bit float as an integer.
  void keepAsBits(ir::GlobalId id) { keptAsBits_.insert(id); }
  Floats floatsIn(ir::GlobalId id) const { return keptAsBits_.contains(id) ? Floats::Bits : Floats::Numbers; }
  Word specConstant(ir::GlobalId id);
  /// Each entry point has its own, since stages decorate them differently.
  Word builtIn(spv::BuiltIn which, Word type, spv::StorageClass storage = spv::StorageClassInput,
               bool* isNew = nullptr);
  /// One that only this entry point uses.
  Word fresh(spv::StorageClass storage, Word type) { return use(declare(storage, type), storage); }
  /// The entry point's one payload, or set of attributes, behind that type of pointer.
  Word rayData(spv::StorageClass storage, Word pointer);
  spv::StorageClass storageOfShared(ir::GlobalId id) const;
  /// A variable that holds a constant, so that it can be indexed.
  Word table(Word type, Word constant);
  /// Lists a variable among those that the entry point uses.
  Word use(Word variable, spv::StorageClass storage);

 private:
  Word declare(spv::StorageClass storage, Word type, Words initialiser = {});
  Word declareBound(const Binding& binding, Floats floats, std::string_view name);
  /// Coherent or Volatile, unless the memory model wants that said at each access.
  void qualify(Word variable, spv::Decoration how);
  void record(const Binding& binding);
  std::string nameOf(const Binding& binding) const;

  Writer& writer_;
  TypeTable& types_;
  const ir::Module& module_;
  const Interface& interface_;
  EntryPointLayout* entry_ = nullptr;
  const TypeLayout* pushed_ = nullptr;
  bool hasShaderRecord_ = false;
  std::map<Word, spv::StorageClass> used_;
  Table<ir::GlobalId, Word> globals_;
  std::map<std::tuple<ir::GlobalId, Slot, const TypeLayout*, Floats>, Word> bound_;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Word>> buffersAt_;  // By set and binding.
  std::map<std::tuple<spv::BuiltIn, Word, spv::StorageClass>, Word> builtIns_;
  std::map<Word, Word> rayData_;
  std::map<std::pair<ir::GlobalId, spv::StorageClass>, Word> shared_;
  std::set<ir::GlobalId> keptAsBits_;
  std::map<Word, Word> tables_;
};

}  // namespace ombre::spirv
