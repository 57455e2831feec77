#pragma once

#include <string>

#include "rig.h"
#include "support/directives/run.h"

namespace ombre::bench {

/// An entry point of a workload, as one compiler builds it.
struct Build {
  std::string source;
  std::string entry;
  std::string compiler = kOmbrec;
  Command flags;
};

/// A build on the device, with buffers of its own. Making one dispatches it once.
class Trial {
 public:
  /// The directives must outlive it.
  Trial(const Rig& rig, const directives::Directives& directives, const Build& build);

  /// From handing the module to the driver until that first dispatch was done.
  double firstMilliseconds() const { return firstMilliseconds_; }
  /// Throws unless these buffers are close to the other's. Ask before any more dispatches, which may add to them.
  void checkAgainst(const Trial& reference, const std::vector<std::string>& buffers) const;
  /// A GPU gets the workload's groups again and again along y, which no workload reads, until it is full.
  Action dispatcher() const;

 private:
  std::string label_;
  Device device_;
  Grid groups_;
  directives::Run run_;
  double firstMilliseconds_;
};

}  // namespace ombre::bench
