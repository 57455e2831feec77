#include "runtime/arrays/array.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "ir/host_scalar.h"
#include "ir/scalar.h"

namespace ombre::arrays {
namespace {

struct Half {
  uint16_t bits;
};

/// Calls `use` with a value of the C++ type that holds `type`.
auto withType(ScalarType type, auto use) {
  switch (type) {
    case ScalarType::Int8: return use(int8_t());
    case ScalarType::Int16: return use(int16_t());
    case ScalarType::Int32: return use(int32_t());
    case ScalarType::Int64: return use(int64_t());
    case ScalarType::UInt16: return use(uint16_t());
    case ScalarType::UInt32: return use(uint32_t());
    case ScalarType::UInt64: return use(uint64_t());
    case ScalarType::Float16: return use(Half());
    case ScalarType::Float32: return use(float());
    case ScalarType::Float64: return use(double());
    default: return use(uint8_t());
  }
}

std::string halfText(double value) {
  for (int digits = 1;; ++digits) {
    const double rounded = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
    if (digits == 5 || ir::Scalar::ofFloat(ir::kF16, rounded).asFloat() == value) return fmt::to_string(rounded);
  }
}

std::string anyText(Number value) {
  const double real = value;
  if (real != std::trunc(real) || value < INT64_MIN || value > UINT64_MAX) return fmt::to_string(real);
  return toText(value < 0 ? ScalarType::Int64 : ScalarType::UInt64, value);
}

}  // namespace

std::string_view nameOf(ScalarType type) { return ir::slangName(type); }

size_t sizeOf(ScalarType type) {
  return withType(type, [](auto value) { return sizeof value; });
}

Number load(ScalarType type, const std::byte* from) {
  if (type == ScalarType::Bool) return *from == std::byte() ? 0 : 1;
  return withType(type, [&]<class T>(T value) -> Number {
    std::memcpy(&value, from, sizeof value);
    if constexpr (std::is_same_v<T, Half>) {
      return ir::Scalar::decode(ir::kF16, value.bits).asFloat();
    } else {
      return value;
    }
  });
}

void store(ScalarType type, Number value, std::byte* to) {
  withType(type, [&]<class T>(T stored) {
    if constexpr (std::is_integral_v<T>) {
      const Number most = type == ScalarType::Bool ? 1 : std::numeric_limits<T>::max();
      const double real = value;
      if (real != std::trunc(real) || value < std::numeric_limits<T>::min() || value > most) {
        throw Error(Error::Kind::Usage, fmt::format("{} is not a value of type {}", anyText(value), nameOf(type)));
      }
    }
    if constexpr (std::is_same_v<T, Half>) {
      stored.bits = static_cast<uint16_t>(ir::Scalar::ofFloat(ir::kF16, static_cast<double>(value)).encode());
    } else {
      stored = static_cast<T>(value);
    }
    std::memcpy(to, &stored, sizeof stored);
  });
}

std::string toText(ScalarType type, Number value) {
  if (std::isnan(value)) return "nan";
  switch (type) {
    case ScalarType::Bool: return value == 0 ? "false" : "true";
    case ScalarType::Float16: return halfText(static_cast<double>(value));
    case ScalarType::Float32: return fmt::to_string(static_cast<float>(value));
    case ScalarType::Float64: return fmt::to_string(static_cast<double>(value));
    case ScalarType::UInt64: return fmt::to_string(static_cast<uint64_t>(value));
    default: return fmt::to_string(static_cast<int64_t>(value));
  }
}

Array Array::zeros(ScalarType type, std::vector<size_t> shape) {
  const size_t size = std::accumulate(shape.begin(), shape.end(), sizeOf(type), std::multiplies());
  return {type, std::move(shape), std::vector<std::byte>(size)};
}

std::vector<double> Array::toDoubles() const {
  std::vector<double> values(count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>((*this)[i]);
  return values;
}

std::string shapeText(std::span<const size_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace ombre::arrays
