#include "runtime/arrays/npy.h"

#include <doctest/doctest.h>

using namespace ombre;
using namespace ombre::arrays;
using namespace std::string_literals;

namespace {

std::string npyFile(const std::string& type, const std::string& order, const std::string& shape,
                    const std::string& data) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_CASE("either byte order is read") {
  CHECK(decodeNpy(npyFile("'>i2'", "False", "(2,)", "\1\2\xff\xfe")).toDoubles() == std::vector{258., -2.});
  CHECK(decodeNpy(npyFile("'<i2'", "False", "(2,)", "\1\2\xff\xfe")).toDoubles() == std::vector{513., -257.});
  CHECK(decodeNpy(npyFile("'>f2'", "False", "()", "\x3e\0"s)).toDoubles() == std::vector{1.5});
}

TEST_CASE("Fortran's order is turned to rows") {
  const Array array = decodeNpy(npyFile("'|u1'", "True", "(2, 3)", "\1\4\2\5\3\6"));
  CHECK(array.shape == std::vector<size_t>{2, 3});
  CHECK(array.toDoubles() == std::vector{1., 2., 3., 4., 5., 6.});
}

TEST_CASE("what is written is aligned, and reads back") {
  Array array = Array::zeros(ScalarType::Float64, {1, 2});
  array.set(1, -0.25);
  const std::string file = encodeNpy(array);
  CHECK(file.size() == 128 + 16);
  CHECK(decodeNpy(file).shape == array.shape);
  CHECK(decodeNpy(file).toDoubles() == std::vector{0., -0.25});
}

TEST_CASE("other files are refused with the cause") {
  using doctest::Contains;
  CHECK_THROWS_WITH(decodeNpy(npyFile("'<c8'", "False", "(0,)", "")), Contains("complex"));
  CHECK_THROWS_WITH(decodeNpy(npyFile("'|O'", "False", "(0,)", "")), Contains("Python objects"));
  CHECK_THROWS_WITH(decodeNpy(npyFile("[('x', '<f4')]", "False", "(0,)", "")), Contains("records"));
  CHECK_THROWS_WITH(decodeNpy(npyFile("'<f4'", "False", "(3,)", "1234")), Contains("needs 12 bytes, but it has 4"));
  CHECK_THROWS_WITH(decodeNpy(npyFile("'|u1'", "False", "(4294967296, 4294967296)", "")), Contains("needs"));
  CHECK_THROWS_WITH(decodeNpy("PK\3\4"), Contains(".npz"));
  CHECK_THROWS_WITH(readNpy("absent.npy"), Contains("absent.npy"));
}

TEST_CASE("every truncation is refused") {
  const std::string file = npyFile("'<i2'", "False", "(2,)", "1234");
  for (size_t size = 0; size < file.size(); ++size) CHECK_THROWS_AS(decodeNpy(file.substr(0, size)), Error);
}
