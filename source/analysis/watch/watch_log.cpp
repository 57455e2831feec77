// The log's first word counts what was dropped. Records follow, numbered from 1, until a zero.

#include "analysis/watch/watch_log.h"

#include <unordered_map>

#include "analysis/watch/watch_runs.h"
#include "middle/opt/passes.h"

namespace ombre::watch {

using ir::Op;
using ir::Value;

class WatchRecorder : public WatchRuns {
 public:
  WatchRecorder(Mapping& mapping, WatchLog& owner, const Thread& thread, WatchLog::Filter wanted)
      : WatchRuns(mapping, false),
        records_(owner.records_),
        wanted_(wanted),
        log_(addLog(b)),
        isChosen_(isThread(b, thread)),
        used_(b.declare(b.u32(1))),
        dropped_(b.declare(b.u32(0))) {}

  ir::Body record() {
    Rewriter::rewrite(old.entry);
    b.when(isChosen_, [&] { b.store(b.access(log_, b.u32(0)), b.get(dropped_)); });
    return std::move(mapping_.made);
  }

 private:
  bool wants(Value watch) const override {
    return wanted_(b.module().sites[ir::Watched::unpack(old[watch].imm).site], old[watch].origin);
  }

  void take(ir::Values run) override {
    WatchLog::Record& record = records_.emplace_back();
    std::vector<Value> words{b.u32(records_.size())};
    std::unordered_map<Value, uint32_t> places;
    for (const Value watch : run) {
      record.entries.push_back({ir::Watched::unpack(old[watch].imm), old[watch].origin});
      for (const Value operand : old.operands(watch)) {
        const auto [place, isNew] = places.try_emplace(operand, record.fields.size());
        record.entries.back().operands.push_back(place->second);
        if (!isNew) continue;
        const std::optional<ir::Scalar> constant = b.constantOf(map(operand));
        record.fields.push_back({constant.value_or(ir::Scalar{old.type(operand)}), constant.has_value()});
        if (!constant) appendWords(b, map(operand), words);
      }
    }
    const Value start = b.get(used_), room = b.u32(WatchLog::kWords);
    b.set(used_, b.binary(Op::Min, b.add(start, b.u32(words.size())), room));
    const Value fits = b.compare(Op::Lt, b.get(used_), room);
    b.set(dropped_, b.add(b.get(dropped_), b.select(fits, b.u32(0), b.u32(run.size()))));
    b.when(b.binary(Op::And, isChosen_, fits), [&] { writeWords(b, log_, start, words); });
  }

  std::vector<WatchLog::Record>& records_;
  WatchLog::Filter wanted_;
  Value log_;
  Value isChosen_;
  ir::Cell used_;
  ir::Cell dropped_;
};

ir::Body WatchLog::instrument(ir::Module& module, const ir::Body& body, const Thread& thread, Filter wanted) {
  ir::Rewriter::Mapping mapping(module, body);
  ir::Body recording = WatchRecorder(mapping, *this, thread, wanted).record();
  opt::removeDeadCode(module, recording);
  return recording;
}

uint32_t WatchLog::read(Words log, Callback<void(const Sighting&)> visit) const {
  std::vector<ir::Scalar> scalars;
  for (Words rest = log.subspan(1); rest[0] != 0;) {
    const Record& record = records_.at(takeScalar(ir::kU32, rest).bits - 1);
    scalars.clear();
    for (const Field& field : record.fields)
      scalars.push_back(field.isConstant ? field.scalar : takeScalar(field.scalar.type, rest));
    for (const Entry& entry : record.entries) {
      Sighting sighting{entry.watched, entry.origin, scalars[entry.operands[0]]};
      for (const uint32_t number : std::span(entry.operands).subspan(1))
        sighting.numbers.push_back(static_cast<uint32_t>(scalars[number].bits));
      visit(sighting);
    }
  }
  return log[0];
}

}  // namespace ombre::watch
