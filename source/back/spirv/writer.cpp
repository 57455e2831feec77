#include "back/spirv/writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/spirv/grammar.h"
#include "base/diagnostics.h"

namespace ombre::spirv {
namespace {

constexpr Word kVersion = 0x00010500;
constexpr size_t kNameBytes = 1024;

// SPIR-V's universal limits.
constexpr size_t kInstructionWords = 0xFFFF;
constexpr Word kIdBound = 0x3FFFFF;
constexpr size_t kStructMembers = 0x3FFF;

}  // namespace

std::vector<Word> literal(std::string_view text) {
  std::vector<Word> words(text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) words[i / 4] |= Word{static_cast<unsigned char>(text[i])} << (i % 4 * 8);
  return words;
}

void Stream::add(spv::Op op, WordList first, Words rest) {
  const size_t count = 1 + first.size() + rest.size();
  if (count > kInstructionWords) {
    throw Refusal({}, fmt::format("a constant array, struct or string here passes SPIR-V's limit of {} words for one "
                                  "instruction; split it, or keep it in a buffer",
                                  kInstructionWords));
  }
  if (op == spv::OpTypeStruct && rest.size() > kStructMembers)
    throw Refusal({}, fmt::format("a struct here passes SPIR-V's limit of {} fields; use an array", kStructMembers));
  words_.push_back(static_cast<Word>(count) << spv::WordCountShift | op);
  for (const Word each : first) words_.push_back(each);
  for (const Word each : rest) words_.push_back(each);
}

bool Stream::contains(spv::Op op, Words operands) const {
  for (Words rest = words_; !rest.empty(); rest = rest.subspan(rest[0] >> spv::WordCountShift)) {
    const Words each = rest.first(rest[0] >> spv::WordCountShift);
    if ((each[0] & spv::OpCodeMask) == op && std::ranges::equal(each.subspan(1), operands)) return true;
  }
  return false;
}

Word& Writer::known(spv::Op op, Word type, Words operands) {
  key_ = {static_cast<char32_t>(op), type};
  for (const Word each : operands) key_.push_back(each);
  return known_[key_];
}

Word Writer::distinctType(spv::Op op, Words operands) {
  const Word id = newId();
  (*this)[Section::Declarations].add(op, {id}, operands);
  return id;
}

Word Writer::type(spv::Op op, Words operands) {
  Word& id = known(op, 0, operands);
  if (id == 0) id = distinctType(op, operands);
  return id;
}

Word Writer::constant(spv::Op op, Word type, Words operands) {
  Word& id = known(op, type, operands);
  if (id != 0) return id;
  id = newId();
  (*this)[Section::Declarations].add(op, {type, id}, operands);
  return id;
}

Word Writer::text(spv::Op op, Section section, std::string_view text) {
  const std::vector<Word> words = literal(text);
  Word& id = known(op, 0, words);
  if (id != 0) return id;
  id = newId();
  (*this)[section].add(op, {id}, words);
  return id;
}

Word Writer::import(std::string_view instructionSet) {
  if (instructionSet.starts_with("NonSemantic.")) require("SPV_KHR_non_semantic_info");
  return text(spv::OpExtInstImport, Section::Imports, instructionSet);
}

Word Writer::string(std::string_view text) { return this->text(spv::OpString, Section::Strings, text); }

void Writer::name(Word id, std::string_view text) {
  if (!text.empty() && text.size() <= kNameBytes) (*this)[Section::Names].add(spv::OpName, {id}, literal(text));
}

void Writer::decorate(Word id, spv::Decoration decoration, WordList values) {
  (*this)[Section::Annotations].add(spv::OpDecorate, {id, decoration}, values);
}

std::vector<Word> Writer::finish() && {
  if (bound_ > kIdBound)
    throw Refusal({}, fmt::format("the module passes SPIR-V's limit of {} ids; use loops in place of repeated calls, "
                                  "or compile its entry points apart",
                                  kIdBound));
  const bool hasPointers = has(spv::CapabilityPhysicalStorageBufferAddresses);
  const spv::AddressingModel addressing =
      hasPointers ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical;
  const bool isVulkan = has(spv::CapabilityVulkanMemoryModel);
  (*this)[Section::MemoryModel].add(spv::OpMemoryModel,
                                    {addressing, isVulkan ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450});
  for (const spv::Capability each : capabilities_) {
    const Provision* provision = provisionOf(each);
    if (provision != nullptr && provision->version > kVersion) require(provision->extension);
  }
  Stream module({spv::MagicNumber, kVersion, 0, bound_, 0});
  for (const spv::Capability each : capabilities_) module.add(spv::OpCapability, {each});
  for (const std::string& each : extensions_) module.add(spv::OpExtension, {}, literal(each));
  for (const Stream& section : sections_) module.append(section);
  return std::move(module).take();
}

}  // namespace ombre::spirv
