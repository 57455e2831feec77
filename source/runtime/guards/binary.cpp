#include "runtime/guards/binary.h"

#include <fmt/format.h>

#include <cstring>
#include <set>
#include <utility>

#include "base/spirv_words.h"
#include "ombre/error.h"

namespace ombre::guards {
namespace {

constexpr size_t kBoundWord = 3;
constexpr uint32_t kLargestBound = 1U << 24;

void requireWellFormed(bool holds) {
  if (!holds) throw Error(Error::Kind::Usage, "the module is not SPIR-V, or is damaged");
}

Instruction decode(std::span<const uint32_t> words) {
  Instruction instruction{static_cast<spv::Op>(words[0] & spv::OpCodeMask)};
  bool hasId = false;
  bool hasType = false;
  spv::HasResultAndType(instruction.op, &hasId, &hasType);
  requireWellFormed(words.size() > size_t{hasId} + size_t{hasType});
  auto next = words.begin() + 1;
  if (hasType) instruction.type = *next++;
  if (hasId) instruction.id = *next++;
  instruction.operands.assign(next, words.end());
  return instruction;
}

}  // namespace

std::string Instruction::text(size_t operand) const {
  const auto* start = reinterpret_cast<const char*>(operands.data() + operand);
  return {start, strnlen(start, (operands.size() - operand) * sizeof(uint32_t))};
}

Binary::Binary(std::span<const uint32_t> words) {
  requireWellFormed(words.size() > kSpirvHeaderWords && words[0] == spv::MagicNumber &&
                    words[kBoundWord] <= kLargestBound);
  header_.assign(words.begin(), words.begin() + kSpirvHeaderWords);
  definitions_.resize(header_[kBoundWord]);
  requireWellFormed(forEachInstruction(words, [&](std::span<const uint32_t> each) {
    Instruction instruction = decode(each);
    requireWellFormed(instruction.id < definitions_.size());
    Section& section = sectionFor(instruction.op);
    append(section, std::move(instruction));
  }));
}

Section& Binary::sectionFor(spv::Op op) {
  using enum spv::Op;
  if (!code.empty() || op == OpFunction) return code;
  switch (op) {
    case OpCapability:
    case OpExtension:
    case OpExtInstImport:
    case OpMemoryModel:
    case OpEntryPoint:
    case OpExecutionMode:
    case OpExecutionModeId:
    case OpString:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpName:
    case OpMemberName:
    case OpModuleProcessed: return preamble;
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateString: return annotations;
    default: return globals;
  }
}

Words Binary::assemble() const {
  Words words = header_;
  words[kBoundWord] = static_cast<uint32_t>(definitions_.size());
  for (const Section* section : {&preamble, &annotations, &globals, &code}) {
    for (const Instruction& instruction : *section) {
      const size_t start = words.size();
      words.push_back(word(instruction.op));
      if (instruction.type != 0) words.push_back(instruction.type);
      if (instruction.id != 0) words.push_back(instruction.id);
      words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
      words[start] |= static_cast<uint32_t>(words.size() - start) << spv::WordCountShift;
    }
  }
  return words;
}

std::optional<uint32_t> Binary::decoration(uint32_t id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, member, word(which)});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

uint32_t Binary::unusedNumber(spv::Decoration which) const {
  std::set<uint32_t> taken;
  for (const Instruction& each : globals) {
    if (const auto number = decoration(each.id, which)) taken.insert(*number);
  }
  uint32_t number = 0;
  while (taken.contains(number)) ++number;
  return number;
}

std::optional<spv::StorageClass> Binary::storageOf(uint32_t id) const {
  const Instruction& type = typeOf(id);
  if (type.op != spv::Op::OpTypePointer) return std::nullopt;
  return static_cast<spv::StorageClass>(type.operands[0]);
}

Instruction& Binary::entryPoint(std::string_view name) {
  for (Instruction& each : preamble) {
    const bool computes = each.op == spv::Op::OpEntryPoint && each.operands[0] == word(spv::ExecutionModel::GLCompute);
    if (computes && each.text(2) == name) return each;
  }
  throw Error(Error::Kind::Usage, fmt::format("the module has no compute entry point named '{}'", name));
}

std::span<const uint32_t> Binary::groupSizeConstants(const Instruction& entryPoint) const {
  for (const Instruction& each : globals) {
    if (each.op == spv::Op::OpSpecConstantComposite &&
        decoration(each.id, spv::Decoration::BuiltIn) == word(spv::BuiltIn::WorkgroupSize)) {
      return each.operands;
    }
  }
  for (const Instruction& each : preamble) {
    if (each.op == spv::Op::OpExecutionModeId && each.operands[0] == entryPoint.operands[1] &&
        each.operands[1] == word(spv::ExecutionMode::LocalSizeId)) {
      return std::span(each.operands).subspan(2);
    }
  }
  return {};
}

void Binary::redirect(Instruction& entryPoint, uint32_t function) {
  const uint32_t old = std::exchange(entryPoint.operands[1], function);
  for (Instruction& each : preamble) {
    const bool isMode = each.op == spv::Op::OpExecutionMode || each.op == spv::Op::OpExecutionModeId;
    if (isMode && each.operands[0] == old) each.operands[0] = function;
  }
}

uint32_t Binary::freshId() {
  definitions_.push_back(nullptr);
  return static_cast<uint32_t>(definitions_.size() - 1);
}

uint32_t Binary::insert(Section& section, Section::iterator before, Instruction instruction) {
  const Instruction& added = *section.insert(before, std::move(instruction));
  const Words& operands = added.operands;
  if (added.id != 0) definitions_[added.id] = &added;
  if (&section == &globals) declared_.try_emplace({added.op, added.type, operands}, added.id);
  if (added.op == spv::Op::OpDecorate) decorations_[{operands.at(0), kWhole, operands.at(1)}] = operands.back();
  if (added.op == spv::Op::OpMemberDecorate) {
    decorations_[{operands.at(0), operands.at(1), operands.at(2)}] = operands.back();
  }
  return added.id;
}

uint32_t Binary::declare(spv::Op op, uint32_t type, Words operands) {
  const auto found = declared_.find({op, type, operands});
  return found != declared_.end() ? found->second : append(globals, {op, type, freshId(), std::move(operands)});
}

uint32_t Cursor::zeroUnlessBelow(uint32_t number, uint32_t limit) const {
  const uint32_t type = binary[number].type;
  const uint32_t below = value(spv::Op::OpULessThan, binary.boolType(), {number, limit});
  return value(spv::Op::OpSelect, type, {below, number, binary.declare(spv::Op::OpConstantNull, type)});
}

}  // namespace ombre::guards
