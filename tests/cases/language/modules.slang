// Imports, included parts, re-exports, and the order in which statics start.
//! buffer result zeros 6
import imports.output;

import imports.shapes;

static float doubled = 2 * calls;
float twice(float x) { return 100; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Square square = { 3 };
    put(square.area()); put(perimeter(square));
    //! expect result = 9 12
    put(kInch); put(geometry::kCorners); put(doubled);
    //! expect result = 2.5 4 20
}
