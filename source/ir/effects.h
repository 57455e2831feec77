#pragma once

#include "ir/module.h"

namespace ombre::ir {

/// The Effect bits of one instruction, not counting its blocks. Reading memory that cannot change is no effect.
uint8_t effectsOf(const Module& module, const Body& body, Op op, Values operands, uint64_t imm);
inline uint8_t effectsOf(const Module& module, const Body& body, Value value) {
  return effectsOf(module, body, body.op(value), body.operands(value), body[value].imm);
}

/// Whether a value is a shader parameter, or a fixed part of one: it is always there, and the same in every lane.
bool isParameter(const Types& types, const Body& body, Value value);

/// Whether an address lies in push constants.
bool isPushed(const Module& module, const Body& body, Value address);

/// Whether a pure instruction is harmless where the source would not have run it. Touching a buffer is not, as a host
/// may leave unbound what no thread uses.
bool isSpeculatable(const Module& module, const Body& body, Op op, TypeId type, Values operands);

/// Roughly how many additions an operation is worth.
uint32_t costOf(Op op);

/// What an address was derived from: a Var, Table, Global, Contents or pointer.
Value rootOf(const Body& body, Value address);

/// Visits the indices that lead from a variable, a buffer or a view to an address, the last one first.
template <class Visit>
void forEachIndex(const Body& body, Value address, Visit visit) {
  for (; body.op(address) == Op::Access || body.op(address) == Op::Offset; address = body.operand(address, 0))
    visit(body.operand(address, 1));
}

/// The Var that an address lies in, or none.
inline Value varOf(const Body& body, Value address) {
  const Value root = rootOf(body, address);
  return body.op(root) == Op::Var ? root : Value();
}

/// The RayQuery that an instruction is a step of, or none.
Value queryOf(const Body& body, Value step);

/// Equal for addresses in one Var, groupshared variable or buffer, or derived from one pointer.
uint64_t memoryOf(const Types& types, const Body& body, Value address);

inline Space spaceOf(const Types& types, const Body& body, Value address) { return types[body.type(address)].space; }

/// Device for what is behind a handle too, since that may be any buffer.
Space aliasingSpaceOf(const Types& types, const Body& body, Value address);

/// How many scalars a flat Var holds.
inline uint32_t elementCount(const Types& types, const Body& body, Value var) {
  const Type& held = types[types[body.type(var)].element];
  return held.kind == Kind::Array ? held.count : 1;
}

/// The type of each of them.
inline TypeId elementType(const Types& types, const Body& body, Value var) {
  const TypeId held = types[body.type(var)].element;
  return types[held].kind == Kind::Array ? types[held].element : held;
}

}  // namespace ombre::ir
