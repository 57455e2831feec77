// With one input and a long loop, bwd_diff runs forward. An adjoint of zero still stops at the pole of acos, as it does
// in a reverse sweep, so only the damping is left: 0.99^100.
//! buffer input = 1 100
//! buffer result zeros 1
//! expect result = 0.3660323
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float settle(float cosine, int steps)
{
    float x = cosine;
    for (int i = 0; i < steps; i++)
    {
        let angle = acos(cosine);
        x = 0.99 * x + x * angle * angle;
    }
    return x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var cosine = diffPair(input[0]);
    bwd_diff(settle)(cosine, int(input[1]), 1.0);
    result[0] = cosine.d;
}
