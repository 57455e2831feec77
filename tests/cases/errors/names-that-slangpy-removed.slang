import slangpy;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain(Tensor<float, 2> t) { t.getv(int2(0)); }  //! error its new name is load
