#include "embed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "command.h"

namespace ombre::ombrec {
namespace {

constexpr size_t kBytesInLine = 32;

/// The last element is filled up with zeros.
std::string arrayOf(std::string_view bytes, size_t width, std::string_view name) {
  std::string text = fmt::format("const uint{}_t {}[] =\n{{", 8 * width, name);
  for (size_t at = 0; at < bytes.size(); at += width) {
    uint64_t element = 0;
    std::memcpy(&element, &bytes[at], std::min(width, bytes.size() - at));
    text += fmt::format("{}0x{:0{}x},", at % kBytesInLine == 0 ? "\n    " : " ", element, 2 * width);
  }
  return text + "\n};\n";
}

std::string stringOf(std::string_view bytes, bool isText, std::string_view name) {
  std::string text = fmt::format("const char {}[] =\n    \"", name);
  for (size_t at = 0; at < bytes.size(); ++at) {
    const char each = bytes[at];
    const bool isPlain = each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '?';
    if (isPlain) {
      text += each;
    } else {
      text += each == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<unsigned char>(each));
    }
    const bool endsLine = isText ? each == '\n' : (at + 1) % kBytesInLine == 0;
    if (endsLine && at + 1 < bytes.size()) text += "\"\n    \"";
  }
  return text + "\";\n";
}

}  // namespace

FileContents embed(FileContents output, bool isText, const Embedding& embedding) {
  EmbedStyle style = embedding.style;
  if (style == EmbedStyle::None) return output;
  if (style <= EmbedStyle::Text) style = isText ? EmbedStyle::Text : EmbedStyle::U32;
  const std::string definition =
      style >= EmbedStyle::U8
          ? arrayOf(output.bytes, size_t{1} << (static_cast<int>(style) - static_cast<int>(EmbedStyle::U8)),
                    embedding.name)
          : stringOf(output.bytes, style == EmbedStyle::Text, embedding.name);
  output.bytes =
      fmt::format("{}\nconst size_t {}_sizeInBytes = {};\n", definition, embedding.name, output.bytes.size());
  const std::string extension = fromPath(toPath(output.path).extension());
  const bool isSource = extension == ".h" || extension == ".hpp" || extension == ".c" || extension == ".cpp";
  if (!isSource && output.path != kStandardStream) output.path += ".h";
  return output;
}

}  // namespace ombre::ombrec
