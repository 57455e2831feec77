#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/failure.h"
#include "ombre/error.h"
#include "runtime/guards/passes.h"

namespace ombre::guards {
namespace {

ScalarType printedType(const Instruction& type) {
  if (type.op == spv::Op::OpTypeBool) return ScalarType::Bool;
  if (type.op == spv::Op::OpTypePointer) return ScalarType::UInt64;
  const int doublings = std::countr_zero(type.operands[0] / 8);
  const auto widened = [](ScalarType narrowest, int by) { return static_cast<ScalarType>(word(narrowest) + by); };
  if (type.op == spv::Op::OpTypeFloat) return widened(ScalarType::Float16, doublings - 1);
  return widened(type.operands[1] != 0 ? ScalarType::Int8 : ScalarType::UInt8, doublings);
}

/// Adds the one or two words that hold a scalar. A half goes as a float.
void addScalarWords(const Cursor& cursor, uint32_t scalar, Words& record) {
  using enum spv::Op;
  Binary& binary = cursor.binary;
  const uint32_t plain = binary.unsignedType();
  const Instruction& type = binary.typeOf(scalar);
  if (type.op == OpTypeBool) {
    record.push_back(cursor.value(OpSelect, plain, {scalar, binary.constant(1), binary.constant(0)}));
  } else if (wordsOf(printedType(type)) == 2) {
    const uint32_t pair = cursor.value(OpBitcast, binary.declare(OpTypeVector, 0, {plain, 2}), {scalar});
    for (const uint32_t half : {0U, 1U}) record.push_back(cursor.value(OpCompositeExtract, plain, {pair, half}));
  } else if (type.operands[0] == 32) {
    record.push_back(type.id == plain ? scalar : cursor.value(OpBitcast, plain, {scalar}));
  } else if (type.op == OpTypeFloat) {
    addScalarWords(cursor, cursor.value(OpFConvert, binary.declare(OpTypeFloat, 0, {32}), {scalar}), record);
  } else {
    record.push_back(cursor.value(OpUConvert, plain, {scalar}));
  }
}

PrintArgument addArgumentWords(const Cursor& cursor, uint32_t value, Words& record) {
  const Binary& binary = cursor.binary;
  if (binary[value].op == spv::Op::OpString) return {.count = 0, .text = binary[value].text()};
  const Instruction& type = binary.typeOf(value);
  if (type.op != spv::Op::OpTypeVector) {
    addScalarWords(cursor, value, record);
    return {printedType(type)};
  }
  for (uint32_t i = 0; i < type.operands[1]; ++i) {
    addScalarWords(cursor, cursor.value(spv::Op::OpCompositeExtract, type.operands[0], {value, i}), record);
  }
  return {printedType(binary[type.operands[0]]), type.operands[1]};
}

/// It needs no branch: a record without room goes to the spare words, and the count of words stops at the end.
void writeRecord(const Cursor& cursor, Report& report, const Words& record, uint32_t roomWords) {
  using enum spv::Op;
  Binary& binary = cursor.binary;
  const uint32_t plain = binary.unsignedType();
  const uint32_t room = binary.constant(roomWords);
  const auto atomic = [&](spv::Op op, size_t field, uint32_t value) {
    const uint32_t relaxed = binary.constant(word(spv::MemorySemanticsMask::MaskNone));
    return cursor.value(op, plain,
                        {report.field(cursor, field), binary.constant(word(spv::Scope::Device)), relaxed, value});
  };
  atomic(OpAtomicIAdd, offsetof(ReportHeader, callsPrinted), binary.constant(1));
  const uint32_t claimed = atomic(OpAtomicIAdd, offsetof(ReportHeader, wordsPrinted), binary.constant(record.size()));
  atomic(OpAtomicUMin, offsetof(ReportHeader, wordsPrinted), room);
  const uint32_t fits = cursor.value(OpULessThan, binary.boolType(), {claimed, room});
  const uint32_t start = cursor.value(OpSelect, plain, {fits, claimed, room});
  for (size_t i = 0; i < record.size(); ++i) {
    const uint32_t offset = binary.constant(sizeof(ReportHeader) / sizeof(uint32_t) + i);
    cursor.effect(OpStore, {report.wordAt(cursor, cursor.value(OpIAdd, plain, {start, offset})), record[i]});
  }
}

}  // namespace

std::vector<PrintSite> capturePrints(Binary& binary, Report& report, const Request& request) {
  const auto import = std::ranges::find_if(binary.preamble, [](const Instruction& each) {
    return each.op == spv::Op::OpExtInstImport && each.text() == "NonSemantic.DebugPrintf";
  });
  if (import == binary.preamble.end()) return {};
  const auto isPrint = [&](const Instruction& each) {
    return each.op == spv::Op::OpExtInst && each.operands[0] == import->id;
  };

  std::vector<PrintSite> sites;
  for (auto at = binary.code.begin(); at != binary.code.end(); ++at) {
    if (!isPrint(*at)) continue;
    const Cursor cursor{binary, at};
    Words record{binary.constant(request.firstPrintSite + sites.size())};
    PrintSite& site = sites.emplace_back(PrintSite{binary[at->operands[2]].text()});
    if (site.format.starts_with(kFailureMark)) {
      cursor.effect(spv::Op::OpStore, {report.field(cursor, offsetof(ReportHeader, failedSite)), record[0]});
      continue;
    }
    for (const uint32_t value : std::span(at->operands).subspan(3)) {
      site.arguments.push_back(addArgumentWords(cursor, value, record));
    }
    if (record.size() > kLongestRecord) {
      throw Error(Error::Kind::Unsupported,
                  fmt::format("a printf has over {} words of arguments; split it", kLongestRecord - 1));
    }
    writeRecord(cursor, report, record, request.printWords);
  }
  binary.code.remove_if(isPrint);
  binary.preamble.erase(import);
  return sites;
}

}  // namespace ombre::guards
