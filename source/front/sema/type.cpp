#include "front/sema/type.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"
#include "front/sema/decl.h"

namespace ombre::sema {
namespace {

struct ScalarName {
  std::string_view name;
  ir::Kind kind;
};

/// The first name of each kind is the one that messages use.
constexpr ScalarName kScalarNames[] = {
    {"float", ir::Kind::F32},     {"int", ir::Kind::I32},       {"uint", ir::Kind::U32},
    {"bool", ir::Kind::Bool},     {"void", ir::Kind::Void},     {"half", ir::Kind::F16},
    {"double", ir::Kind::F64},    {"int8_t", ir::Kind::I8},     {"int16_t", ir::Kind::I16},
    {"int64_t", ir::Kind::I64},   {"uint8_t", ir::Kind::U8},    {"uint16_t", ir::Kind::U16},
    {"uint64_t", ir::Kind::U64},  {"int32_t", ir::Kind::I32},   {"uint32_t", ir::Kind::U32},
    {"float16_t", ir::Kind::F16}, {"float32_t", ir::Kind::F32}, {"float64_t", ir::Kind::F64},
    {"intptr_t", ir::Kind::I64},  {"uintptr_t", ir::Kind::U64}, {"size_t", ir::Kind::U64},
    {"usize_t", ir::Kind::U64},   {"ssize_t", ir::Kind::I64},
};

constexpr std::string_view kQueryNames[] = {"sizeof",  "alignof", "countof",     "is",
                                            "__first", "__last",  "__trimFirst", "__trimLast"};

/// A name can be far longer than the type is large, since its parts are shared.
constexpr size_t kLongestSpelling = 200;

void spellInto(std::string& text, Type type);

void spellInto(std::string& text, TypeSpan types, std::string_view open, std::string_view separator,
               std::string_view close) {
  text += open;
  for (const Type& each : types) {
    if (&each != types.data()) text += separator;
    spellInto(text, each);
  }
  text += close;
}

/// By the alias that users know, such as `RWTexture2DArray<float4>`. False if that is not known yet.
bool spellTextureInto(std::string& text, TypeSpan args) {
  if (std::ranges::any_of(args.subspan(1), &TypeNode::generic)) return false;
  const std::string_view shape = args[1]->decl->name.substr(std::string_view("__Shape").size());
  const auto has = [&](size_t trait) { return args[trait]->bits != 0; };
  if (has(5)) text += args[5]->bits == 2 ? "W" : "RW";
  if (has(6) && !has(7)) text += "Depth";
  if (shape != "Buffer") text += has(7) ? "Sampler" : "Texture";
  text += fmt::format("{}{}{}{}", shape, has(3) ? "MS" : "", has(2) ? "Array" : "", has(6) && has(7) ? "Shadow" : "");
  if (!has(6)) spellInto(text, args.first(1), "<", "", ">");
  return true;
}

void spellDeclInto(std::string& text, const Decl& decl, TypeSpan args) {
  if (decl.isBuiltIn() && decl.name == "_Texture" && spellTextureInto(text, args)) return;
  if (!decl.parent->name.empty() && !decl.parent->is(DeclKind::Function)) {
    spellDeclInto(text, *decl.parent, args);
    text += '.';
  }
  text += decl.name;
  if (!decl.generics.empty()) spellInto(text, args.subspan(decl.firstGeneric, decl.generics.size()), "<", ", ", ">");
}

void spellInto(std::string& text, Type type) {
  if (text.size() > kLongestSpelling) {
    if (!text.ends_with("...")) text += "...";
    return;
  }
  const TypeSpan args = type->args;
  switch (type->kind) {
    case TypeKind::Scalar:
      text += std::ranges::find(kScalarNames, static_cast<ir::Kind>(type->scalar.index), &ScalarName::kind)->name;
      return;
    case TypeKind::Vector:
    case TypeKind::Matrix:
      if (orderOf(type) != ir::MatrixOrder::Default)
        text += orderOf(type) == ir::MatrixOrder::RowMajor ? "row_major " : "column_major ";
      if (!args[0]->is(TypeKind::Scalar) || type->generic)
        return spellInto(text, args, type->is(TypeKind::Vector) ? "vector<" : "matrix<", ", ", ">");
      spellInto(text, args[0]);
      return spellInto(text, args.subspan(1), "", "x", "");
    case TypeKind::Array:
      spellInto(text, args[0]);
      return spellInto(text, args.subspan(isUnsized(type) ? 2 : 1), "[", "", "]");
    case TypeKind::Pointer:
      if (args[2]->is(TypeKind::Constant) && args[2]->bits != 0) text += "groupshared ";
      if (args[3]->decl == nullptr || args[3]->decl->name == "DefaultDataLayout")
        return spellInto(text, args.first(1), "", "", "*");
      return spellInto(text, Types{args[0], args[3]}, "LayoutPtr<", ", ", ">");
    case TypeKind::Tuple: return spellInto(text, args, "Tuple<", "", ">");
    case TypeKind::Struct:
    case TypeKind::Enum:
    case TypeKind::Interface: return spellDeclInto(text, *type->decl, args);
    case TypeKind::Conjunction: return spellInto(text, args, "", " & ", "");
    case TypeKind::String: text += "String"; return;
    case TypeKind::Null: text += "nullptr"; return;
    case TypeKind::None: text += "none"; return;
    case TypeKind::Unknown: text += "{...}"; return;
    case TypeKind::Member: spellInto(text, args.last(1), "", "", "."); [[fallthrough]];
    case TypeKind::Parameter: text += type->decl->name; return;
    case TypeKind::Pack: return spellInto(text, args, "", ", ", "");
    case TypeKind::Expand: return spellInto(text, args.first(1), "expand ", "", "");
    case TypeKind::Each: return spellInto(text, args, "each ", "", "");
    case TypeKind::Constant:
      text += type->scalar == ir::kF64 ? fmt::to_string(valueOf(type, ir::kF64).asFloat())
                                       : fmt::to_string(type->integer());
      return;
    case TypeKind::Operation: text += ir::info(type->op).text; return spellInto(text, args, "(", ", ", ")");
    case TypeKind::Query: text += kQueryNames[static_cast<size_t>(type->query)];
  }
  spellInto(text, args, "(", ", ", ")");
}

bool isDimension(char digit) { return digit >= '1' && digit <= '4'; }

}  // namespace

bool isAbstract(Type type) { return type->kind >= TypeKind::Parameter || isInterface(type); }

bool isPack(Type type) {
  if (type->is(TypeKind::Parameter)) return type->decl->isPack;
  if (type->is(TypeKind::Query)) return type->query >= Query::TrimFirst;
  return type->is(TypeKind::Pack) || type->is(TypeKind::Expand);
}

Type dynamicRoot(Type type) {
  while (type->is(TypeKind::Member)) type = type->args.back();
  return isInterface(type) ? type : nullptr;
}

std::string spell(Type type) { return spell(TypeSpan(&type, 1)); }

std::string spell(TypeSpan types) {
  std::string text;
  spellInto(text, types, "", ", ", "");
  return text;
}

ir::Scalar valueOf(Type constant, ir::TypeId as) {
  const ir::Scalar value{constant->scalar, constant->bits};
  return ir::evaluate(ir::Op::Convert, as, {&value, 1}).value_or(ir::Scalar{as, 0});
}

std::optional<ir::Scalar> fold(ir::Op op, ir::TypeId result, std::span<const ir::Scalar> operands) {
  if ((op != ir::Op::Shl && op != ir::Op::Shr) || operands[1].bits < ir::bitWidth(result))
    return ir::evaluate(op, result, operands);
  const bool keepsSign = op == ir::Op::Shr && ir::isSigned(result) && operands[0].asSigned() < 0;
  return ir::Scalar::ofInteger(result, keepsSign ? UINT64_MAX : 0);
}

size_t TypeTable::Hash::operator()(Type type) const noexcept {
  size_t hash = static_cast<size_t>(type->kind) + type->bits * 31 + std::hash<Decl*>()(type->decl);
  for (const Type each : type->args) hash = hash * 1'000'003 + std::hash<Type>()(each);
  return hash;
}

TypeTable::TypeTable() {
  for (size_t id = 0; id < scalars_.size(); ++id) scalars_[id] = make({.scalar = ir::TypeId(id)});
}

Type TypeTable::make(TypeNode node) {
  node.generic = node.kind == TypeKind::Parameter;
  node.depth = 0;
  for (const Type each : node.args) {
    node.generic = node.generic || each->generic;
    node.depth = std::max(node.depth, each->depth + 1);
  }
  if (const auto found = known_.find(&node); found != known_.end()) return *found;
  if (node.depth > limits::kTypeDepth) {
    throw Refusal(node.decl != nullptr ? node.decl->loc : SourceLoc(),
                  fmt::format("a type is nested more than {} deep; a generic may be instantiating itself without end",
                              limits::kTypeDepth));
  }
  if (node.args.size() > limits::kGenericArguments) {
    throw Refusal(
        {}, fmt::format("a pack or tuple passes the limit of {} elements; use an array", limits::kGenericArguments));
  }
  return *known_.insert(&nodes_.emplace_back(std::move(node))).first;
}

Type TypeTable::rebuild(Type type, Types args) {
  if (args == type->args) return type;
  return make({type->kind, std::move(args), type->decl, type->scalar, type->bits, type->op, type->query});
}

Type TypeTable::constant(ir::Scalar value) {
  return make(
      {.kind = TypeKind::Constant, .scalar = ir::isFloat(value.type) ? ir::kF64 : ir::kI64, .bits = value.bits});
}

Type TypeTable::withScalar(Type shape, Type element) {
  if (!isShaped(shape)) return element;
  if (shape->element() == element) return shape;
  Types args = shape->args;
  args.front() = element;
  return rebuild(shape, std::move(args));
}

Type TypeTable::withOrder(Type type, ir::MatrixOrder order) {
  if (type->is(TypeKind::Array)) return rebuild(type, {withOrder(type->element(), order), type->args[1]});
  return type->is(TypeKind::Matrix)
             ? make({.kind = TypeKind::Matrix, .args = type->args, .bits = static_cast<uint64_t>(order)})
             : type;
}

Type TypeTable::nominal(Decl* decl, Types args) {
  const bool named = decl->makes >= TypeKind::Struct && decl->makes <= TypeKind::Interface;
  return make({decl->makes, std::move(args), named ? decl : nullptr});
}

Type TypeTable::pack(TypeSpan elements) {
  Types flat;
  for (const Type& each : elements) {
    const TypeSpan parts = elementsOf(each);
    flat.insert(flat.end(), parts.begin(), parts.end());
  }
  return flat.size() == 1 && isPack(flat[0]) ? flat[0] : make(TypeKind::Pack, std::move(flat));
}

Type TypeTable::each(Type pack) { return pack->is(TypeKind::Expand) ? pack->element() : make(TypeKind::Each, {pack}); }

Type TypeTable::expand(Type pattern, TypeSpan packs) {
  if (pattern->is(TypeKind::Each)) return pattern->element();
  Types args{pattern};
  for (const Type& pack : packs) {
    for (const Type each : pack->is(TypeKind::Expand) ? TypeSpan(pack->args).subspan(1) : TypeSpan(&pack, 1))
      if (std::find(args.begin() + 1, args.end(), each) == args.end()) args.push_back(each);
  }
  return make(TypeKind::Expand, std::move(args));
}

Type TypeTable::operation(ir::Op op, ir::TypeId scalar, Types operands) {
  const auto isConstant = [](Type type) { return type->is(TypeKind::Constant); };
  if (op == ir::Op::Select && isConstant(operands[0])) return operands[operands[0]->bits != 0 ? 1 : 2];
  if (std::ranges::all_of(operands, isConstant)) {
    std::vector<ir::Scalar> values;
    for (const Type each : operands) values.push_back(valueOf(each, scalar));
    const std::optional<ir::Scalar> result = fold(op, scalar, values);
    if (result) return constant(*result);
  } else if (op == ir::Op::Add || op == ir::Op::Mul) {
    // So that `N + 1` and `1 + N` are one type.
    std::ranges::sort(operands, {}, [](Type type) { return std::pair(type->kind, type); });
  }
  return make({.kind = TypeKind::Operation, .args = std::move(operands), .scalar = scalar, .op = op});
}

Type TypeTable::named(std::string_view name) {
  for (const auto& [prefix, kind] : kScalarNames) {
    if (!name.starts_with(prefix)) continue;
    const Type element = scalar(ir::scalarType(kind));
    const std::string_view size = name.substr(prefix.size());
    if (size.empty()) return element;
    if (kind == ir::Kind::Void || !isDimension(size.front()) || !isDimension(size.back())) continue;
    if (size.size() == 1) return vector(element, size[0] - '0');
    if (size.size() == 3 && size[1] == 'x')
      return make(TypeKind::Matrix, {element, integer(size[0] - '0'), integer(size[2] - '0')});
  }
  return nullptr;
}

}  // namespace ombre::sema
