#include "front/syntax/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/limits.h"
#include "front/syntax/lexer.h"
#include "front/syntax/literals.h"

namespace ombre::syntax {
namespace {

/// Which of the wide encodings a file is in, by its byte-order mark or by the zeros round its first character.
std::string_view wideEncoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  if (bytes.size() < 4) return {};
  if (bytes[1] == 0 && bytes[2] == 0 && (bytes[0] == 0) != (bytes[3] == 0)) return "UTF-32";
  const auto isAscii = [&](size_t at) { return (bytes[at] == 0) != (bytes[at + 1] == 0); };
  return isAscii(0) && isAscii(2) ? "UTF-16" : "";
}

/// In Shift-JIS, GBK and Big5 a character may end in a backslash's byte, and would make a comment of the next line too.
bool endsLineInOtherEncoding(std::string_view bytes) {
  for (size_t at = bytes.find('\\', 1); at < bytes.size() - 1; at = bytes.find('\\', at + 1)) {
    if ((bytes[at - 1] & 0x80) == 0 || (bytes[at + 1] != '\n' && bytes[at + 1] != '\r')) continue;
    size_t start = at - 1;
    while (start > 0 && (bytes[start] & 0xC0) == 0x80) --start;
    if (start == at - 1 || !onlyCharacter(bytes.substr(start, at - start))) return true;
  }
  return false;
}

std::string whyUnreadable(std::string_view bytes) {
  if (bytes.size() > limits::kSourceBytes)
    return fmt::format("this file is past the limit of {} bytes of source; split it", limits::kSourceBytes);
  if (const std::string_view encoding = wideEncoding(bytes); !encoding.empty())
    return fmt::format("this file is encoded as {}; save it as UTF-8", encoding);
  if (bytes.find('\0') != std::string_view::npos) return "this file holds binary data; give Slang source, as UTF-8";
  if (endsLineInOtherEncoding(bytes)) return "this file is in an encoding such as Shift-JIS or GBK; save it as UTF-8";
  return {};
}

/// UTF-16 with a byte-order mark, as Windows' editors save it, becomes UTF-8. If it is malformed it stays.
void decodeUtf16(std::string& bytes) try {
  const bool isBigEndian = bytes.starts_with("\xFE\xFF");
  if (!isBigEndian && !bytes.starts_with("\xFF\xFE")) return;
  if (wideEncoding(bytes) != "UTF-16" || bytes.size() % 2 != 0 || bytes.size() > limits::kSourceBytes) return;
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(bytes[at ^ (isBigEndian ? 1 : 0)]); };
  std::u16string units;
  for (size_t at = 0; at < bytes.size(); at += 2) units += static_cast<char16_t>(byte(at) | byte(at + 1) << 8);
  const std::u8string text = std::filesystem::path(units).u8string();  // The one converter that is not deprecated.
  bytes.assign(text.begin(), text.end());
} catch (const std::system_error&) {
}

void normalise(std::string& text) {
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r')
      text[kept++] = text[at];
    else if (text[at + 1] != '\n')
      text[kept++] = '\n';
  }
  text.resize(kept);
}

/// The same for every spelling of a path, so that a file reached two ways is one module.
std::string identity(const std::string& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(toPath(path), error);
  return error ? path : fromPath(whole.lexically_normal());
}

/// By links, or in another letter case on a system that ignores it.
bool areOneFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return std::filesystem::equivalent(toPath(a), toPath(b), error);
}

}  // namespace

Files::Files(SourceMap& sources, Diagnostics& diagnostics, FileLoader load, std::vector<std::string> includePaths)
    : sources_(sources), diagnostics_(diagnostics), load_(std::move(load)), includePaths_(std::move(includePaths)) {}

const SourceFile& Files::add(std::string path, std::string bytes) {
  const SourceFile*& known = byIdentity_[identity(path)];
  decodeUtf16(bytes);
  std::string fault = whyUnreadable(bytes);
  if (!fault.empty()) bytes.clear();
  normalise(bytes);
  if (known != nullptr && known->text == bytes) return *known;
  if (known == nullptr) pathsRead_.push_back(path);
  // Following links takes many system calls, so only a text that has been seen before is worth it.
  if (const auto twin = byText_.find(bytes); twin != byText_.end() && areOneFile(path, twin->second->path))
    return *(known = twin->second);
  known = &sources_.add(std::move(path), std::move(bytes));
  byText_.emplace(known->text, known);
  if (!fault.empty()) diagnostics_.error(known->start, std::move(fault));
  return *known;
}

const SourceFile* Files::find(std::string name, const SourceFile& from) {
  std::ranges::replace(name, '\\', '/');
  const auto within = [&](const std::filesystem::path& folder) {
    return open(fromPath((folder / toPath(name)).lexically_normal()));
  };
  if (const SourceFile* beside = within(toPath(from.path).parent_path())) return beside;
  for (const std::string& folder : includePaths_)
    if (const SourceFile* found = within(toPath(folder))) return found;
  return nullptr;
}

const SourceFile* Files::open(const std::string& path) {
  if (const auto known = byIdentity_.find(identity(path)); known != byIdentity_.end()) return known->second;
  std::optional<std::string> bytes = load_ ? load_(path) : std::nullopt;
  return bytes ? &add(path, std::move(*bytes)) : nullptr;
}

}  // namespace ombre::syntax
