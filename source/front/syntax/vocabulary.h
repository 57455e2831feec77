#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Every attribute, modifier, pragma and flag of Slang's, and what Ombre does with it. None is dropped in silence.
namespace ombre::syntax {

/// Bits for what an attribute may stand on.
enum Bearer : uint8_t {
  kFunction = 1 << 0,
  kVariable = 1 << 1,
  kType = 1 << 2,
  kOtherDeclaration = 1 << 3,
  kLoop = 1 << 4,
  kBranch = 1 << 5,
  kOtherStatement = 1 << 6,
  kDeclaration = kFunction | kVariable | kType | kOtherDeclaration,
  kAnywhere = 0xFF,
};

struct Word {
  enum class Form : uint8_t { Attribute, Modifier, Pragma, Flag };
  enum class Treatment : uint8_t {
    Implemented,
    Hint,     // It cannot change a result, and is dropped.
    Refused,  // An error that names it, if an entry point reaches what it stands on.
  };

  Form form;
  Treatment treatment;
  uint8_t bearers;
  std::string_view reason;  // For a refusal.
  std::string_view name;
  uint32_t values = 0;  // How many follow a flag.

  /// As the source or the command line writes it: `[name]`, `-name`.
  std::string spelling() const;
  /// Says that it is not supported, and why.
  std::string refusal() const;
};

/// Sorted by form and name.
const std::vector<Word>& vocabulary();
/// Null if Slang has no such word.
const Word* findWord(Word::Form form, std::string_view name);
/// The word behind a syntax::Attribute, which may also be a modifier.
const Word* findAttributeWord(std::string_view name);

/// Ombre's name for a warning that is given by that name, or by slangc's number.
std::string warningName(std::string_view id);
/// The year of the language that `#language` or -std names, or 0.
uint32_t languageYear(std::string_view name);

}  // namespace ombre::syntax
