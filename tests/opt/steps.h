#pragma once

#include <filesystem>
#include <set>

#include "ir/module.h"
#include "ombre/compiler.h"

namespace ombre::test {

std::set<std::filesystem::path> shadersUnder(const std::filesystem::path& folder);

/// Fails the test if it does not compile.
Compilation compiled(const std::filesystem::path& path, const CompileOptions& options);

struct Step {
  std::string pass, ir;
};

/// Takes apart what -dump-ir prints. The first step is the whole module, and each other is one flat body.
std::vector<Step> stepsOf(const std::string& dump);

/// The module of the first step, with the body of another as its last function.
ir::Module moduleAt(const Step& lowered, const Step& step);

}  // namespace ombre::test
