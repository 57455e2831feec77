#include "analysis/watch/places.h"

#include <fmt/format.h>

#include "base/diagnostics.h"
#include "base/suggest.h"

namespace ombre::watch {
std::string withoutGenericArguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char each : name) {
    depth += each == '<' ? 1 : 0;
    if (depth == 0) bare += each;
    depth -= each == '>' && depth > 0 ? 1 : 0;
  }
  return bare;
}

bool answersTo(const ir::Function& function, std::string_view name) {
  return function.name == name || ("." + withoutGenericArguments(function.name)).ends_with(fmt::format(".{}", name));
}

std::vector<std::string_view> handwrittenNames(const ir::Module& module, const SourceMap& sources) {
  std::vector<std::string_view> names;
  for (const ir::Function& function : module.functions)
    if (isHandwritten(function, sources)) names.push_back(function.name);
  return names;
}

void requireFunction(const ir::Module& module, const SourceMap& sources, std::string_view name) {
  for (const ir::Function& function : module.functions)
    if (isHandwritten(function, sources) && answersTo(function, name)) return;
  throw Refusal(
      {}, fmt::format("this code calls no function '{}'{}", name, didYouMean(name, handwrittenNames(module, sources))));
}

ir::FrameId primalFrame(const ir::Module& module, ir::FrameId frame) {
  while (frame && module.frames[frame].primal) frame = module.frames[frame].primal;
  return frame;
}

size_t indexCount(const ir::Site& site) {
  size_t count = 0;
  for (size_t at = site.path.find("[]"); at != std::string::npos; at = site.path.find("[]", at + 1)) ++count;
  return count;
}

}  // namespace ombre::watch
