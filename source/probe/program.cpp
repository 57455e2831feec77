#include "probe/program.h"

#include <fmt/format.h>

#include "ombre/error.h"

namespace ombre::probe {

Program::Program(const std::vector<Source>& sources, CompileOptions options, std::vector<std::string> functions)
    : options_(std::move(options)) {
  const bool all = functions.empty();
  read_ = driver::read(sources, options_, {{}, std::move(functions), all, options_.conformances});
  if (read_.lowered) return;
  std::string text = render(read_.diagnostics);
  text.pop_back();
  throw Error(Error::Kind::Compilation, "the source does not compile:\n" + text);
}

Compilation Program::build(ir::Module module, ir::EntryPoint entry) const {
  module.entryPoints = {std::move(entry)};
  return driver::generate(std::move(module), read_.sources, options_);
}

std::string Program::where(SourceLoc loc) const {
  const Position position = read_.sources.locate(loc);
  return position.file == nullptr ? "" : fmt::format("{}:{}", position.file->path, position.line);
}

}  // namespace ombre::probe
