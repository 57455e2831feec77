#pragma once

#include "ir/folder.h"
#include "runtime/call/footprint.h"

// Changes which derivatives see a DiffBuffer, in a flat body whose derivatives have not been taken yet. By default its
// `gradients` belong to the outermost, and the others take it as a constant.

namespace ombre::call {

/// Makes the outermost derivative take these buffers as constants too, so that it spends nothing on them. Each is named
/// as its `gradients` are, and stays as it is if the source itself reads those.
ir::Body holdConstant(ir::Module& module, const ir::Body& body, const std::vector<std::string>& gradients);

/// The DiffBuffers that have tangents in an inner pushforward. Those of `w` are a DiffBuffer too, `<prefix>w`.
struct BufferTangents {
  std::string prefix;
  std::set<std::string> buffers;
};

/// For the Forward at `level`:
///
///   diff_in x, w.gradients[i]   becomes   with_tangent (diff_in x, w.gradients[i]),
///                                                      (diff_in d/w.values[i], d/w.gradients[i])
///
/// Throws Refusal where it cannot tell which buffer is read, or where a custom rule reads one.
ir::Body addTangents(ir::Module& module, const ir::Body& body, const BufferTangents& tangents, uint32_t level);

/// The contents of a buffer that the host binds by that name. It is added to the module if it is new.
ir::Value contentsOfAdded(ir::Folder& builder, const std::string& name, ir::TypeId buffer);

}  // namespace ombre::call
