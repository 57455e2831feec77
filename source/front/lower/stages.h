#pragma once

#include "front/lower/module.h"

// What the declaration of an entry point says about its stage: its attributes, and how its parameters come and go.

namespace ombre::lower {

/// The one that it is marked with, or else the one that is asked for, or else Compute.
Stage stageOf(const Decl& function, std::optional<Stage> asked);

/// Adds the execution modes that the function's attributes ask for.
void readModes(sema::SemanticModel& model, const DeclRef& function, ir::EntryPoint& entry);

/// A geometry shader takes triangles, unless one of its parameters has said otherwise.
void addDefaultPrimitive(ir::EntryPoint& entry);

/// Whether the host gives a parameter its value.
bool isUniformParameter(ModuleLowering& owner, Decl* parameter, Type type, Stage stage);

/// Adds a parameter's input, its output or both to the entry point, with the modes that they imply.
std::vector<ir::VaryingId> addVaryings(ModuleLowering& owner, Decl* parameter, sema::TypeSpan args,
                                       ir::EntryPoint& entry);

/// Adds the function's result as an output, unless it is void. A hull shader's is one of the control points.
ir::VaryingId addResult(ModuleLowering& owner, const DeclRef& function, ir::EntryPoint& entry, ir::Varying::Rate rate);

ir::VaryingId addVarying(ir::Module& module, ir::EntryPoint& entry, ir::Varying varying);

/// In upper or lower case, as HLSL allows. Null if there is none.
const syntax::Attribute* stageAttribute(const Decl& function, std::string_view name);
std::string_view textIn(const syntax::Attribute& attribute);

}  // namespace ombre::lower
