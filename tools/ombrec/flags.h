#pragma once

#include <span>
#include <string_view>

#include "command.h"

namespace ombre::ombrec {

/// A command whose flags are still being read.
struct Draft : Command {
  /// An -o, with the -target and -entry that came last before it.
  struct Path {
    std::string path;
    std::optional<Target> target;
    std::optional<std::string> entryPoint;
  };

  std::vector<Path> paths;
  std::vector<Target> targets;
  uint32_t leastSpirvMinor = 0;  // What the capabilities ask for.
  std::optional<Stage> stage;    // One that came before any -entry.
  bool writesCode = true;
};

/// A flag as it was given.
struct Given {
  std::string_view flag;
  std::string value;
  std::string second;
};

enum class Takes : uint8_t { Nothing, One, Two, Joined, MaybeJoined };

struct Flag {
  std::string_view name;
  Takes takes;
  std::string_view placeholder;
  std::string_view help;  // Empty for another spelling of the flag above.
  void (*apply)(Draft&, const Given&);
};

std::span<const Flag> flags();

/// The target that a file's extension stands for.
std::optional<Target> targetOfPath(const std::string& path);

}  // namespace ombre::ombrec
