#include "front/sema/foreign_bodies.h"

#include <algorithm>

#include "front/sema/assembly.h"
#include "front/sema/calls.h"
#include "front/sema/construction.h"
#include "front/sema/locals.h"
#include "front/sema/operators.h"

namespace ombre::sema {
namespace {

/// slangc's names for its instructions.
struct ForeignOp {
  std::string_view name;
  ir::Op op;
  size_t operands;
  bool swapped = false;
};

// clang-format off
constexpr ForeignOp kForeignOps[] = {
    {"add", ir::Op::Add, 2},        {"sub", ir::Op::Sub, 2},        {"mul", ir::Op::Mul, 2},   {"div", ir::Op::Div, 2},
    {"irem", ir::Op::Rem, 2},       {"frem", ir::Op::Rem, 2},       {"neg", ir::Op::Neg, 1},   {"select", ir::Op::Select, 3},
    {"and", ir::Op::And, 2},        {"or", ir::Op::Or, 2},          {"xor", ir::Op::Xor, 2},   {"bitnot", ir::Op::Not, 1},
    {"logicalAnd", ir::Op::And, 2}, {"logicalOr", ir::Op::Or, 2},   {"not", ir::Op::Not, 1},
    {"shl", ir::Op::Shl, 2},        {"shr", ir::Op::Shr, 2},
    {"cmpEQ", ir::Op::Eq, 2},       {"cmpNE", ir::Op::Ne, 2},       {"cmpLT", ir::Op::Lt, 2},  {"cmpLE", ir::Op::Le, 2},
    {"cmpGT", ir::Op::Lt, 2, true}, {"cmpGE", ir::Op::Le, 2, true},
};
constexpr std::string_view kForeignCasts[] = {"intCast", "floatCast", "castIntToFloat", "castFloatToInt", "makeVector",
                                              "MakeVectorFromScalar", "makeMatrix", "makeMatrixFromScalar", "makeArray",
                                              "makeStruct", "CastPtrToInt", "CastIntToPtr"};
// clang-format on

/// Null unless the operation is known, and fits the function.
Expr* foreignOperation(Context& context, std::string_view name, const Exprs& operands, SourceLoc loc) {
  const Type result = context.decl()->signature.result;
  if (std::ranges::count(kForeignCasts, name) > 0) return construct(context, result, operands, loc, Construction::Call);
  if ((name == "bitCast" || name == "reinterpret") && operands.size() == 1) {
    const Candidate cast{{context.model().coreDecl(name == "bitCast" ? "bit_cast" : "reinterpret")}};
    return makeCall(context, {.loc = loc, .name = name, .candidates = {cast}, .genericArguments = Types{result}},
                    operands);
  }
  const auto* found = std::ranges::find(kForeignOps, name, &ForeignOp::name);
  if (found == std::end(kForeignOps) || found->operands != operands.size()) return nullptr;
  const Type type = operands.back()->type;
  const bool selects = found->op == ir::Op::Select;
  const Type truth = context.types().withScalar(type, context.boolType());
  const bool compares = name.starts_with("cmp");
  const bool fits = result == (compares ? truth : type) && operands[0]->type == (selects ? truth : type) &&
                    (!selects || operands[1]->type == type) && (isShaped(type) || context.isNumeric(type));
  if (!fits) return nullptr;
  Expr* operation = makeOperation(context, found->op, result, loc, operands);
  operation->swapped = found->swapped;
  return operation;
}

}  // namespace

void supplyForeignBody(Context& context) {
  Decl* function = context.decl();
  const syntax::Attribute* instruction = function->attribute("vk::spirv_instruction");
  const syntax::Attribute* attribute = instruction != nullptr ? instruction : function->attribute("__intrinsic_op");
  if (attribute == nullptr || function->isBuiltIn()) return;
  const Override state(context.function, FunctionState{function});
  Exprs operands;
  for (const Parameter& each : function->signature.parameters)
    operands.push_back(useLocal(context, each.decl, attribute->loc));
  const auto* name = attribute->arguments.size() == 1 ? attribute->arguments[0]->as<syntax::NameExpr>() : nullptr;
  Expr* result = instruction != nullptr
                     ? checkInstruction(context, *instruction)
                     : foreignOperation(context, name != nullptr ? name->name : "", operands, attribute->loc);
  function->body = context.make(result != nullptr ? StmtKind::Return : StmtKind::Block, attribute->loc, result);
  if (result == nullptr) {
    function->unsupported =
        "this `__intrinsic_op` is not supported: only arithmetic, comparisons and casts are; give "
        "the function a body";
  }
}

}  // namespace ombre::sema
