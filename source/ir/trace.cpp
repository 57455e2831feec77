#include "ir/trace.h"

#include <fmt/format.h>

namespace ombre::ir {
namespace {

constexpr size_t kMostCalls = 16;

}  // namespace

void noteCalls(const Module& module, FrameId frame, Message& message, FrameId caller) {
  for (size_t calls = 0; frame && calls < kMostCalls; ++calls, frame = module.frames[frame].call.frame) {
    const Frame& callee = module.frames[frame];
    if (caller && callee.call.frame == caller) break;
    // The outermost caller is the wrapper of the entry point, which the user never wrote.
    if (callee.call.frame && module.frames[callee.call.frame].call.frame)
      message.note(callee.call.loc, fmt::format("`{}` is called from here", module[callee.function].name));
  }
}

Origin inUsersCode(const Module& module, Origin origin) {
  while (origin.frame && module[module.frames[origin.frame].function].isBuiltIn)
    origin = module.frames[origin.frame].call;
  return origin;
}

Refusal refusalAt(const Module& module, Origin origin, std::string text) {
  Message message{origin.loc, std::move(text)};
  noteCalls(module, origin.frame, message);
  return Refusal(std::move(message));
}

}  // namespace ombre::ir
