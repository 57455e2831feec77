// A generic that needs ever more instances of itself is refused.
int count<let N : int>() { return count<N + 1>(); } //! error without end

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { count<0>(); }
