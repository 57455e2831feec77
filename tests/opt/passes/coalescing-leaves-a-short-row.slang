// Two scalars do not repay the shuffles.
RWStructuredBuffer<uint2> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID) { data[t] = t; }

/* Pass: store coalescing
It finds nothing to do.
*/
