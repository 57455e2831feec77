#include "front/sema/places.h"

#include <algorithm>
#include <charconv>

#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/conversions.h"
#include "front/sema/names.h"
#include "front/sema/types.h"
#include "front/sema/unknown_names.h"

namespace ombre::sema {
namespace {

using Components = std::vector<uint32_t>;

/// Whether `position` is within a size, as far as that is known.
bool within(uint32_t position, Type size) { return !size->is(TypeKind::Constant) || position < size->bits; }

/// `xyz` or `rgb`
Components vectorComponents(std::string_view letters, Type size) {
  Components components;
  for (const char letter : letters) {
    const size_t found = std::string_view("xyzwrgba").find(letter);
    if (found == std::string_view::npos || !within(found % 4, size)) return {};
    components.push_back(found % 4);
  }
  return components;
}

/// `_m00_m11`, or `_11_22`
Components matrixComponents(std::string_view letters, Type matrix) {
  Components components;
  while (letters.size() >= 3 && letters[0] == '_') {
    const bool fromZero = letters[1] == 'm';
    letters.remove_prefix(fromZero ? 2 : 1);
    if (letters.size() < 2) return {};
    const auto row = static_cast<uint32_t>(letters[0] - (fromZero ? '0' : '1'));
    const auto column = static_cast<uint32_t>(letters[1] - (fromZero ? '0' : '1'));
    if (row >= 4 || column >= 4 || !within(row, matrix->args[1]) || !within(column, matrix->args[2])) return {};
    components.push_back(row * 4 + column);
    letters.remove_prefix(2);
  }
  return letters.empty() ? components : Components();
}

/// `_0_2`
Components tupleComponents(std::string_view letters, Type pack) {
  const auto known = pack->is(TypeKind::Pack) ? std::ranges::find_if(pack->args, isPack) - pack->args.begin() : 0;
  Components components;
  while (letters.starts_with('_')) {
    uint32_t position = 0;
    const auto [end, error] = std::from_chars(letters.data() + 1, letters.data() + letters.size(), position);
    if (error != std::errc() || position >= known) return {};
    components.push_back(position);
    letters.remove_prefix(end - letters.data());
  }
  return letters.empty() ? components : Components();
}

/// What a place is a part of, or null if it is not part of another.
Expr* wholeOf(const Expr* place) {
  if (place->is(ExprKind::Local)) return place->ref.decl->name.empty() ? place->ref.decl->value : nullptr;
  return place->kind >= ExprKind::Field && place->kind <= ExprKind::Swizzle ? place->operand() : nullptr;
}

Expr* rootOf(Expr* place) {
  while (Expr* whole = wholeOf(place)) place = whole;
  return place;
}

std::string whyReadOnly(const Expr& root) {
  const Decl* decl = root.ref.decl;
  switch (root.kind) {
    case ExprKind::Local:
      if (decl->name == "this") return "this method cannot change `this`; mark it [mutating]";
      [[fallthrough]];
    case ExprKind::Initial: return fmt::format("`{}` is a constant, and cannot be changed", decl->name);
    case ExprKind::Global:
      return fmt::format("`{}` is a shader parameter, which only the host sets; make it `static`", decl->name);
    case ExprKind::Accessor:
      if (decl->first("set") != nullptr) return whyReadOnly(*rootOf(root.operand()));
      return fmt::format("this {} of `{}` is read-only", decl->isCallable() ? "element" : "property",
                         nameOf(*decl->parent));
    case ExprKind::Deref: return "this memory is read-only";
    default: return "only a variable, or a part of one, can be changed";
  }
}

Expr* indexInto(Context& context, Expr* base, Expr* position, SourceLoc loc) {
  const Type type = base->type;
  if (!context.isInteger(position->type)) position = coerce(context, position, context.intType());
  if (type->is(TypeKind::Pointer))
    return dereference(context, context.make(ExprKind::Offset, type, loc, {base, position}), loc);
  const Type size = type->args[1];
  const bool isKnown = position->is(ExprKind::Constant) && !position->term->generic && size->is(TypeKind::Constant);
  if (isKnown && position->term->bits >= size->bits && size->bits > 0)
    fail(position->loc, "`{}` has no element {}: the last is {}", spell(type), position->term->integer(),
         size->integer() - 1);
  const Type part = type->is(TypeKind::Matrix)
                        ? context.types().make(TypeKind::Vector, {type->element(), type->args[2]})
                        : type->element();
  Expr* place = context.make(ExprKind::Index, part, loc, {base, position});
  place->assignable = base->assignable;
  return place;
}

}  // namespace

Expr* fieldOf(Context& context, Expr* base, Decl* decl, SourceLoc loc) {
  const Type type = context.typeOf({decl, base->type->args});
  if (!decl->parent->is(DeclKind::Struct)) fail(decl->loc, "`{}` has no field `{}`", spell(base->type), decl->name);
  context.model().define(decl->parent);
  if (decl->bits.storage == decl) {
    // A bit field of no width reads as zero, and forgets what it is given.
    Expr* nothing = context.make(ExprKind::Zero, type, loc);
    nothing->assignable = true;
    return nothing;
  }
  const bool isBits = decl->bits.storage != nullptr;
  Expr* part = context.make(isBits ? ExprKind::BitField : ExprKind::Field, type, loc,
                            {isBits ? fieldOf(context, base, decl->bits.storage, loc) : base});
  part->ref.decl = decl;
  part->index = decl->index;
  part->assignable = base->assignable &&
                     (!decl->isConst || (context.function.decl != nullptr && context.function.decl->isConstructor()));
  return part;
}

Expr* fieldOf(Context& context, Expr* base, std::string_view name) {
  return fieldOf(context, base, base->type->decl->first(name), base->loc);
}

Expr* elementOf(Context& context, Expr* base, size_t index) {
  const Type pack = base->type->is(TypeKind::Tuple) ? base->type->element() : base->type;
  Expr* part = context.make(ExprKind::Field, pack->args[index], base->loc, {base});
  part->index = static_cast<uint32_t>(index);
  part->assignable = base->assignable;
  return part;
}

Expr* swizzleOf(Context& context, Expr* base, std::string_view letters, SourceLoc loc) {
  const Type type = base->type;
  Components components;
  if (type->is(TypeKind::Tuple)) {
    components = tupleComponents(letters, type->element());
  } else if (type->is(TypeKind::Matrix)) {
    components = matrixComponents(letters, type);
  } else if (type->is(TypeKind::Vector)) {
    components = vectorComponents(letters, type->args[1]);
  } else if (letters.find_first_not_of("xr") == std::string_view::npos && letters.size() <= 4 &&
             context.isNumeric(type)) {
    return letters.size() == 1 ? base : convert(context, base, context.types().vector(type, std::ssize(letters)));
  }
  if (components.empty() || (components.size() > 4 && isShaped(type))) return nullptr;

  const auto at = [&](Expr* whole, uint32_t position) {
    return indexInto(context, whole, constantOf(context, context.types().integer(position), context.intType(), loc),
                     loc);
  };
  if (components.size() == 1) {
    if (type->is(TypeKind::Tuple)) return elementOf(context, base, components[0]);
    return type->is(TypeKind::Vector) ? at(base, components[0]) : at(at(base, components[0] / 4), components[0] % 4);
  }
  Type result = nullptr;
  if (type->is(TypeKind::Tuple)) {
    Types elements;
    for (const uint32_t each : components) elements.push_back(type->element()->args[each]);
    result = context.types().make(TypeKind::Tuple, {context.types().pack(elements)});
  } else {
    result = context.types().vector(type->element(), std::ssize(components));
  }
  Expr* part = context.make(ExprKind::Swizzle, result, loc, {base});
  part->assignable = base->assignable && std::ranges::all_of(components, [&](uint32_t each) {
                       return std::ranges::count(components, each) == 1;
                     });
  part->components = std::move(components);
  return part;
}

Expr* subscript(Context& context, Expr* base, Exprs indices, SourceLoc loc) {
  if (context.bufferContents(base->type) != nullptr) base = dereference(context, base, loc);
  const Type type = base->type;
  const bool isBuiltIn = type->kind >= TypeKind::Vector && type->kind <= TypeKind::Pointer;
  if (isBuiltIn && indices.size() == 1 && costOf(context, indices[0], context.intType()) < cost::kImpossible)
    return indexInto(context, base, indices[0], loc);
  if (type->is(TypeKind::Tuple) && indices.size() == 1) {
    const Type position = requireTerm(context, indices[0]);
    if (Expr* part = swizzleOf(context, base, fmt::format("_{}", spell(position)), loc)) return part;
  }
  Meaning callee{
      .loc = loc, .name = "[]", .candidates = visibleMembers(context, type, "__subscript", loc), .receiver = base};
  if (isBuiltIn) std::erase_if(callee.candidates, [](const Candidate& each) { return each.ref.decl->isRequirement(); });
  if (isBuiltIn && callee.candidates.empty()) fail(loc, "`{}` takes one integer as its index", spell(type));
  if (callee.candidates.empty() && context.model().isCore(type, "DescriptorHandle")) {
    callee.receiver = dereference(context, base, loc);
    callee.candidates = visibleMembers(context, callee.receiver->type, "__subscript", loc);
  }
  if (callee.candidates.empty()) fail(loc, "`{}` cannot be indexed", spell(type));
  return makeCall(context, callee, indices);
}

Expr* accessProperty(Context& context, DeclRef property, Exprs arguments, SourceLoc loc) {
  Expr* place = context.make(ExprKind::Accessor, context.typeOf(property), loc, std::move(arguments));
  for (Decl* each : property.decl->members) context.model().resolve(each);
  if (const Decl* setter = property.decl->first("set")) {
    place->assignable =
        !setter->signature.hasThis || !setter->signature.parameters[0].writes() || place->operand()->assignable;
  } else if (const Decl* reference = property.decl->first("ref")) {
    place->assignable = reference->intrinsic.empty() || isWritable(context, place->operand()->type);
  }
  place->ref = std::move(property);
  return place;
}

bool isWritable(Context& context, Type handle) {
  const std::optional<ir::Resource> resource = resourceOf(context.model(), handle);
  return !resource || resource->writable;
}

Expr* dereference(Context& context, Expr* base, SourceLoc loc) {
  const Type type = base->type;
  if (context.model().isCore(type, "DescriptorHandle")) return callLibrary(context, "__follow", {base}, loc);
  if (!type->is(TypeKind::Pointer) && context.bufferContents(type) == nullptr)
    fail(loc, "`{}` is not a pointer", spell(type));
  if (type->element()->is(ir::kVoid)) fail(loc, "`void*` points to nothing; cast it to another pointer");
  Expr* place = context.make(ExprKind::Deref, type->element(), loc, {base});
  place->assignable = type->is(TypeKind::Pointer) &&
                      (type->args[1]->generic || static_cast<Access>(type->args[1]->bits) == Access::ReadWrite);
  return place;
}

Expr* addressOf(Context& context, Expr* place, SourceLoc loc) {
  const Expr* root = rootOf(place);
  Type pointer = context.model().pointerTo(place->type);
  if (root->is(ExprKind::Deref) && root->operand()->type->is(TypeKind::Pointer)) {
    const Type base = root->operand()->type;
    pointer = context.types().rebuild(base, {place->type, base->args[1], base->args[2], base->args[3]});
  } else if (root->is(ExprKind::Global) && root->ref.decl->has(Modifier::GroupShared)) {
    pointer = context.model().pointerTo(place->type, AddressSpace::GroupShared);
  } else if (!place->assignable) {
    const Type readOnly = context.types().integer(static_cast<int64_t>(Access::Read));
    pointer = context.types().rebuild(pointer, {place->type, readOnly, pointer->args[2], pointer->args[3]});
  }
  return context.make(ExprKind::AddressOf, pointer, loc, {place});
}

Expr* upcast(Context& context, Expr* derived, Type base) {
  while (derived->type != base && derived->type->is(TypeKind::Struct) && base->is(TypeKind::Struct) &&
         context.conforms(derived->type, base))
    derived = fieldOf(context, derived, context.model().define(derived->type->decl)->fields.front(), derived->loc);
  if (derived->type == context.reduce(base) || !base->is(TypeKind::Struct)) return derived;
  return context.make(ExprKind::Recast, base, derived->loc, {derived});
}

bool isCopiedIn(const Expr* place) {
  for (; place != nullptr; place = wholeOf(place)) {
    if (place->is(ExprKind::Accessor)) return place->ref.decl->first("ref") == nullptr;
    if (place->is(ExprKind::BitField) || place->is(ExprKind::Swizzle)) return true;
  }
  return false;
}

void requireAssignable(Expr* place) {
  Expr* root = rootOf(place);
  if (!place->assignable) {
    if (root->assignable) fail(place->loc, "this cannot be changed: it is constant, or names a component twice");
    fail(place->loc, "{}", whyReadOnly(*root));
  }
  while (root->is(ExprKind::Accessor) && !root->operands.empty()) root = rootOf(root->operand());
  if (root->is(ExprKind::Local)) root->ref.decl->isAssigned = true;
}

Expr* assign(Context& context, Expr* place, Expr* value, SourceLoc loc) {
  requireAssignable(place);
  return context.make(ExprKind::Assign, place->type, loc, {place, coerce(context, value, place->type)});
}

}  // namespace ombre::sema
