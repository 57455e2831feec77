#pragma once

#include <map>
#include <unordered_map>

#include "front/lower/conformers.h"
#include "front/sema/solver.h"
#include "ir/module.h"

namespace ombre::lower {

/// One of the types that a value may have at run time, when an interface decides that.
struct Case {
  Type held = nullptr;  // What the interface holds then,
  Type type = nullptr;  // and what the value is: the same, or an associated type of it.
};

/// Refuses an array whose length specialisation constants decide, where its length must be known.
void refuseSpecialisedLength(Type type, SourceLoc loc);

/// Of a stored interface value, before its bytes.
constexpr uint32_t kHeaderWords = 4;

bool isShaderRecord(const sema::Decl& global);

/// Gives the IR's type for each of the language's, which has no generic parameters left.
///
/// A value of an interface, or of one of its associated types, is a struct of a tag and a field for each Case. Where
/// the host can see it, it is stored as slangc stores it: two words of nothing, its type's id, a spare word, and its
/// bytes.
class TypeLowering {
 public:
  TypeLowering(sema::SemanticModel& model, Conformers& conformers, ir::Types& types)
      : model_(model), solver_(model, model.nowhere()), conformers_(conformers), types_(types) {}

  /// Declares a function of the IR for what a type has for a requirement.
  std::function<ir::FunctionId(const sema::DeclRef&)> declareWitness;

  ir::TypeId operator()(Type type);
  /// In a buffer or a shader parameter.
  ir::TypeId stored(Type type);
  /// Whether the user wrote this member of IDifferentiable for the type.
  bool writes(Type type, std::string_view name);
  /// The same, for the type or any of its parts.
  bool writesWithin(Type type, std::string_view name);
  /// The function that the user wrote for it.
  ir::FunctionId witness(Type type, std::string_view name);
  std::vector<Case> cases(Type dynamic);
  /// Of a value as bytes: there a bool takes a word, and an interface value is as it is stored.
  layout::Footprint footprint(Type type, SourceLoc loc, sema::Measure measure = {.boolBytes = 4});
  /// How many words the bytes of a stored interface value take.
  uint32_t payloadWords(Type interface);
  /// Whether it holds an interface value or an optional.
  bool hasTags(Type type) { return tagsIn(type) != 0; }
  /// Whether Detach could change a value.
  bool mayHaveDerivative(ir::TypeId type);
  /// Whether a struct is lowered as its one field.
  static bool isTransparent(Type type) {
    return type->is(sema::TypeKind::Struct) && type->decl->marked("__transparent");
  }
  bool holdsRayQuery(ir::TypeId type) const;

  // placement.cpp
  ir::Placement placementOf(sema::Decl* decl, sema::TypeSpan args);
  std::vector<UserAttribute> userAttributesOf(sema::Decl* decl, sema::TypeSpan args);

 private:
  static constexpr uint8_t kInterfaceTag = 1;
  static constexpr uint8_t kOptionalTag = 2;

  ir::TypeId make(Type type, bool isStored);
  ir::TypeId makeStruct(Type type, bool isStored);
  ir::TypeId makeStoredInterface(Type interface);
  std::vector<ir::Field> fieldsOf(Type type, bool isStored);
  void addDifferential(Type type, ir::TypeId id);
  void addOwnDifferential(Type type, ir::TypeId id);
  /// Lowers a type that is pointed to, and so may contain the one at hand.
  ir::TypeId behindHandle(Type type);
  bool holdsInterface(Type type) { return (tagsIn(type) & kInterfaceTag) != 0; }
  uint8_t tagsIn(Type type);
  /// What a field or a parameter says of the matrices that it is, or that it holds as a buffer.
  ir::MatrixOrder declaredOrder(sema::Decl* decl, sema::TypeSpan args);

  sema::SemanticModel& model_;
  sema::Solver solver_;
  Conformers& conformers_;
  ir::Types& types_;
  std::unordered_map<Type, ir::TypeId> plain_;
  std::unordered_map<Type, ir::TypeId> stored_;
  std::unordered_map<Type, uint8_t> tags_;
  std::unordered_map<ir::TypeId, bool> mayHaveDerivative_;
  bool hasRayQueries_ = false;
  sema::Types measuring_;  // The interfaces whose sizes are being found.
  sema::Types enclosing_;  // The structs whose fields are being lowered.
};

}  // namespace ombre::lower
