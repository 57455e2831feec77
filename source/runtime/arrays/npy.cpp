#include "runtime/arrays/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/files.h"

// The format: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html

namespace ombre::arrays {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMostDimensions = 64;
// In the order of ScalarType.
constexpr std::string_view kTypeCodes[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"};

[[noreturn]] void refuseNpy(const std::string& why) { throw Error(Error::Kind::Usage, why); }

/// Takes the header, a Python dictionary, off the front of the file.
std::string_view takeHeader(std::string_view& file) {
  if (file.starts_with("PK")) refuseNpy("it is a .npz archive; save one array with numpy.save");
  if (!file.starts_with(kMagic)) refuseNpy("it is not a .npy file; save the array with numpy.save");
  if (file.size() < 12) refuseNpy("it ends within its header");
  const int version = static_cast<uint8_t>(file[6]);
  if (version < 1 || version > 3)
    refuseNpy(fmt::format("it has version {} of the format, and 1 to 3 are known", version));
  const size_t start = version == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, &file[8], start - 8);
  if (length > file.size() - start) refuseNpy("it ends within its header");
  const std::string_view header = file.substr(start, length);
  file.remove_prefix(start + length);
  return header;
}

/// The header from the start of a key's value.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const size_t value = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (value == std::string_view::npos) refuseNpy(fmt::format("its header has no '{}'", key));
  return header.substr(value);
}

ScalarType parseTypeCode(std::string_view code) {
  const auto* found = std::ranges::find(kTypeCodes, code);
  if (found != std::end(kTypeCodes)) return static_cast<ScalarType>(found - kTypeCodes);
  const std::string_view what = code.starts_with('c')                            ? "complex numbers"
                                : code.starts_with('O')                          ? "Python objects"
                                : code.starts_with('U') || code.starts_with('S') ? "text"
                                                                                 : "a type that shaders lack";
  refuseNpy(fmt::format("it holds {} ('{}'); convert it with .astype(numpy.float32)", what, code));
}

std::vector<size_t> parseShape(std::string_view value) {
  std::vector<size_t> shape;
  const char* const end = value.data() + value.size();
  for (const char* at = value.data(); at != end && shape.size() <= kMostDimensions;) {
    if (*at == ')') return shape;
    if (std::string_view("(, L").find(*at) != std::string_view::npos) {
      ++at;
      continue;
    }
    const auto [next, error] = std::from_chars(at, end, shape.emplace_back());
    if (error != std::errc()) break;
    at = next;
  }
  refuseNpy("the shape in its header is damaged");
}

Array fromColumnMajor(const Array& source) {
  Array result = source;
  const size_t size = sizeOf(source.type);
  for (size_t to = 0; to < source.count(); ++to) {
    size_t from = 0;
    for (size_t rest = to, axis = source.shape.size(); axis-- > 0; rest /= source.shape[axis]) {
      from = from * source.shape[axis] + rest % source.shape[axis];
    }
    std::memcpy(&result.bytes[to * size], &source.bytes[from * size], size);
  }
  return result;
}

}  // namespace

Array decodeNpy(std::string_view file) {
  const std::string_view header = takeHeader(file);
  const std::string_view description = valueOf(header, "descr");
  if (description.starts_with('[')) {
    refuseNpy("it holds records; convert it with numpy.lib.recfunctions.structured_to_unstructured");
  }
  if (description.size() < 2) refuseNpy("the type in its header is damaged");
  Array array;
  array.type = parseTypeCode(description.substr(2, description.find(description[0], 2) - 2));
  array.shape = parseShape(valueOf(header, "shape"));

  const size_t size = sizeOf(array.type);
  auto needed = static_cast<double>(size);  // It cannot overflow.
  for (const size_t extent : array.shape) needed *= static_cast<double>(extent);
  if (needed != static_cast<double>(file.size())) {
    refuseNpy(fmt::format("its shape {} needs {} bytes, but it has {}", shapeText(array.shape), needed, file.size()));
  }
  const auto data = std::as_bytes(std::span(file));
  array.bytes.assign(data.begin(), data.end());
  if (description[1] == '>') {
    for (size_t at = 0; at < data.size(); at += size) std::ranges::reverse(std::span(array.bytes).subspan(at, size));
  }
  return valueOf(header, "fortran_order").starts_with("True") ? fromColumnMajor(array) : array;
}

std::string encodeNpy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}", sizeOf(array.type) == 1 ? '|' : '<',
                  kTypeCodes[static_cast<size_t>(array.type)], shapeText(array.shape));
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  file += header;
  file.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
  return file;
}

Array readNpy(const std::string& path) {
  try {
    const std::optional<std::string> file = readFile(path);
    if (!file) refuseNpy("there is no such file");
    return decodeNpy(*file);
  } catch (const std::runtime_error& error) {
    refuseNpy(fmt::format("cannot read {}: {}", path, error.what()));
  }
}

}  // namespace ombre::arrays
