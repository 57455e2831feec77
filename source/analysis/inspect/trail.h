#pragma once

#include "analysis/inspect/inspection.h"
#include "analysis/watch/fault_log.h"

namespace ombre::inspect {

Trail describe(const watch::Fault& fault, const ir::Module& module, const SourceMap& sources);

std::string toText(const Trail& trail, bool amongThreads);

}  // namespace ombre::inspect
