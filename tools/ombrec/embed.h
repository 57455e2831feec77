#pragma once

#include <cstdint>
#include <string>

#include "base/files.h"

namespace ombre::ombrec {

enum class EmbedStyle : uint8_t { None, Default, Text, BinaryText, U8, U16, U32, U64 };

/// What the -source-embed flags ask for.
struct Embedding {
  EmbedStyle style = EmbedStyle::None;
  std::string name = "data";
};

/// An output as a C header, which defines the array `name` and `name_sizeInBytes`. Its path gains `.h` if it needs it.
FileContents embed(FileContents output, bool isText, const Embedding& embedding);

}  // namespace ombre::ombrec
