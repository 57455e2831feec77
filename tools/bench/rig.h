#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ombre/runtime.h"
#include "stopwatch.h"

namespace ombre::bench {

constexpr const char* kOmbrec = OMBRE_BIN "/ombrec";
constexpr const char* kOmbre = OMBRE_BIN "/ombre";

using Command = std::vector<std::string>;

Command compileCommand(const std::string& compiler, const std::string& source, const std::string& entry,
                       const std::string& module);

/// What measurements share: the device, a scratch folder, and the ways to run and time things.
class Rig {
 public:
  struct Options {
    std::string peer;
    std::string python;
    std::string device;
    int rounds = 5;
  };

  explicit Rig(Options options);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  const std::string& peer() const { return options_.peer; }
  const std::string& python() const { return options_.python; }
  int rounds() const { return options_.rounds; }
  const Device& device() const { return device_; }
  std::string scratch(const std::string& name) const { return folder_ / name; }
  /// The hardware, the driver and the compilers, in a sentence.
  std::string describe() const;

  /// Throws, with what the program printed, if it fails.
  void run(const Command& command) const;
  /// The start of what the last one printed.
  std::string printed() const;
  /// Runs it likewise, and gives up on one that takes minutes.
  double peakMegabytes(const Command& command) const;
  /// The least milliseconds that each takes. They take turns, so that a ratio survives a drifting machine.
  std::vector<double> fastest(const std::vector<Action>& actions) const;
  std::vector<double> fastest(const std::vector<Command>& commands) const;

 private:
  Options options_;
  Device device_;
  std::filesystem::path folder_;
};

}  // namespace ombre::bench
