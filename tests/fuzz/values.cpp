// What comes with a shader: a command line, the values on it, and .npy files. Each reader gets the same bytes.

#include <sys/mman.h>

#include <fstream>

#include "analysis/gradcheck/options.h"
#include "fuzz/survive.h"
#include "fuzz/target.h"
#include "runtime/arrays/literal.h"
#include "runtime/arrays/npy.h"
#include "support/directives/directives.h"

namespace ombre::test {
namespace {

/// A reader may refuse its input in its own way, and in no other.
template <class Refused>
void allowing(const auto& read) try {
  read();
} catch (const Refused&) {
}

void writeAndReadBack(const arrays::Array& array) {
  for (size_t i = 0; i < array.count(); ++i) arrays::toText(array.type, array[i]);
  const arrays::Array again = arrays::decodeNpy(arrays::encodeNpy(array));
  if (again.type != array.type || again.shape != array.shape || again.bytes != array.bytes)
    throw std::logic_error("an array reads back as another");
}

/// Directives may ask for as many zeros as they like, and the fuzzer's memory is bounded.
bool hasLargeNumber(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  for (size_t at = text.find_first_of(kDigits); at < text.size(); at = text.find_first_of(kDigits, at + 1))
    if (std::min(text.find_first_not_of(kDigits, at), text.size()) - at > 5) return true;
  return false;
}

void readDirectives(const std::string& text) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("directives", 0));
  std::ofstream(path) << text;
  directives::Directives::read(path);
}

}  // namespace

void fuzz(const std::string& input) {
  allowing<std::invalid_argument>([&] { ombrec::parseCommand(wordsOf(input)); });
  allowing<Error>([&] { writeAndReadBack(arrays::decodeNpy(input)); });
  allowing<Error>([&] { writeAndReadBack(arrays::parseLiteral(input)); });
  allowing<Error>([&] { gradcheck::parseRange(input); });
  allowing<Error>([&] { SamplerDescription::parse(input); });
  if (!hasLargeNumber(input)) allowing<std::runtime_error>([&] { readDirectives(input); });
}

}  // namespace ombre::test
