#pragma once

#include <string_view>

#include "ir/module.h"

// From flat code back to what the user wrote.

namespace ombre::watch {

/// Whether its body stands in one of the user's files.
inline bool isHandwritten(const ir::Function& function, const SourceMap& sources) {
  return function.end && sources.isUsers(function.loc);
}

std::string withoutGenericArguments(std::string_view name);

/// `Layer<16, 24>.apply` answers to that, to `Layer.apply` and to `apply`.
bool answersTo(const ir::Function& function, std::string_view name);

std::vector<std::string_view> handwrittenNames(const ir::Module& module, const SourceMap& sources);

/// Throws Refusal unless some handwritten function answers to the name.
void requireFunction(const ir::Module& module, const SourceMap& sources, std::string_view name);

/// The call that a derivative's frame was made from, through any number of derivatives.
ir::FrameId primalFrame(const ir::Module& module, ir::FrameId frame);

/// How many of a Watch's numbers are indices. The rest are iterations.
size_t indexCount(const ir::Site& site);

}  // namespace ombre::watch
