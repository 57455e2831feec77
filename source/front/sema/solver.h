#pragma once

#include <optional>

#include "base/callback.h"
#include "base/layout_rules.h"
#include "front/sema/model.h"

namespace ombre::sema {

/// What a conversion costs: overloads are ranked by the sum. Whole steps are slangc's figures. What is
/// left over decides only between overloads that slangc finds ambiguous.
using Cost = uint32_t;
namespace cost {
constexpr Cost kStep = 256;
constexpr Cost kExact = 0;
constexpr Cost kInheritedInterface = 1 * kStep;
constexpr Cost kVectorToScalar = 1 * kStep;
constexpr Cost kScalarToVector = 2 * kStep;
constexpr Cost kScalarToMatrix = 10 * kStep;
constexpr Cost kUnconstrainedGeneric = 20 * kStep;
constexpr Cost kLiteral = 23 * kStep;
constexpr Cost kToUnsizedArray = 30 * kStep;
constexpr Cost kLiteralToUnsigned = 32 * kStep;
constexpr Cost kUpcast = 50 * kStep;
constexpr Cost kLiteralToSigned = 81 * kStep;
constexpr Cost kBoolToInt = 120 * kStep;
constexpr Cost kPromotion = 150 * kStep;
constexpr Cost kUnmetOptionalConstraint = 150 * kStep;
constexpr Cost kUnsignedToWiderSigned = 200 * kStep;
constexpr Cost kSignedToUnsigned = 250 * kStep;
constexpr Cost kUnsignedToSigned = 300 * kStep;
constexpr Cost kIntegerToFloat = 400 * kStep;
constexpr Cost kIntegerToHalf = 500 * kStep;
constexpr Cost kPack = 500 * kStep;
constexpr Cost kToGeneric = 800 * kStep;
constexpr Cost kNarrowing = 900 * kStep;
constexpr Cost kLastResort = 1500 * kStep;
constexpr Cost kImpossible = 1'000'000 * kStep;
}  // namespace cost

/// How a type takes part in differentiation.
enum class Differentiable : uint8_t { No, Value, Pointer };

/// How `sizeof` and byte-address buffers lay a value out.
struct Measure {
  layout::Rules rules = layout::Rules::Scalar;
  uint64_t boolBytes = 1;
  ir::MatrixOrder order = ir::MatrixOrder::RowMajor;  // Of the matrices that have none of their own.
};

/// Generic arguments while they are inferred. Those not known yet are null.
struct Bindings {
  Types args;
  std::vector<bool> settled;     // An argument that is not may still widen to fit another value.
  Cost widening = cost::kExact;  // Of those that were widened to meet a constraint.

  Bindings(TypeSpan known, size_t count);
};

/// Answers questions about types, given the constraints that hold within one declaration.
class Solver {
 public:
  Solver(SemanticModel& model, Decl* context);

  // substitution.cpp
  /// `element` picks from the packs of a pattern.
  Type substitute(Type type, TypeSpan args, std::optional<size_t> element = {});
  Types substitute(TypeSpan types, TypeSpan args, std::optional<size_t> element = {});
  Signature substitute(Signature signature, TypeSpan args);
  Type typeOf(const DeclRef& ref);
  /// An associated type or constant, worked out as far as what is known allows.
  Type member(const DeclRef& requirement);
  Type query(Query which, Types args);
  /// With each parameter replaced that a constraint makes equal to another type.
  Type reduce(Type type);
  /// What `type` is where the interface value `root` holds a `held`.
  Type open(Type type, Type root, Type held);

  // conformance.cpp
  /// Its interfaces and base structs, nearest first, but for the interfaces that the library's extensions add.
  Types supertypes(Type type);
  /// An interface or struct, and all that its declaration inherits.
  Types lineage(Type base);
  Types conformances(Type type, Decl* interface);
  bool conforms(Type type, Type bound);
  bool conforms(Type type, std::string_view coreInterface);
  /// The first constraint of its own that `ref` breaks, with the arguments put in.
  std::optional<Constraint> brokenConstraint(const DeclRef& ref);
  /// The arguments with which an extension applies to a type.
  std::optional<Types> extend(Decl* extension, Type type);

  // members.cpp
  Candidates members(Type type, std::string_view name);
  bool canSee(const Decl& decl) const;

