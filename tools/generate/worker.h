#pragma once

#include <sys/types.h>

#include "judge.h"

namespace ombre::generate {

/// Judges programs in a child process that keeps one device open, so that a crash or a hang is a ruling like any other.
class Worker {
 public:
  Worker(DeviceOptions device, unsigned secondsAllowed) : device_(std::move(device)), seconds_(secondsAllowed) {}
  Worker(const Worker&) = delete;
  ~Worker() { stop(); }

  Ruling judge(const std::string& text, const Settings& settings);

 private:
  void start();
  [[noreturn]] void serve() const;
  /// Gives the child's wait status.
  int stop();

  DeviceOptions device_;
  unsigned seconds_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace ombre::generate
