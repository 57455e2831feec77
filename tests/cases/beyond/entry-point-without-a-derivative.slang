//! flags -derivative backward
[numthreads(1, 1, 1)]
void computeMain() {} //! error mark it [Differentiable]
