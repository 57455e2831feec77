#include "analysis/watch/log.h"

namespace ombre::watch {

using ir::Op;
using ir::Value;

Value addLog(ir::FlowBuilder& b) {
  ir::Types& types = b.types();
  const ir::TypeId buffer = types.resource({ir::ResourceKind::StructuredBuffer, true}, ir::kU32);
  const Value handle = b.load(b.global(b.module().globals.add({std::string(kLogName), buffer})));
  return b.emit(Op::Contents, types.ref(ir::Space::Storage, types.array(ir::kU32, 0)), {handle});
}

void writeWords(ir::FlowBuilder& b, Value log, Value start, ir::Values words) {
  for (size_t i = 0; i < words.size(); ++i) b.store(b.access(log, b.add(start, b.u32(i))), words[i]);
}

Value isThread(ir::FlowBuilder& b, const Thread& thread) {
  Value same = b.boolean(true);
  for (const uint32_t axis : {0, 1, 2}) {
    const Value id = b.emit(Op::DispatchThreadId, ir::kU32, {b.u32(axis)});
    same = b.binary(Op::And, same, b.compare(Op::Eq, id, b.u32(thread[axis])));
  }
  return same;
}

void appendWords(ir::FlowBuilder& b, Value scalar, std::vector<Value>& words) {
  const ir::TypeId type = b.type(scalar);
  if (wordCount(type) == 2) {
    const Value bits = b.emit(Op::Bitcast, ir::kU64, {scalar});
    words.push_back(b.convert(ir::kU32, bits));
    words.push_back(b.convert(ir::kU32, b.binary(Op::Shr, bits, b.u32(32))));
  } else if (ir::isFloat(type)) {
    // A driver would fold a half's conversion to float with the one that made it, and so lose its rounding.
    const ir::TypeId bits = type == ir::kF16 ? ir::scalarType(ir::Kind::U16) : ir::kU32;
    words.push_back(b.convert(ir::kU32, b.emit(Op::Bitcast, bits, {scalar})));
  } else {
    words.push_back(b.convert(ir::kU32, scalar));
  }
}

ir::Scalar takeScalar(ir::TypeId type, Words& words) {
  const uint64_t bits = wordCount(type) == 2 ? uint64_t{words[1]} << 32 | words[0] : words[0];
  words = words.subspan(wordCount(type));
  return ir::Scalar::decode(type, bits);
}

}  // namespace ombre::watch
