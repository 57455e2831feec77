// Modules cannot import each other.
//! error imports this module in turn
import imports.there;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
