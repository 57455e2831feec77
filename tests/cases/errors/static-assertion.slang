// An assertion is checked for each instance.
void needsEven<let N : int>() { static_assert(N % 2 == 0, "N must be even"); } //! error N must be even

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { needsEven<2>(); needsEven<3>(); }
