#include "front/sema/assembly.h"

#include <bit>

#include "front/sema/constants.h"
#include "front/sema/expressions.h"
#include "front/sema/locals.h"
#include "front/sema/places.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

ir::AsmOperand assemblyOperand(Context& context, const syntax::AsmOperand& source, Assembly& assembly,
                               Exprs& operands) {
  using From = syntax::AsmOperand::Kind;
  using To = ir::AsmOperand::Kind;
  const std::string text(source.text);
  const auto withTerm = [&](To kind, Type term) {
    assembly.terms.push_back(term);
    return ir::AsmOperand{kind, 0, kind == To::Builtin ? text : "", ir::TypeId(assembly.terms.size() - 1)};
  };
  const auto withOperand = [&](To kind, Expr* operand) {
    operands.push_back(operand);
    return ir::AsmOperand{kind, static_cast<uint32_t>(operands.size() - 1)};
  };
  switch (source.kind) {
    case From::Word:
      if (text == "result") return {To::Result};
      if (text == "glsl450") return {To::Glsl450};
      return text == "debugPrintf" ? ir::AsmOperand{To::DebugPrintf} : ir::AsmOperand{To::Name, 0, text};
    case From::Id: return {To::Local, 0, text};
    case From::Literal:
      if (const auto* string = source.expr->as<syntax::StringExpr>()) return {To::Text, 0, std::string(string->value)};
      if (const auto* real = source.expr->as<syntax::FloatExpr>())
        return {To::Literal, std::bit_cast<uint32_t>(static_cast<float>(real->value))};
      [[fallthrough]];
    case From::Immediate: return withTerm(To::Literal, checkConstant(context, *source.expr));
    case From::Value: return withOperand(To::Operand, checkValue(context, *source.expr));
    case From::Type: return withTerm(To::Type, checkType(context, *source.expr));
    case From::BuiltIn: return withTerm(To::Builtin, checkType(context, *source.expr));
    case From::Address: {
      Expr* place = checkValue(context, *source.expr);
      if (place->assignable) requireAssignable(place);
      assembly.addresses.push_back(static_cast<uint32_t>(operands.size()));
      return withOperand(To::Operand, place);
    }
    case From::Function: break;
  }
  if (text == "__sampledType") return withTerm(To::SampledType, checkType(context, *source.expr));
  if (text == "__imageType") return withOperand(To::ImageType, checkValue(context, *source.expr));
  if (text == "__sampledImageType") return withOperand(To::SampledImageType, checkValue(context, *source.expr));
  fail(source.loc, "`{}` is not supported in spirv_asm", text);
}

/// One side of a `|` that has a name on either.
std::string bitsIn(const ir::AsmOperand& operand, const Assembly& assembly, SourceLoc loc) {
  if (operand.kind == ir::AsmOperand::Kind::Name) return operand.text;
  const bool isTerm = operand.kind == ir::AsmOperand::Kind::Literal && operand.type;
  if (!isTerm || !assembly.terms[operand.type.index]->is(TypeKind::Constant)) fail(loc, "`|` joins names and integers");
  return fmt::to_string(static_cast<uint32_t>(assembly.terms[operand.type.index]->bits));
}

}  // namespace

Expr* checkAssembly(Context& context, const syntax::AsmExpr& source) {
  Assembly assembly;
  Exprs operands;
  Type result = context.voidType();
  for (const syntax::AsmInstruction& instruction : source.instructions) {
    ir::AsmInstruction made{std::string(instruction.opcode.text), {}, instruction.opcode.loc};
    if (const auto* number =
            instruction.opcode.expr != nullptr ? instruction.opcode.expr->as<syntax::IntegerExpr>() : nullptr)
      made.opcode = fmt::to_string(number->value);
    const auto add = [&](const syntax::AsmOperand& each) {
      ir::AsmOperand operand = assemblyOperand(context, each, assembly, operands);
      if (operand.kind == ir::AsmOperand::Kind::Result && !made.operands.empty() &&
          made.operands[0].kind == ir::AsmOperand::Kind::Type)
        result = assembly.terms[made.operands[0].type.index];
      if (!each.joined || made.operands.empty()) return made.operands.push_back(std::move(operand));
      ir::AsmOperand& before = made.operands.back();
      if (before.kind == operand.kind && operand.kind == ir::AsmOperand::Kind::Literal && before.type && operand.type) {
        Type& bits = assembly.terms[before.type.index];
        bits = context.types().operation(ir::Op::Or, ir::kU32, {bits, assembly.terms[operand.type.index]});
      } else {
        before = {ir::AsmOperand::Kind::Name, 0,
                  bitsIn(before, assembly, each.loc) + "|" + bitsIn(operand, assembly, each.loc)};
      }
    };
    if (instruction.type != nullptr) add(*instruction.type);
    // Without a type of its own, `x = Op $$T ...` has that among its operands, and the result goes after it.
    const bool typeFollows = instruction.type == nullptr && !instruction.operands.empty() &&
                             instruction.operands[0].kind == syntax::AsmOperand::Kind::Type &&
                             !made.opcode.starts_with("OpType");
    if (typeFollows) add(instruction.operands[0]);
    if (instruction.result != nullptr) add(*instruction.result);
    for (const syntax::AsmOperand& each : instruction.operands.subspan(typeFollows ? 1 : 0)) add(each);
    assembly.code.instructions.push_back(std::move(made));
  }
  if (const Decl* function = context.function.decl) {
    if (function->marked("__NoSideEffect") || function->marked("NoSideEffect")) assembly.code.effects = ir::kReads;
    if (function->marked("__readNone")) assembly.code.effects = ir::kPure;
    assembly.code.givesOperand = function->isBuiltIn() && function->marked("__givesOperand");
  }
  Expr* expr = context.make(ExprKind::Asm, result, source.loc, std::move(operands));
  expr->assembly = context.model().add(std::move(assembly));
  return expr;
}

Expr* checkInstruction(Context& context, const syntax::Attribute& attribute) {
  using Kind = ir::AsmOperand::Kind;
  const Decl& function = *context.decl();
  const Type result = function.signature.result;
  const auto* set = attribute.arguments.size() == 2 ? attribute.arguments[1]->as<syntax::StringExpr>() : nullptr;
  if (attribute.arguments.size() != (set != nullptr ? 2 : 1))
    fail(attribute.loc, "[{}] takes an opcode, or the number of an instruction and the name of its set",
         attribute.name);
  const auto number = static_cast<uint32_t>(checkInteger(context, *attribute.arguments[0]));

  ir::AsmInstruction instruction{set != nullptr ? "OpExtInst" : fmt::to_string(number), {}, attribute.loc};
  if (set != nullptr || !result->is(ir::kVoid))
    instruction.operands = {{Kind::Type, 0, "", ir::TypeId(0)}, {Kind::Result}};
  if (set != nullptr)
    instruction.operands.insert(instruction.operands.end(),
                                {{Kind::Glsl450, 0, std::string(set->value)}, {Kind::Literal, number}});
  Assembly assembly{.terms = {result}};
  Exprs operands;
  for (const Parameter& each : function.signature.parameters) {
    const auto position = static_cast<uint32_t>(operands.size());
    if (each.passing != ir::Passing::In) assembly.addresses.push_back(position);
    instruction.operands.push_back({Kind::Operand, position});
    operands.push_back(useLocal(context, each.decl, attribute.loc));
  }
  assembly.code.instructions.push_back(std::move(instruction));
  Expr* expr = context.make(ExprKind::Asm, result, attribute.loc, std::move(operands));
  expr->assembly = context.model().add(std::move(assembly));
  return expr;
}

}  // namespace ombre::sema
