// The gradient of m[0][1] * m[1][0] is the matrix with those two swapped.
//! buffer result zeros 2
//! expect result = 3 2
RWStructuredBuffer<float> result;
[Differentiable] float corners(row_major float2x2 m) { return m[0][1] * m[1][0]; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    DifferentialPair<row_major float2x2> pair = diffPair(float2x2(1, 2, 3, 4));
    bwd_diff(corners)(pair, 1);
    result[0] = pair.d[0][1];
    result[1] = pair.d[1][0];
}
