// A compute shader has only its own system values.
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain(float4 position : SV_Position) {} //! error semantic that compute shaders can read
