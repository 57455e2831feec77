struct Huge { float4 values[1 << 14][1 << 14]; }
StructuredBuffer<Huge> huge; //! error limit of

[numthreads(1, 1, 1)]
void computeMain() {}
