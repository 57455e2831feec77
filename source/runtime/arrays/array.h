#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ombre/error.h"
#include "ombre/numbers.h"
#include "runtime/arrays/number.h"

/// Numbers on the host: in memory, in .npy files and on the command line. What is wrong with them throws Error.
namespace ombre::arrays {

/// As Slang spells it.
std::string_view nameOf(ScalarType type);
/// On the host, where a bool is one byte.
size_t sizeOf(ScalarType type);
/// In a buffer or a specialisation constant, where a bool is a word.
inline size_t sizeOnDevice(ScalarType type) { return type == ScalarType::Bool ? 4 : sizeOf(type); }
constexpr bool isFloat(ScalarType type) { return type >= ScalarType::Float16; }

Number load(ScalarType type, const std::byte* from);
/// A float is rounded. A value that an integer or a bool cannot hold is refused.
void store(ScalarType type, Number value, std::byte* to);
/// The shortest text that reads back as the same value of its type.
std::string toText(ScalarType type, Number value);

/// In row-major order and the host's byte order.
struct Array {
  ScalarType type = ScalarType::Float32;
  std::vector<size_t> shape;
  std::vector<std::byte> bytes;

  static Array zeros(ScalarType type, std::vector<size_t> shape);

  size_t count() const { return bytes.size() / sizeOf(type); }
  Number operator[](size_t index) const { return load(type, &bytes[index * sizeOf(type)]); }
  void set(size_t index, Number value) { store(type, value, &bytes[index * sizeOf(type)]); }
  std::vector<double> toDoubles() const;
  Numbers numbers() const { return {type, bytes}; }
};

/// As NumPy writes one: `(3,)`, `(2, 4)`.
std::string shapeText(std::span<const size_t> shape);

}  // namespace ombre::arrays
