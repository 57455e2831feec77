#pragma once

#include <span>
#include <string_view>
#include <vector>

// What the programs are made of. In a pattern, `$` and a letter ask for a piece of that sort. Every piece means one
// thing in Slang: no division by zero, no shift past the width, no float out of an integer's range or precision.
namespace ombre::differential {

struct Piece {
  char sort;
  std::vector<std::string_view> leaves;  // They end a tree, and the first is the simplest.
  std::vector<std::string_view> branches;
};

const Piece& pieceOf(char sort);

/// One topic of the language. Its pattern declares `run`, and what comes before an `@` goes into an imported module.
struct Topic {
  std::string_view name;
  int weight;
  std::string_view pattern;
};

std::span<const Topic> topics();

}  // namespace ombre::differential
