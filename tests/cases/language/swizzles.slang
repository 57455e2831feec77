// Reading and writing components of vectors, matrices and scalars.
//! buffer result zeros 18
import imports.output;

void swap(inout float2 pair) { pair = pair.yx; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    float4 v = float4(1, float2(2, 3), 4);
    v.wx = v.xy * 10;
    put(v);
    //! expect result = 20 2 3 10
    v.zyx.xy += float2(1, 2);
    swap(v.ga);
    put(v);
    //! expect result = 20 10 4 4
    v.wzy[late(2)] = 7;
    put(v.y); put(late(3.0).xx);
    //! expect result = 7 3 3
    float2x3 m = { { 1, 2, 3 }, { 4, 5, 6 } };
    m._m00_m12 = m._23_11;
    m[late(1)].yx++;
    put(m[0]); put(m[1]);
    //! expect result = 6 2 3 5 6 1
}
