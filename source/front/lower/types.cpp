#include "front/lower/types.h"

#include <algorithm>

#include "base/limits.h"
#include "front/sema/constants.h"
#include "front/sema/types.h"

namespace ombre::lower {
namespace {

using sema::TypeKind;

SourceLoc locationOf(Type type) { return type->decl != nullptr ? type->decl->loc : SourceLoc(); }

uint32_t sizeIn(Type type, size_t position) {
  const Type size = type->args[position];
  sema::requireLinked(size, {});
  const bool isShape = isShaped(type);
  const bool countsRows = type->is(TypeKind::Matrix) && position == 1;
  if (!size->is(TypeKind::Constant) || size->integer() < (isShape ? 1 : 0) ||
      size->integer() > (isShape && !countsRows ? 4 : sema::kUnsized))
    sema::fail({}, "there is no type `{}`: its size is out of range", spell(type));
  return static_cast<uint32_t>(size->bits);
}

bool isRayState(ir::ResourceKind kind) {
  return kind == ir::ResourceKind::RayQuery || kind == ir::ResourceKind::HitObject;
}

}  // namespace

ir::TypeId TypeLowering::operator()(Type type) {
  if (type->is(TypeKind::Scalar)) return type->scalar;
  if (type->is(TypeKind::Tuple)) type = type->element();
  if (const auto known = plain_.find(type); known != plain_.end()) {
    if (std::ranges::count(enclosing_, type) == 0) return known->second;
    sema::fail(locationOf(enclosing_.back()), "`{}` would contain itself; use a pointer, or a generic parameter",
               spell(enclosing_.back()));
  }
  const ir::TypeId made = make(type, false);
  return plain_[type] = made;
}

ir::TypeId TypeLowering::stored(Type type) {
  if (!holdsInterface(type)) return (*this)(type);
  if (const auto known = stored_.find(type); known != stored_.end()) return known->second;
  const ir::TypeId made = make(type->is(TypeKind::Tuple) ? type->element() : type, true);
  return stored_[type] = made;
}

uint8_t TypeLowering::tagsIn(Type type) {
  if (type->is(TypeKind::Array)) return tagsIn(type->element());
  if (!type->is(TypeKind::Struct) && !type->is(TypeKind::Tuple) && !type->is(TypeKind::Pack))
    return dynamicRoot(type) != nullptr ? kInterfaceTag : 0;
  const sema::Deeper deeper(model_, locationOf(type));
  const auto [known, isNew] = tags_.try_emplace(type, model_.isCore(type, "Optional") ? kOptionalTag : 0);
  uint8_t& tags = known->second;
  for (const Type each : isNew ? solver_.fieldTypes(type) : sema::Types()) tags |= tagsIn(each);
  return tags;
}

ir::TypeId TypeLowering::behindHandle(Type type) {
  refuseSpecialisedLength(type, {});
  const sema::Override outside(enclosing_, {});
  return stored(type);
}

ir::TypeId TypeLowering::make(Type type, bool isStored) {
  const sema::Deeper deeper(model_, locationOf(type));
  const auto lower = [&](Type part) { return isStored ? stored(part) : (*this)(part); };
  if (isShaped(type) && !ir::isScalar(lower(type->element())))
    sema::fail({}, "there is no type `{}`: vectors and matrices hold only scalars", spell(type));
  switch (type->kind) {
    case TypeKind::Vector: return types_.vector(lower(type->element()), sizeIn(type, 1));
    case TypeKind::Matrix: return types_.matrix(lower(type->element()), sizeIn(type, 1), sizeIn(type, 2));
    case TypeKind::Array:
      refuseSpecialisedLength(type->element(), {});
      sema::requireLinked(type->args[1], {});
      if (hasSpecialisedLength(type)) return types_.array(lower(type->element()), 0);
      if (sizeIn(type, 1) == 0) return types_.addStruct({spell(type)});
      return types_.array(lower(type->element()), isUnsized(type) ? 0 : sizeIn(type, 1));
    case TypeKind::Pointer: {
      if (orderOf(type->element()) != ir::MatrixOrder::Default)
        sema::fail({}, "a pointer cannot keep the order of `{}`; point to a struct with such a field",
                   spell(type->element()));
      const ir::TypeId pointee = type->element()->is(ir::kVoid) ? ir::kU32 : behindHandle(type->element());
      const bool isShared = static_cast<sema::AddressSpace>(type->args[2]->bits) == sema::AddressSpace::GroupShared;
      return types_.ref(isShared ? ir::Space::Shared : ir::Space::Device, pointee,
                        isShared ? ir::Packing::Default : packingOf(model_, type->args[3]));
    }
    case TypeKind::Enum: return lower(model_.resolve(type->decl)->type);
    case TypeKind::Struct:
      if (const std::optional<ir::Resource> resource = resourceOf(model_, type)) {
        hasRayQueries_ = hasRayQueries_ || isRayState(resource->kind);
        if (resource->kind == ir::ResourceKind::CooperativeMatrix)
          return types_.resource(*resource,
                                 types_.array(types_.array(lower(type->args[0]), sizeIn(type, 3)), sizeIn(type, 2)));
        const bool hasElement = !type->args.empty() && !type->args[0]->is(TypeKind::Constant);
        return types_.resource(*resource, hasElement ? behindHandle(type->args[0]) : ir::kU32);
      }
      return isTransparent(type) ? lower(solver_.fieldTypes(type).at(0)) : makeStruct(type, isStored);
    case TypeKind::Pack: return makeStruct(type, isStored);
    case TypeKind::String: return ir::kU32;
    case TypeKind::Null:
    case TypeKind::None: return types_.addStruct({spell(type)});
    default:
      if (dynamicRoot(type) == nullptr) throw InternalError(fmt::format("`{}` is not a concrete type", spell(type)));
      return isStored ? makeStoredInterface(type) : makeStruct(type, false);
  }
}

std::vector<Case> TypeLowering::cases(Type dynamic) {
  const Type root = dynamicRoot(dynamic);
  std::vector<Case> found;
  for (const Type held : conformers_.of(root))
    found.push_back({held, dynamic == root ? held : solver_.open(dynamic, root, held)});
  return found;
}

std::vector<ir::Field> TypeLowering::fieldsOf(Type type, bool isStored) {
  std::vector<ir::Field> fields;
  const auto add = [&](std::string name, Type part) {
    refuseSpecialisedLength(part, {});
    if (part->is(ir::kVoid)) part = model_.types.pack({});
    fields.push_back({std::move(name), isStored ? stored(part) : (*this)(part)});
  };
  if (type->is(TypeKind::Struct)) {
    for (sema::Decl* each : model_.define(type->decl)->fields) {
      add(std::string(each->name), solver_.typeOf({each, type->args}));
      fields.back().placement = placementOf(each, type->args);
    }
  } else if (type->is(TypeKind::Pack)) {
    for (const Type each : type->args) {
      add(fmt::format("_{}", fields.size()), each);
      fields.back().placement.order = orderOf(each);
    }
  } else {
    fields.push_back({"tag", ir::kU32});
    for (const Case& each : cases(type)) add(spell(each.held), each.type);
  }
  return fields;
}

ir::TypeId TypeLowering::makeStruct(Type type, bool isStored) {
  const std::string name = type->is(TypeKind::Pack) ? fmt::format("Tuple<{}>", spell(type)) : spell(type);
  const ir::TypeId id = types_.addStruct({.name = name, .loc = locationOf(type)});
  if (type->is(TypeKind::Struct)) types_.structOf(id).attributes = userAttributesOf(type->decl, type->args);
  (isStored ? stored_ : plain_)[type] = id;
  {
    sema::Types enclosing = enclosing_;
    enclosing.push_back(type);
    const sema::Override within(enclosing_, std::move(enclosing));
    types_.structOf(id).fields = fieldsOf(type, isStored);
  }
  if (!isStored) addDifferential(type, id);
  return id;
}

void TypeLowering::addDifferential(Type type, ir::TypeId id) {
  const sema::Differentiable how = solver_.differentiability(type);
  if (how == sema::Differentiable::No) return;
  const sema::Override outside(enclosing_, {});
  ir::Struct& made = types_.structOf(id);
  made.differential = (*this)(solver_.differential(type));
  made.pointerLike = how == sema::Differentiable::Pointer;
  for (uint32_t i = dynamicRoot(type) != nullptr ? 1 : 0; i < made.fields.size() && !made.pointerLike; ++i) {
    if (!type->is(TypeKind::Struct)) {
      made.fields[i].derivative = i;
    } else if (const sema::Decl* field = solver_.derivativeField(type, type->decl->fields[i])) {
      made.fields[i].derivative = field->index;
    } else {
      made.fields[i].saysNoDiff = type->decl->fields[i]->has(sema::Modifier::NoDiff);
    }
  }
  if (type->is(TypeKind::Struct) && !type->decl->isBuiltIn() && !made.pointerLike) addOwnDifferential(type, id);
}

bool TypeLowering::writes(Type type, std::string_view name) {
  return std::ranges::any_of(solver_.members(type, name), [](auto& each) { return !each.ref.decl->isBuiltIn(); });
}

bool TypeLowering::writesWithin(Type type, std::string_view name) {
  if (type->is(TypeKind::Array)) return writesWithin(type->element(), name);
  if (!type->is(TypeKind::Struct) || type->decl->isBuiltIn()) return false;
  return writes(type, name) || std::ranges::any_of(model_.define(type->decl)->fields, [&](sema::Decl* field) {
           return solver_.derivativeField(type, field) != nullptr &&
                  writesWithin(solver_.typeOf({field, type->args}), name);
         });
}

ir::FunctionId TypeLowering::witness(Type type, std::string_view name) {
  return declareWitness({model_.coreDecl("IDifferentiable")->first(name), {type}});
}

void TypeLowering::addOwnDifferential(Type type, ir::TypeId id) {
  ir::Struct& made = types_.structOf(id);
  const bool isStruct = types_[made.differential].kind == ir::Kind::Struct;
  bool hasMore = !isStruct, hasMoreFloats = !isStruct && mayHaveDerivative(made.differential);
  for (uint32_t i = 0; isStruct && i < types_.partCount(made.differential); ++i) {
    if (made.hasFieldFor(i)) continue;
    hasMore = true;
    hasMoreFloats = hasMoreFloats || (made.differential != id && mayHaveDerivative(types_.part(made.differential, i)));
  }
  if (!hasMore) return;
  // What the type does not write itself, its differential may.
  const auto ownerOf = [&](std::string_view name) {
    return writes(type, name) || !writes(solver_.differential(type), name) ? type : solver_.differential(type);
  };
  const bool writesSum = writes(ownerOf("dadd"), "dadd");
  if (hasMoreFloats || writesSum) made.zero = witness(ownerOf("dzero"), "dzero");
  if (writesSum) made.add = witness(ownerOf("dadd"), "dadd");
  mayHaveDerivative_.erase(id);
}

layout::Footprint TypeLowering::footprint(Type type, SourceLoc loc, sema::Measure measure) {
  return solver_.footprint(type, loc, measure, [&](Type part) -> std::optional<layout::Footprint> {
    if (dynamicRoot(part) != nullptr) return {{4 * (kHeaderWords + uint64_t{payloadWords(part)}), 4}};
    return {};
  });
}

uint32_t TypeLowering::payloadWords(Type interface) {
  if (!isInterface(interface)) sema::fail({}, "`{}` cannot be kept in memory that the host sees", spell(interface));
  conformers_.admitAll(interface);
  std::optional<uint64_t> declared;
  for (const Type each : solver_.lineage(interface)) {
    const syntax::Attribute* size = each->decl->attribute("anyValueSize");
    if (!declared && size != nullptr && size->arguments.size() == 1)
      declared = integerWithin(model_, each->decl, *size->arguments[0], each->args);
  }

  if (std::ranges::count(measuring_, interface) > 0)
    sema::fail(locationOf(interface),
               "a value of `{0}` would contain another; name the types that it may hold with -conformance Type:{0}",
               spell(interface));
  sema::Types measuring = measuring_;
  measuring.push_back(interface);
  const sema::Override within(measuring_, std::move(measuring));
  uint64_t bytes = declared.value_or(0);
  for (const Type held : conformers_.of(interface)) {
    bytes = std::max(bytes, footprint(held, locationOf(held)).size);
    if (bytes > declared.value_or(bytes))
      sema::fail(locationOf(held), "`{}` takes {} bytes, and [anyValueSize] of `{}` allows {}", spell(held), bytes,
                 spell(interface), *declared);
  }
  if (bytes > limits::kLocalElements)
    sema::fail(locationOf(interface), "a value of `{}` may take at most {} bytes", spell(interface),
               limits::kLocalElements);
  return static_cast<uint32_t>((bytes + 3) / 4);
}

ir::TypeId TypeLowering::makeStoredInterface(Type interface) {
  ir::Struct made{.name = spell(interface),
                  .fields = {{"type", types_.vector(ir::kU32, 2)}, {"id", types_.vector(ir::kU32, 2)}},
                  .holdsInterface = true};
  for (uint32_t i = 0, words = payloadWords(interface); i < words; ++i)
    made.fields.push_back({fmt::format("word{}", i), ir::kU32});
  return types_.addStruct(std::move(made));
}

bool TypeLowering::mayHaveDerivative(ir::TypeId type) {
  if (!types_.isAggregate(type)) return ir::isFloat(type);
  if (types_[type].kind != ir::Kind::Struct) return mayHaveDerivative(types_[type].element);
  if (const auto known = mayHaveDerivative_.find(type); known != mayHaveDerivative_.end()) return known->second;
  const ir::Struct& definition = types_.structOf(type);
  const bool may =
      definition.pointerLike || definition.zero ||
      std::ranges::any_of(definition.fields, [&](const ir::Field& each) { return mayHaveDerivative(each.type); });
  return mayHaveDerivative_[type] = may;
}

bool TypeLowering::holdsRayQuery(ir::TypeId type) const {
  if (!hasRayQueries_) return false;
  if (types_[type].kind == ir::Kind::Array) return holdsRayQuery(types_[type].element);
  if (types_[type].kind != ir::Kind::Struct) return isRayState(types_[type].resource.kind);
  return std::ranges::any_of(types_.structOf(type).fields, [&](const ir::Field& it) { return holdsRayQuery(it.type); });
}

}  // namespace ombre::lower
