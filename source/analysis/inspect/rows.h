#pragma once

#include "analysis/inspect/inspection.h"

namespace ombre::inspect {

/// One line of the table beside the source.
struct Row {
  std::string iteration;
  std::string name;
  std::array<std::string, 3> numbers;  // The value, the tangent and the adjoint.
  std::string remark;                  // In place of those.
};

/// Folding leaves out the middle of long loops and arrays, but never their first NaN or infinity.
std::vector<Row> rowsOf(const Series& series, bool fold);

/// Such as `#2.0`.
std::string labelOf(const Iterations& iterations);

}  // namespace ombre::inspect
