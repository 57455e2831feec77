#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/generate/random_program.h"

/// Random programs without derivatives, over the whole language, to run beside slangc. A program is a list of checks,
/// each of which stands alone, so that many programs can share one compilation.
namespace ombre::differential {

/// A check writes a tag for the type and a word for the value of each scalar that it shows, up to this many.
constexpr uint32_t kScalarsPerCheck = 128;

struct Check {
  std::string_view topic;
  generate::Node text;
};

std::vector<Check> generateProgram(uint64_t seed);
/// Each check that is one step simpler.
std::vector<Check> simplifications(const Check& check);
std::string textOf(const Check& check);

struct Files {
  std::string main;
  std::string library;  // The module `library`, which `main` imports.
};

/// Messages give the file of check number N as `checkN.slang`.
Files render(std::span<const Check> checks);

}  // namespace ombre::differential
