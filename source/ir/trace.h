#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace ombre::ir {

/// Adds a note for each call that led to `frame`, from the inside out.
void noteCalls(const Module& module, FrameId frame, Message& message, FrameId caller = {});

/// The call that led into the library, if the origin lies there.
Origin inUsersCode(const Module& module, Origin origin);

/// An error at an instruction, with those notes.
Refusal refusalAt(const Module& module, Origin origin, std::string text);

}  // namespace ombre::ir
