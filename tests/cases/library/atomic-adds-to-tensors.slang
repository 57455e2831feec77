// An add finds each number where a load does, whatever a matrix's order and a vector's padding.
//! buffer m.values zeros 4
//! set m._shape = 1
//! buffer tall.values zeros 16
//! buffer tall.gradients zeros 16
//! set tall._shape = 2
//! buffer pairs.values zeros 16
//! buffer pairs.gradients zeros 16
//! set pairs._shape = 2
//! buffer bytes zeros 4
//! buffer o zeros 20
//! expect o = 1 2 3 4  1 2 3 4 5 6  7 7 7 8 8 8  1 2 3 4
import slangpy;
AtomicTensor<float2x2, 1> m;
DiffTensor<float3x2, 1> tall;
DiffTensor<float3[2], 1> pairs;
RWByteAddressBuffer bytes;
RWStructuredBuffer<float> o;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    m.add(0, float2x2(1, 2, 3, 4));
    float2x2.atomicAdd(bytes, 0, float2x2(1, 2, 3, 4));
    tall._grad_out.add(1, float3x2(1, 2, 3, 4, 5, 6));
    float3 both[2] = { float3(7), float3(8) };
    pairs._grad_out.add(1, both);
    AllMemoryBarrier();
    for (int i = 0; i < 4; i++) o[i] = m[0][i / 2][i % 2];
    for (int i = 0; i < 6; i++) o[4 + i] = tall.gradients[1][i / 2][i % 2];
    for (int i = 0; i < 6; i++) o[10 + i] = pairs.gradients[1][i / 3][i % 3];
    for (int i = 0; i < 4; i++) o[16 + i] = bytes.Load<float2x2>(0)[i / 2][i % 2];
}
