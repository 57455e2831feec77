#include <algorithm>

#include "base/limits.h"
#include "front/lower/body.h"

namespace ombre::lower {

std::optional<uint64_t> BodyLowering::known(ir::Value value) const {
  const ir::Inst& inst = b_.body()[value];
  return inst.op == ir::Op::Const && ir::isScalar(inst.type) ? std::optional(inst.imm) : std::nullopt;
}

ir::Value BodyLowering::emit(ir::Op op, ir::TypeId type, ir::Values operands) {
  const auto isExact = [&](ir::Value each) { return known(each) && !ir::isFloat(b_.type(each)); };
  if (ir::isArithmetic(op) && ir::isScalar(type) && std::ranges::all_of(operands, isExact)) {
    std::vector<ir::Scalar> scalars;
    for (const ir::Value each : operands) scalars.push_back({b_.type(each), *known(each)});
    if (const std::optional<ir::Scalar> result = sema::fold(op, type, scalars)) return b_.constant(*result);
  }
  return b_.append(op, type, operands);
}

ir::Value BodyLowering::extract(ir::Value whole, uint64_t index) {
  if (b_.body().op(whole) == ir::Op::Construct) return b_.body().operand(whole, index);
  return b_.extract(whole, index);
}

ir::Value BodyLowering::build(ir::TypeId type, Callback<ir::Value(uint32_t)> part) {
  const uint32_t count = b_.types().partCount(type);
  if (count > limits::kLocalElements)
    sema::fail(b_.origin.loc, "this value passes the limit of {} elements in one variable; keep it in a buffer",
               limits::kLocalElements);
  owner_.steps.take(count, b_.origin.loc);
  std::vector<ir::Value> parts;
  parts.reserve(count);
  for (uint32_t i = 0; i < count; ++i) parts.push_back(part(i));
  return b_.append(ir::Op::Construct, type, parts);
}

void BodyLowering::addScalars(std::vector<ir::Value>& scalars, ir::Value number) {
  const ir::TypeId type = b_.type(number);
  if (!b_.types().isAggregate(type)) return scalars.push_back(number);
  for (uint32_t i = 0; i < b_.types().partCount(type); ++i) addScalars(scalars, extract(number, i));
}

ir::Value BodyLowering::fromScalars(ir::TypeId type, ir::Values scalars) {
  if (!b_.types().isAggregate(type)) return scalars.empty() ? b_.zero(type) : scalars.front();
  const ir::TypeId part = b_.types()[type].element;
  const size_t width = b_.types().isAggregate(part) ? b_.types().partCount(part) : 1;
  return build(type,
               [&](uint32_t i) { return fromScalars(part, scalars.subspan(std::min(i * width, scalars.size()))); });
}

ir::Value BodyLowering::convert(ir::Value value, ir::TypeId to) {
  ir::Types& types = b_.types();
  const ir::TypeId from = b_.type(value);
  if (from == to) return value;
  if (types[from].kind == ir::Kind::Ref || types[to].kind == ir::Kind::Ref) {
    const bool isPointer = types[from].kind == ir::Kind::Ref;
    if (types[isPointer ? from : to].space != ir::Space::Device)
      sema::fail(b_.origin.loc, "a pointer to groupshared memory cannot be converted");
    if (to == ir::kBool) return b_.append(ir::Op::Ne, to, {value, b_.zero(from)});
    const Type address = model_.types.scalar(ir::kU64);
    const Type halves = model_.types.vector(model_.types.scalar(ir::kU32), 2);
    if (!isPointer)
      return b_.append(ir::Op::Bitcast, to,
                       {types.isAggregate(from) ? bitCast({halves, value}, address) : convert(value, ir::kU64)});
    const ir::Value number = b_.append(ir::Op::Bitcast, ir::kU64, {value});
    return types.isAggregate(to) ? bitCast({address, number}, halves) : convert(number, to);
  }

  const ir::TypeId scalar = types.scalarOf(to);
  if (types.scalarOf(from) != scalar)
    return convert(emit(ir::Op::Convert, types.withScalar(from, scalar), {value}), to);
  const bool spreads = !types.isAggregate(from);
  if (spreads) {
    const ir::Value part = convert(value, types[to].element);
    return build(to, [&](uint32_t) { return part; });
  }
  if (!types.isAggregate(to) || (types[from].kind == ir::Kind::Vector && types[from].count == 1))
    return convert(extract(value, 0), to);
  if (types[from].kind == types[to].kind) {
    if (types[to].count > types[from].count)
      sema::fail(b_.origin.loc, "this cast would need more components than the value has");
    return build(to, [&](uint32_t i) { return convert(extract(value, i), types[to].element); });
  }
  std::vector<ir::Value> scalars;
  addScalars(scalars, value);
  return fromScalars(to, scalars);
}

/// Each number on its own.
void BodyLowering::addAtomically(ir::Value address, ir::Value value) {
  const ir::TypeId type = b_.type(value);
  if (b_.types().isAggregate(type) && b_.pointee(address) == type) {
    for (uint32_t i = 0; i < b_.types().partCount(type); ++i)
      addAtomically(b_.access(address, b_.u32(i)), extract(value, i));
  } else if (ir::isFloat(type) || (ir::isInteger(type) && ir::bitWidth(type) >= 32)) {
    b_.append(ir::Op::AtomicAdd, type, {address, value});
  } else {
    sema::fail(b_.origin.loc, "only floats and integers of 32 or 64 bits can be added atomically, and this holds more");
  }
}

ir::Value BodyLowering::addDifferentials(ir::Value a, ir::Value b) {
  const ir::TypeId type = b_.type(a);
  if (ir::isFloat(b_.types().scalarOf(type))) return emit(ir::Op::Add, type, {a, b});
  // Tags, and the flags of optionals, are either equal or zero.
  if (ir::isScalar(type)) return emit(ir::Op::Or, type, {a, b});
  if (!b_.types().isAggregate(type)) return a;
  return build(type, [&](uint32_t i) { return addDifferentials(extract(a, i), extract(b, i)); });
}

ir::Value BodyLowering::sumOfDifferentials(Type type, ir::Values operands) {
  const std::string_view name = operands.empty() ? "dzero" : "dadd";
  const ir::TypeId result = types_(solver_.differential(type));
  const auto plainSum = [&](ir::TypeId of, ir::Values terms) {
    return terms.empty() ? b_.zero(of) : addDifferentials(terms[0], terms[1]);
  };
  if (!types_.writesWithin(type, name)) return plainSum(result, operands);
  if (types_.writes(type, name)) return b_.append(ir::Op::Call, result, operands, types_.witness(type, name).index);

  const bool isArray = type->is(sema::TypeKind::Array);
  sema::Types owners(b_.types().partCount(result), isArray ? type->element() : nullptr);
  for (size_t i = 0; !isArray && i < type->decl->fields.size(); ++i) {
    sema::Decl* field = type->decl->fields[i];
    if (const sema::Decl* its = solver_.derivativeField(type, field))
      owners[its->index] = solver_.typeOf({field, type->args});
  }
  return build(result, [&](uint32_t i) {
    std::vector<ir::Value> parts;
    for (const ir::Value each : operands) parts.push_back(extract(each, i));
    return owners[i] != nullptr ? sumOfDifferentials(owners[i], parts) : plainSum(b_.types().part(result, i), parts);
  });
}

}  // namespace ombre::lower
