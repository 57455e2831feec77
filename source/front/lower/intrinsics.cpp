#include <algorithm>

#include "base/failure.h"
#include "front/lower/body.h"
#include "ir/texture.h"

namespace ombre::lower {
namespace {

/// A function is lowered once for all the entry points. With none, it will be called from a compute shader.
bool isInStages(std::span<const ir::EntryPoint> entries, ir::Stages stages, SourceLoc loc) {
  const auto count =
      std::ranges::count_if(entries, [&](const ir::EntryPoint& it) { return ir::isIn(it.stage, stages); });
  if (count != 0 && count != std::ssize(entries))
    sema::fail(loc, "only some of the entry points take this case; compile those of each stage apart");
  return entries.empty() ? ir::isIn(Stage::Compute, stages) : count != 0;
}

}  // namespace

std::string BodyLowering::text(const Place& argument) {
  if (argument.expr == nullptr || !argument.expr->is(sema::ExprKind::String))
    sema::fail(b_.origin.loc, "this needs a string in quotes, written in the call");
  return std::string(argument.expr->text);
}

Place BodyLowering::intrinsic(const Instance& callee, const Places& arguments) {
  const std::string_view name = callee.ref.decl->intrinsic;
  const sema::Signature& signature = owner_.signature(callee);
  const Type result = signature.result;
  const auto argument = [&](size_t i) { return loadAs(arguments[i], signature.parameters[i].type); };

  if (name == "element")
    return part(inMemory(model_.types.make(sema::TypeKind::Array, {result, model_.types.integer(sema::kUnsized)}),
                         b_.contents(argument(0))),
                argument(1), result);
  if (name == "element_at_byte") return inMemory(result, byteAddress(argument(0), argument(1), 0, types_(result)));
  if (name == "load_bytes") return {result, loadBytes(argument(0), argument(1), result)};
  if (name == "store_bytes") {
    storeBytes(argument(0), argument(1), {signature.parameters[2].type, detach(argument(2), {.cut = ir::Cut::Bytes})});
    return {result};
  }
  if (name == "bits_of")
    return {result, b_.append(ir::Op::Bitcast, ir::kU32, {detach(argument(0), {.cut = ir::Cut::Bytes})})};
  if (name == "zero") return {result, b_.zero(types_(result))};
  if (name == "zero_differential") return {result, sumOfDifferentials(callee.ref.args[0], {})};
  if (name == "add_differentials")
    return {result, sumOfDifferentials(callee.ref.args[0], std::array{argument(0), argument(1)})};
  if (name == "add_atomically") {
    addAtomically(arguments[0].value, argument(1));
    return {result};
  }
  if (name == "convert") return {result, convert(argument(0), types_(result))};
  if (name == "reinterpret" || name == "bit_cast") {
    const Type from = signature.parameters[0].type;
    const uint64_t have = types_.footprint(from, b_.origin.loc).stride();
    const uint64_t want = types_.footprint(result, b_.origin.loc).stride();
    if (name == "bit_cast" && have != want)
      sema::fail(b_.origin.loc, "`{}` has {} bytes and `{}` has {}; use `reinterpret`", spell(from), have,
                 spell(result), want);
    const Order order = name == "bit_cast" ? Order() : ir::MatrixOrder::Default;
    const bool staysFloat = types_.mayHaveDerivative(types_(result));
    const Place source{from, argument(0)};
    return {result, staysFloat ? castWithDerivatives(source, result, order) : bitCast(source, result, order)};
  }
  if (name == "dynamic_object")
    return {result, fromId(result, argument(0),
                           toWords(detach(argument(1), {.cut = ir::Cut::Bytes}), signature.parameters[1].type))};
  if (name == "count") {
    const Type array = signature.parameters[0].type;
    if (!isUnsized(array)) return {result, constant(array->args[1], types_(result))};
    if (arguments[0].kind != Place::Kind::Address)
      sema::fail(b_.origin.loc, "only the host knows the size of this array");
    return {result, convert(b_.append(ir::Op::Length, ir::kU32, {arguments[0].value}), types_(result))};
  }
  if (name == "is_in_stages") {
    const auto stages = static_cast<ir::Stages>(known(argument(0)).value_or(0));
    return {result, b_.boolean(isInStages(b_.module().entryPoints, stages, b_.origin.loc))};
  }
  if (name == "static_assert") {
    const std::optional<uint64_t> holds = known(argument(0));
    if (holds == 0U) sema::fail(b_.origin.loc, "static assertion failed: {}", text(arguments[1]));
    if (holds) return {result};
    // Inlining may yet settle it.
    std::vector<ir::Assembly>& assemblies = b_.module().assemblies;
    assemblies.push_back(
        {.refusal = "static assertion failed, or is not known at compile time: " + text(arguments[1])});
    b_.when(emit(ir::Op::Not, ir::kBool, {argument(0)}),
            [&] { b_.append(ir::Op::Asm, ir::kVoid, {}, assemblies.size() - 1); });
    return {result};
  }

  const std::optional<ir::Op> op = ir::opNamed(name);
  if (!op) throw InternalError(fmt::format("there is no intrinsic `{}`", name), b_.origin.loc);
  return ir::isTexture(*op) ? textureOperation(*op, signature, arguments) : operation(*op, signature, arguments);
}

/// The parameters' names say which operands they are. A `location` is the coordinates, and then the level.
Place BodyLowering::textureOperation(ir::Op op, const sema::Signature& signature, const Places& arguments) {
  std::map<ir::TextureOperand, ir::Value> given;
  std::vector<ir::Value> operands{load(arguments[0])};
  for (size_t i = 1; i < arguments.size(); ++i) {
    const ir::Value value = loadAs(arguments[i], signature.parameters[i].type);
    const std::string_view name = signature.parameters[i].decl->name;
    if (name == "location") {
      const uint32_t sides = b_.types()[b_.type(value)].count - 1;
      given[ir::TextureOperand::At] =
          build(b_.types().vector(ir::kI32, sides), [&](uint32_t axis) { return extract(value, axis); });
      given[ir::TextureOperand::Level] = extract(value, sides);
      continue;
    }
    const auto* found = std::ranges::find(ir::kTextureOperandNames, name);
    if (found == ir::kTextureOperandNames.end())
      throw InternalError(fmt::format("textures take no operand `{}`", name), b_.origin.loc);
    given[static_cast<ir::TextureOperand>(found - ir::kTextureOperandNames.begin())] = value;
  }
  uint64_t present = 0;
  for (const auto& [which, value] : given) {
    present |= ir::bitOf(which);
    operands.push_back(value);
  }
  const Type result = signature.result;
  if (op == ir::Op::Texel)
    return inMemory(result, b_.append(op, b_.types().ref(ir::Space::Storage, types_(result)), operands, present));
  const ir::Value value = b_.append(op, types_(result), operands, present);
  return {result, result->is(ir::kVoid) ? ir::Value() : value};
}

/// A groupshared variable becomes the payload itself. Anything else is copied into one that does.
ir::Value BodyLowering::taskPayload(const Place& payload) {
  Table<ir::GlobalId, ir::Global>& globals = b_.module().globals;
  const bool isGlobal = payload.kind == Place::Kind::Address && b_.body().op(payload.value) == ir::Op::Global;
  ir::GlobalId id = isGlobal ? ir::GlobalId(b_.body()[payload.value].imm) : ir::GlobalId();
  if (!id || globals[id].kind != ir::GlobalKind::Shared) {
    id = globals.add({.name = "payload", .type = types_(payload.type), .kind = ir::GlobalKind::Shared});
    const ir::Value contents = load(payload);
    b_.store(b_.global(id), contents);
  }
  globals[id].placement.isTaskPayload = true;
  return b_.global(id);
}

void BodyLowering::startRayQueries(ir::Value address) {
  const ir::TypeId type = b_.pointee(address);
  if (!types_.holdsRayQuery(type)) return;
  if (b_.types()[type].kind == ir::Kind::Resource) {
    const bool isQuery = b_.types()[type].resource.kind == ir::ResourceKind::RayQuery;
    return b_.store(address, b_.append(isQuery ? ir::Op::RayQuery : ir::Op::HitObject, type, {}));
  }
  for (uint32_t i = 0; i < b_.types().partCount(type); ++i) startRayQueries(b_.access(address, i));
}

void BodyLowering::print(const Place& format, const Place& values) {
  const ir::Value pack = load(values);
  std::vector<ir::Value> operands;
  for (const Type each : values.type->args) {
    const bool isPointer = each->is(sema::TypeKind::Pointer);
    if (!isPointer && !solver_.isNumeric(each) && !solver_.isEnum(each) && !each->is(sema::TypeKind::String))
      sema::fail(b_.origin.loc, "printf prints numbers and strings, not `{}`", spell(each));
    const ir::Value value = extract(pack, operands.size());
    operands.push_back(isPointer ? convert(value, ir::kU64) : value);
  }
  b_.module().strings.push_back(text(format));
  b_.append(ir::Op::Print, ir::kVoid, operands, b_.module().strings.size() - 1);
}

void BodyLowering::checkIndex(Type whole, ir::Value index) {
  const bool isSized = isShaped(whole) || (whole->is(sema::TypeKind::Array) && !isUnsized(whole));
  if (!isSized || !whole->args[1]->is(sema::TypeKind::Constant) || decl_ == nullptr || decl_->isBuiltIn()) return;
  if (std::ranges::count(owner_.model.dialect().capabilities, "__checked_axes") == 0) return;
  std::vector<std::string>& strings = b_.module().strings;
  strings.push_back(fmt::format("{}an index is outside a {}", kFailureMark, spell(whole)));
  b_.when(b_.append(ir::Op::Le, ir::kBool, {b_.u32(whole->args[1]->bits), convert(index, ir::kU32)}),
          [&] { b_.append(ir::Op::Print, ir::kVoid, {}, strings.size() - 1); });
}

Place BodyLowering::operation(ir::Op op, const sema::Signature& signature, const Places& arguments) {
  const Type result = signature.result;
  if (op == ir::Op::Print) {
    print(arguments[0], arguments[1]);
    return {result};
  }
  if (op == ir::Op::Watch) {
    b_.module().strings.push_back(text(arguments[0]));
    return {result, b_.append(op, types_(result), {loadAs(arguments[1], signature.parameters[1].type)},
                              b_.module().strings.size() - 1)};
  }
  std::vector<ir::Value> operands;
  Copies copies;
  for (const Place& each : arguments) {
    const bool isPayload = op == ir::Op::DispatchMesh && &each == &arguments.back();
    operands.push_back(isPayload ? taskPayload(each) : pass(each, signature.parameters[operands.size()], copies));
  }
  if (op == ir::Op::Length || op == ir::Op::Stride) operands[0] = b_.contents(operands[0]);
  const ir::Value value = emit(op, types_(result), operands);
  copyBack(copies);
  return {result, result->is(ir::kVoid) ? ir::Value() : value};
}

}  // namespace ombre::lower
