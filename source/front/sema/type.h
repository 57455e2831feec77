#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "ir/scalar.h"

namespace ombre::sema {

struct Decl;
struct TypeNode;

/// A type, or a value known at compile time: whatever can be a generic argument. Equal types are equal pointers.
using Type = const TypeNode*;
using Types = std::vector<Type>;
using TypeSpan = std::span<const Type>;

enum class TypeKind : uint8_t {
  Scalar,       // `scalar`, which may be void.
  Vector,       // (element, count)
  Matrix,       // (element, rows, columns). `bits` is its ir::MatrixOrder in memory.
  Array,        // (element, count or kUnsized)
  Pointer,      // (pointee, access, address space, layout)
  Tuple,        // (pack)
  Struct,       // `decl` and its generic arguments, as for the next two.
  Enum,         //
  Interface,    // As the type of a value: any type that conforms.
  Conjunction,  // (interfaces)
  String,
  Null,     // Of `nullptr`,
  None,     // of `none`,
  Unknown,  // and of braces, which wait for a type to be asked of them.

  Parameter,  // The generic parameter `decl`.
  Member,     // The associated type or constant `decl`, of (the interface's arguments, the conforming type).

  Pack,    // (elements)
  Expand,  // (pattern, packs): the pattern for each element of the packs.
  Each,    // (pack): its element, within a pattern.

  Constant,   // `bits`, as an I64 or an F64.
  Operation,  // `op` on (operands), done in `scalar`.
  Query,      // `query` about (types), which waits until they are known.
};

enum class Query : uint8_t { SizeOf, AlignOf, CountOf, Is, First, Last, TrimFirst, TrimLast };

constexpr int64_t kUnsized = INT32_MAX;

/// The values of the library's enums of these names.
enum class Access : uint8_t { ReadWrite, Read, Immutable };
enum class AddressSpace : uint8_t { Device, GroupShared };

struct TypeNode {
  TypeKind kind = TypeKind::Scalar;
  Types args;
  Decl* decl = nullptr;
  ir::TypeId scalar;
  uint64_t bits = 0;
  ir::Op op = ir::Op::Const;
  Query query = Query::SizeOf;
  // These follow from the rest.
  bool generic = false;  // Mentions a generic parameter.
  uint32_t depth = 0;

  bool operator==(const TypeNode&) const = default;
  bool is(TypeKind which) const { return kind == which; }
  bool is(ir::TypeId which) const { return kind == TypeKind::Scalar && scalar == which; }
  Type element() const { return args.front(); }
  int64_t integer() const { return static_cast<int64_t>(bits); }
};

inline bool isShaped(Type type) { return type->is(TypeKind::Vector) || type->is(TypeKind::Matrix); }
/// The element of a vector or matrix; any other type as it is.
inline Type scalarOf(Type type) { return isShaped(type) ? type->element() : type; }
inline bool isInterface(Type type) { return type->is(TypeKind::Interface) || type->is(TypeKind::Conjunction); }
inline bool isUnsized(Type type) { return type->is(TypeKind::Array) && type->args[1]->integer() == kUnsized; }
/// Of a matrix, or of an array of them.
inline ir::MatrixOrder orderOf(Type type) {
  while (type->is(TypeKind::Array)) type = type->element();
  return static_cast<ir::MatrixOrder>(type->is(TypeKind::Matrix) ? type->bits : 0);
}

/// Of a type whose generic arguments are all put in: whether specialisation constants decide its length.
inline bool hasSpecialisedLength(Type type) { return type->is(TypeKind::Array) && type->args[1]->generic; }
/// Whether only its constraints say what the type is like.
bool isAbstract(Type type);
bool isPack(Type type);
/// What a Pack lists; any other type alone.
inline TypeSpan elementsOf(const Type& type) {
  return type->is(TypeKind::Pack) ? TypeSpan(type->args) : TypeSpan(&type, 1);
}
/// The interface whose value decides at run time what `type` is, or null.
Type dynamicRoot(Type type);
/// As users would write it.
std::string spell(Type type);
std::string spell(TypeSpan types);

/// Makes each type once.
class TypeTable {
 public:
  TypeTable();

  Type make(TypeNode node);
  Type make(TypeKind kind, Types args = {}) { return make({kind, std::move(args)}); }
  /// `type` over other arguments, with nothing worked out.
  Type rebuild(Type type, Types args);

  Type scalar(ir::TypeId id) const { return scalars_[id.index]; }
  Type constant(ir::Scalar value);
  Type integer(int64_t value) { return constant({ir::kI64, static_cast<uint64_t>(value)}); }
  Type vector(Type element, int64_t count) { return make(TypeKind::Vector, {element, integer(count)}); }
  /// The vector or matrix of `shape`'s size over another element, or that element if `shape` is neither.
  Type withScalar(Type shape, Type element);
  /// A matrix, or an array of them, in that order in memory. Any other type as it is.
  Type withOrder(Type type, ir::MatrixOrder order);
  Type nominal(Decl* decl, Types args);
  Type parameter(Decl* decl) { return make({TypeKind::Parameter, {}, decl}); }
  Type pack(TypeSpan elements);
  Type each(Type pack);
  Type expand(Type pattern, TypeSpan packs);
  /// Folded if its operands are constants.
  Type operation(ir::Op op, ir::TypeId scalar, Types operands);
  /// The scalar, vector or matrix that a name such as `uint`, `half3` or `float4x4` stands for, or null.
  Type named(std::string_view name);

 private:
  struct Hash {
    size_t operator()(Type type) const noexcept;
  };
  struct Same {
    bool operator()(Type a, Type b) const noexcept { return *a == *b; }
  };

  std::deque<TypeNode> nodes_;
  std::unordered_set<Type, Hash, Same> known_;
  std::array<Type, ir::kF64.index + 1> scalars_{};
};

/// The value of a Constant as a number of another type.
ir::Scalar valueOf(Type constant, ir::TypeId as);
/// As ir::evaluate, but a constant that is shifted too far loses all its bits, as it does in slangc.
std::optional<ir::Scalar> fold(ir::Op op, ir::TypeId result, std::span<const ir::Scalar> operands);

}  // namespace ombre::sema
