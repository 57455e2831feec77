// An adjoint that is zero only at run time stays zero through poles, and through what they made infinite.
//! buffer input = 0 1
//! buffer result zeros 8
//! expect result = 0 0 0 0 0 0 0 0
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float singular(float x, int which)
{
    switch (which)
    {
    case 0: return log(x);
    case 1: return 1 / x;
    case 2: return rsqrt(x);
    case 3: return acos(x + 1);
    case 4: return atan2(x, x);
    case 5: return normalize(float2(x, x)).x;
    case 6: return x * (1 / x) * exp(1 / x);
    default: return pow(x, -0.5);
    }
}

[shader("compute")] [numthreads(8, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    var x = diffPair(input[0]);
    bwd_diff(singular)(x, id.x, input[0]);
    result[id.x] = x.d + fwd_diff(singular)(diffPair(input[0], input[0]), id.x).d;
}
