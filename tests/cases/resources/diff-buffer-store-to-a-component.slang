// Threads that store different components of one element keep all of them, as in a plain buffer.
//! buffer y = 0 0 0 0
//! buffer dy = 0 0 0 0
//! buffer plain = 0 0 0 0
//! expect y = 1 2 3 4
//! expect plain = 1 2 3 4
import ombre;
RWStructuredBuffer<float4> y, dy, plain;
[shader("compute")] [numthreads(4, 1, 1)] void computeMain(uint t : SV_GroupIndex)
{
    RWDiffBuffer<float4> b = RWDiffBuffer<float4>(y, dy);
    b[0][t] = t + 1;
    plain[0][t] = t + 1;
}
