#pragma once

#include <span>

#include "analysis/inspect/inspection.h"

namespace ombre::inspect {

/// A scalar on its way into or out of something that may stop a derivative.
struct Crossing {
  const ir::Site* site;
  const Reading* reading;
};

/// Takes all the crossings at one place in the source, in the order that they happened.
std::vector<Stop> findStops(std::span<const Crossing> crossings, const Location& at);

}  // namespace ombre::inspect
