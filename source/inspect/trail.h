#pragma once

#include "debug/fault_log.h"
#include "inspect/inspection.h"

namespace ombre::inspect {

Trail describe(const debug::Fault& fault, const ir::Module& module, const SourceMap& sources);

std::string toText(const Trail& trail, bool amongThreads);

}  // namespace ombre::inspect
