#pragma once

#include <optional>
#include <string>
#include <vector>

#include "back/text/targets.h"
#include "embed.h"
#include "ombre/compiler.h"

namespace ombre::ombrec {

using text::Target;

/// The path that stands for standard input or output.
constexpr std::string_view kStandardStream = "-";

struct Output {
  std::string path;
  Target target = Target::Spirv;
  std::optional<std::string> entryPoint;  // Without this, all of them.
};

enum class Task : uint8_t { Compile, Preprocess, Help, Version };

/// What a command line asks for.
struct Command {
  Task task = Task::Compile;
  std::vector<Source> sources;
  CompileOptions options;
  std::vector<Output> outputs;
  std::string reflectionPath;
  std::string dependencyPath;
  Embedding embedding;
  bool runsSpirvOpt = false;
};

/// Throws std::invalid_argument, which says what to do.
Command parseCommand(std::vector<std::string> arguments);

std::string helpText();

}  // namespace ombre::ombrec
