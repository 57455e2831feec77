#include "front/syntax/parser.h"

namespace ombre::syntax {

const Expr* Parser::assembly() {
  const SourceLoc loc = take().loc;
  const SourceLoc opener = expect("{").loc;
  std::vector<AsmInstruction> instructions;
  while (blockGoesOn(opener))
    if (!accept(";")) recovering([&] { instructions.push_back(asmInstruction()); });
  return &make(loc, AsmExpr{{}, arena_.keepAll(instructions)});
}

AsmInstruction Parser::asmInstruction() {
  AsmInstruction instruction{asmOperand()};
  if (atAny({":", "="})) {
    instruction.result = &arena_.keep(instruction.opcode);
    if (accept(":")) instruction.type = &arena_.keep(asmOperand());
    expect("=");
    instruction.opcode = asmOperand();
  }
  if (instruction.opcode.kind != AsmOperand::Kind::Word)
    fail(instruction.opcode.loc, "write an opcode here, such as OpFAdd");
  std::vector<AsmOperand> operands;
  while (!atAny({";", "}"})) {
    const bool joined = !operands.empty() && accept("|");
    operands.push_back(asmOperand());
    operands.back().joined = joined;
  }
  instruction.operands = arena_.keepAll(operands);
  return instruction;
}

AsmOperand Parser::asmOperand() {
  using enum AsmOperand::Kind;
  const SourceLoc loc = here();
  if (peek().kind == TokenKind::Number) return {Literal, loc, {}, number()};
  if (peek().kind == TokenKind::String) return {Literal, loc, {}, quoted()};
  if (accept("$$")) return {Type, loc, {}, singleType()};
  if (accept("$")) return {Value, loc, {}, postfix()};
  if (accept("&")) return {Address, loc, {}, postfix()};
  if (accept("!")) return {Immediate, loc, {}, postfix()};
  if (accept("%")) return {Id, loc, peek().kind == TokenKind::Number ? take().text : expectWord("a name").text};

  AsmOperand operand{Word, loc, expectWord("an operand of a SPIR-V instruction").text};
  if (!accept("(")) return operand;
  operand.kind = operand.text == "builtin" ? BuiltIn : Function;
  if (operand.kind == BuiltIn) {
    operand.text = expectWord("the name of a built-in variable").text;
    expect(":");
  }
  operand.expr = typeOrValue();
  expect(")");
  return operand;
}

}  // namespace ombre::syntax
