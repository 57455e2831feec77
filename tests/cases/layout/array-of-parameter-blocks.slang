ParameterBlock<float4> blocks[2]; //! error array of parameter blocks

[numthreads(1, 1, 1)]
void computeMain() {}
