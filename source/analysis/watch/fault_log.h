#pragma once

#include <optional>
#include <string>

#include "analysis/watch/log.h"

namespace ombre::watch {

/// An instruction at one end of a fault's way.
struct Step {
  ir::Op op = ir::Op::Const;
  ir::Origin origin;
  std::string name;  // Of the memory that it reads or writes, or the variable that it shows.
  ir::Scalar value;
  std::vector<ir::Scalar> operands;  // A Load has the index of the buffer's element, if there is one.
};

/// A NaN or an infinity, from where it arose to where it went.
struct Fault {
  Thread thread{};
  uint32_t threads = 0;  // How many have one.
  Step source;
  Step sink;
};

/// Finds the first fault that gets out of a thread, or else into a watched variable.
///
/// To test each result would raise false alarms: flat code computes both sides of many choices, and masks the slopes of
/// branches that were not taken. So each float carries the blame for being non-finite, and only an exit looks at it.
class FaultLog {
 public:
  static constexpr uint32_t kWords = 1U << 16;

  /// With no thread named, all are checked.
  ir::Body instrument(ir::Module& module, const ir::Body& body, const std::optional<Thread>& thread);

  /// A NaN comes before an infinity, and then the lowest thread.
  std::optional<Fault> read(Words log) const;

 private:
  friend class FaultTracer;

  enum Header : uint8_t { kBestKey, kThreads, kRecordsWritten, kHeaderWords };
  static constexpr uint32_t kRecordWords = 16;  // The key, the thread, the sink's words and the source's.
  static constexpr uint32_t kRecords = (kWords - kHeaderWords) / kRecordWords;
  static constexpr uint32_t kSinkWords = 3;

  Step takeStep(Words words) const;

  std::vector<Step> steps_;  // With the types of their scalars alone.
};

}  // namespace ombre::watch
