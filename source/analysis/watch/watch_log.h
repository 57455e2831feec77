#pragma once

#include "analysis/watch/log.h"
#include "base/callback.h"

namespace ombre::watch {

/// One Watch, as it ran once.
struct Sighting {
  ir::Watched watched;
  ir::Origin origin;
  ir::Scalar value;
  std::vector<uint32_t> numbers;  // See ir::Site.
};

/// Has one thread write what its Watches show to the log, and reads that back.
class WatchLog {
 public:
  static constexpr uint32_t kWords = 1U << 22;

  using Filter = Callback<bool(const ir::Site&, ir::Origin)>;
  ir::Body instrument(ir::Module& module, const ir::Body& body, const Thread& thread, Filter wanted);

  /// Visits the sightings in the order that they happened. Gives how many more found no room.
  uint32_t read(Words log, Callback<void(const Sighting&)> visit) const;

 private:
  friend class WatchRecorder;

  struct Entry {
    ir::Watched watched;
    ir::Origin origin;
    std::vector<uint32_t> operands;  // Among the record's scalars.
  };
  struct Field {
    ir::Scalar scalar;  // Its type alone, unless it is a constant. Those are not logged.
    bool isConstant;
  };
  /// What one run of Watches logs, after the record's number: each of their operands once.
  struct Record {
    std::vector<Field> fields;
    std::vector<Entry> entries;
  };

  std::vector<Record> records_;
};

}  // namespace ombre::watch
