// Lanes that leave a loop at different times meet the same partners on the way back, through checkpoints too.
//! buffer input = 0.5 0 2 -1.5 3 200 70 129
//! buffer result zeros 4
//! expect result = 0.980764 -1.023398 0.6278871 1.48181
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float relax(float x, int steps, uint lane)
{
    for (int i = 0; i < steps; i++)
        x += 0.01 * sin(WaveActiveSum(x) + lane);
    return x;
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    var x = diffPair(input[id.x]);
    bwd_diff(relax)(x, int(input[4 + id.x]), id.x, id.x + 1.0);
    result[id.x] = x.d;
}
