#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// Random Slang programs that are well typed, finish, and keep their numbers small; and a way to shrink one.
namespace ombre::generate {

/// A piece of source. Each `$` in its pattern, with the letter after it, is a hole that the next child fills.
struct Node {
  std::string pattern;
  std::vector<Node> children;
  /// Nodes of one sort can stand in for each other: see grammar.h. One with no sort must stay.
  char sort = 0;
};

struct Definition {
  std::string name;
  Node text;
};

/// Its last definition is the function `f`. Of the others, only those that `f` leads to are written.
struct RandomProgram {
  std::vector<Definition> definitions;
  uint32_t threads = 1;
  bool withValue = false;
  bool floatAtomics = true;
  bool isCareless = false;  // It may lose a derivative, and the compiler must then say so.
  bool asOnGpu = false;     // With the paths for wide subgroups, and little memory for tapes.
};

RandomProgram generate(uint64_t seed);
std::string render(const RandomProgram& program);
/// Makes the program smaller for as long as it still `fails`.
RandomProgram shrink(RandomProgram program, const std::function<bool(const RandomProgram&)>& fails);

}  // namespace ombre::generate
