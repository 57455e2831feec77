// An importer supplies the constants, types and functions that a module declares `extern`.
//! buffer result zeros 2
import imports.output;

import imports.configurable;

struct Squaring : IFilter { float apply(float x) { return x * x; } }
export static const int kTaps = 3;
export static const float kGain = 2;
export struct Filter : IFilter = Squaring;
export float source(int i) { return i + 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(filtered());
    //! expect result = 35
}
