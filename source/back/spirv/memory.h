#pragma once

#include <optional>

#include "back/spirv/code.h"
#include "back/spirv/variables.h"

namespace ombre::spirv {

struct Index {
  Typed value;
  std::optional<int64_t> constant;
};

/// One of an array of descriptors, or the only one.
struct Selection {
  Binding binding;
  Word index = 0;
  bool dynamic = false;
};

/// What a Ref or a resource handle means. It is worked out while compiling, and becomes code where it is used.
struct Place {
  enum class Form : uint8_t {
    Variable,  // Local, groupshared or a payload: `base` is the variable.
    Bound,     // In a shader parameter: its plain data is in `buffer`, and its resources begin at `resources`.
    Pointer,   // `offset` bytes past the address `base`.
    Constant,  // The specialisation constant `base`.
    Opaque,    // Instructions take `base` as it is: a texel's address, a ray query, or what `made` gives.
  };
  using StepId = Id<struct StepTag>;

  Form form = Form::Variable;
  spv::StorageClass storage = spv::StorageClassFunction;
  ir::TypeId type;                     // Of a Variable's part.
  const TypeLayout* layout = nullptr;  // Of any other.
  Word base = 0;
  Word baseType = 0;  // Of a Pointer's: TypeTable::address, or a pointer of SPIR-V's.
  int64_t offset = 0;
  StepId path;         // The last index of its access chain.
  bool isRow = false;  // It is a row of the column-major matrix `layout`,
  Word row = 0;        // and in a buffer, this one.
  Selection buffer;
  Selection resources;
  Floats floats = Floats::Numbers;  // How a Variable holds them.
  bool isVolatile = false;
};

struct Address {
  Word id = 0;
  spv::StorageClass storage = spv::StorageClassFunction;
};

/// Finds, reads and writes places in one function.
class Memory {
 public:
  Memory(Code& code, Variables& variables, Layouts& layouts, const ir::Module& module, const Interface& interface)
      : code_(code),
        types_(code.types()),
        variables_(variables),
        layouts_(layouts),
        module_(module),
        interface_(interface) {}

  Place local(ir::TypeId type);
  Place table(ir::TypeId type, Words constants);
  Place global(ir::GlobalId id);
  Place pointee(Word pointer, ir::TypeId pointerType);
  /// A varying that is one variable.
  Place payload(const ir::Varying& varying);
  /// A fresh ray query or hit object, whose type that instruction declares.
  Place rayState(std::string_view typeInstruction);
  /// `sample` is 0 unless the texture is multisampled.
  Place texel(Place texture, Word at, Word sample);
  /// An element of an array of descriptors in the bindless set.
  Place bindless(ir::TypeId type, const Index& index, uint32_t binding);
  /// A descriptor that was declared with no particular type, as one of this type.
  Place retyped(Place handle, ir::TypeId type);
  /// A texture, sampler or acceleration structure that an instruction gave.
  Place made(ir::TypeId type, Word object);
  Place accelerationStructureAt(ir::TypeId type, Word low, Word high);

  // The operations of the IR that have these names.
  Place access(Place place, const Index& index);
  Place offset(Place place, const Index& count);
  Place contents(Place handle);
  Place view(Place array, ir::TypeId scalar);
  Word length(const Place& array);
  Word load(const Place& place, ir::TypeId type);
  void store(const Place& place, Word value, ir::TypeId type);

  /// A Pointer as a value.
  Word pointer(const Place& place);
  /// A SPIR-V pointer to a place's plain data.
  Address address(const Place& place, Floats floats = Floats::Numbers);
  /// A SPIR-V pointer to an array of words without a length, which begins where a Pointer's value leads.
  Word wordsAt(Word pointer);
  /// A SPIR-V pointer to a resource's descriptor.
  Word descriptor(const Place& handle);
  /// A texture or sampler.
  Word object(const Place& handle);
  /// Declares what it takes for `id` to come from a descriptor that is chosen at run time, if it is.
  void markDynamic(Word id, const Place& handle);

 private:
  struct Step {
    Place::StepId before;
    Word index;
  };

  std::vector<Word> operandsFor(const Place& place, bool writes);
  void step(Place& place, Word index);
  Word chainIndex(const Index& index);
  void advance(Place& place, const Index& count, uint32_t stride);
  void retype(Place& place, Word type);
  /// Moves the base by a signed count of strides.
  void leap(Place& place, Word count, uint32_t bytes);
  /// The base with the offset added, as the given type.
  Word settled(Place place, Word type);
  void select(Selection& selection, const Index& index, uint32_t count);
  Place field(Place place, uint32_t index);
  Place component(const Place& row, uint32_t index);
  Word chain(Word variable, const Selection& selection, Place::StepId path, spv::StorageClass storage, Word type);
  void markDynamic(Word id, const Selection& selection);

  Code& code_;
  TypeTable& types_;
  Variables& variables_;
  Layouts& layouts_;
  const ir::Module& module_;
  const Interface& interface_;
  Table<Place::StepId, Step> steps_;
  std::vector<Word> operands_;
};

}  // namespace ombre::spirv