  // inference.cpp
  void infer(Type pattern, Type actual, Bindings& bindings, bool exact = false);
  /// Fills in what the constraints and defaults of `decl` give. False if an argument is still unknown.
  bool complete(Decl* decl, Bindings& bindings);

  // numbers.cpp
  /// A built-in scalar, vector or matrix, or a type that its constraints make one.
  bool isNumeric(Type type);
  bool isInteger(Type type);
  bool isFloat(Type type);
  bool isEnum(Type type);
  Cost conversionCost(Type from, Type to);
  /// The type that both convert to, or null.
  Type join(Type a, Type b);

  // differentials.cpp
  Differentiable differentiability(Type type);
  Differentiable differentiability(const Parameter& parameter);
  Differentiable resultDifferentiability(const Signature& signature);
  Type differential(Type type);
  Type pairOf(Type type);
  /// The field of the differential that holds the derivative of a field, or null.
  Decl* derivativeField(Type type, Decl* field);
  /// Whether a field has no room for a derivative, though what it is a part of may have.
  bool dropsDerivative(const Expr& field);
  Signature derive(const Signature& signature, Mode mode);
  /// The signature of a derivative of `function`, in terms of its generic parameters.
  Signature derivedSignature(Decl* function, std::span<const Mode> modes, Type shape = nullptr);

  // layout.cpp
  /// The types of the fields of a struct or tuple, or of a pack's elements.
  Types fieldTypes(Type type);
  /// `special` may give the footprint of any part.
  layout::Footprint footprint(Type type, SourceLoc loc, Measure measure,
                              Callback<std::optional<layout::Footprint>(Type)> special);
  /// As `sizeof` and `alignof` give it. The second argument, if there is one, is a layout such as Std430DataLayout.
  layout::Footprint footprint(TypeSpan arguments, SourceLoc loc);

  Type boolType() const { return types_.scalar(ir::kBool); }
  Type intType() const { return types_.scalar(ir::kI32); }
  Type voidType() const { return types_.scalar(ir::kVoid); }
  /// What a constant buffer holds, or null for any other type.
  Type bufferContents(Type type);
  /// What an `Optional` may hold, or null for any other type.
  Type optionalValue(Type type) const { return model_.isCore(type, "Optional") ? type->element() : nullptr; }
  /// The `IFunc` that a lambda is, if `wanted` is an `IFunc` too. The one converts to the other if its result does.
  Type asFunction(Type lambda, Type wanted);
  /// What a concrete type says that an associated type or constant is, or null.
  Type concreteMember(const DeclRef& requirement);
  /// The constructor marked as an implicit conversion that takes `from` to `to`.
  std::optional<std::pair<Candidate, Cost>> convertingConstructor(Type from, Type to);
  /// Whether a constraint says that `from` converts to `to`.
  bool assumesConversion(Type from, Type to, bool implicitly);
  /// With vectors or matrices of `shape`'s size in place of scalars.
  Signature lift(Signature signature, Type shape);
  /// A lifted signature, for another size.
  Signature resize(Signature signature, Type shape);

 protected:
  SemanticModel& model_;
  TypeTable& types_;
  Decl* context_;

 private:
  Type rebuild(Type type, Types args);
  Type substituteExpansion(Type expansion, TypeSpan args);
  Type substituteVerbatim(Type type, TypeSpan args);
  /// The bounds of the constraints of one kind that are known to hold of `subject`.
  Types facts(Type subject, Constraint::Kind kind);
  void addSupertype(Types& found, Type super);
  void addDeclaredSupertypes(Types& found, Type type);
  bool conformsOnlyByExtension(Type type, const Decl* interface);
  bool satisfies(const Constraint& constraint);
  void addMembers(Candidates& found, Type type, std::string_view name, uint32_t rank);
  void addRequirements(Candidates& found, Type type, TypeSpan interfaces, std::string_view name);
  void bind(uint32_t index, Type actual, Bindings& bindings, bool exact);
  void inferPack(Type pattern, Type actual, Bindings& bindings, bool exact);
  void inferFromConstraint(const Constraint& constraint, Bindings& bindings);
  Cost scalarCost(Type from, Type to);
  Cost numericCost(Type from, Type to);
  layout::Footprint footprintFromParts(Type type, SourceLoc loc, Measure measure,
                                       Callback<layout::Footprint(Type)> ofPart);
  Type synthesiseDifferential(Type type);

  bool hasEqualities_ = false;
};

}  // namespace ombre::sema
