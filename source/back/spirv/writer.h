#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ombre::spirv {

/// A word of a module. Most are ids, where 0 names nothing.
using Word = uint32_t;
using Words = std::span<const Word>;
using WordList = std::initializer_list<Word>;

/// Text as an operand: four bytes a word, ending in a zero.
std::vector<Word> literal(std::string_view text);

/// A run of instructions.
class Stream {
 public:
  Stream() = default;
  explicit Stream(WordList words) : words_(words) {}

  /// The operands are `first` and then `rest`. Throws Refusal if one instruction cannot hold them.
  void add(spv::Op op, WordList first, Words rest = {});
  bool contains(spv::Op op, Words operands) const;
  void append(const Stream& other) { words_.insert(words_.end(), other.words_.begin(), other.words_.end()); }
  void reserve(size_t size) { words_.reserve(size); }
  size_t size() const { return words_.size(); }
  Word& operator[](size_t at) { return words_[at]; }
  std::vector<Word> take() && { return std::move(words_); }

 private:
  std::vector<Word> words_;
};

/// The parts of a module, in the order that SPIR-V wants them.
enum class Section : uint8_t {
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Strings,
  Names,
  Annotations,
  Declarations,
  Functions,
};

/// A SPIR-V 1.5 module that can be written in any order.
class Writer {
 public:
  Word newId() { return bound_++; }
  Stream& operator[](Section section) { return sections_.at(static_cast<size_t>(section)); }

  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void require(std::string_view extension) { extensions_.emplace(extension); }
  bool has(spv::Capability capability) const { return capabilities_.contains(capability); }

  // Each of these gives the same id when it is asked for the same thing again.
  Word type(spv::Op op, Words operands);
  Word type(spv::Op op, WordList operands = {}) { return type(op, Words(operands)); }
  Word constant(spv::Op op, Word type, Words operands = {});
  Word import(std::string_view instructionSet);
  Word string(std::string_view text);

  /// A type that differs from every other, so that it can have decorations of its own.
  Word distinctType(spv::Op op, Words operands);
  void name(Word id, std::string_view text);
  void decorate(Word id, spv::Decoration decoration, WordList values = {});

  std::vector<Word> finish() &&;

 private:
  Word& known(spv::Op op, Word type, Words operands);
  Word text(spv::Op op, Section section, std::string_view text);

  Word bound_ = 1;
  std::set<spv::Capability> capabilities_{spv::CapabilityShader};
  std::set<std::string, std::less<>> extensions_;
  std::array<Stream, static_cast<size_t>(Section::Functions) + 1> sections_;
  std::unordered_map<std::u32string, Word> known_;
  std::u32string key_;
};

}  // namespace ombre::spirv
