#include "analysis/inspect/inspection.h"

#include <fmt/format.h>

#include <cmath>

namespace ombre::inspect {

Location locate(const SourceMap& sources, SourceLoc loc) {
  if (!sources.isUsers(loc)) return {};
  const Position at = sources.locate(loc);
  const std::string_view before(at.lineText.data(), at.file->text.data() + (loc.index - at.file->start.index));
  return {at.file->path, at.line, at.column, std::string(at.lineText), std::min(before.size(), at.lineText.size())};
}

bool isFaulty(const std::optional<ir::Scalar>& scalar) {
  return scalar && ir::isFloat(scalar->type) && !std::isfinite(scalar->asFloat());
}

std::string toText(ir::Scalar scalar) {
  if (scalar.type == ir::kBool) return scalar.bits != 0 ? "true" : "false";
  if (!ir::isFloat(scalar.type))
    return ir::isSigned(scalar.type) ? std::to_string(scalar.asSigned()) : std::to_string(scalar.bits);
  if (std::isnan(scalar.asFloat())) return "nan";
  const int digits = std::array{4, 7, 15}.at(scalar.type.index - ir::kF16.index);
  return fmt::format("{:.{}g}", scalar.asFloat() + 0.0, digits);  // The sum has no negative zero.
}

std::string toText(const watch::Thread& thread) {
  size_t axes = thread.size();
  while (axes > 1 && thread.at(axes - 1) == 0) --axes;
  return fmt::format("{}", fmt::join(std::span(thread).first(axes), ","));
}

}  // namespace ombre::inspect
