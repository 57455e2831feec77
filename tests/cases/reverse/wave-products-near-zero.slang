// Gradients through lanes keep their digits where a factor is nearly zero, or an adjoint is huge.
// The lanes' weights add up to 1 - prod(1 - a), whose slope by one `a` is the product of the other factors.
//! buffer alphas = 0.3 0.9999999 0.3 0.2
//! buffer factors = 2 0 3 1
//! buffer seeds = 1e8 1 1 1
//! buffer result zeros 16
//! expect result = 0 0.392 0 0  3 2 1 0  3 11 2 6  0 0.392 0 0
StructuredBuffer<float> alphas;
StructuredBuffer<float> factors;
StructuredBuffer<float> seeds;
RWStructuredBuffer<float> result;

[Differentiable] float weight(float a) { return WavePrefixProduct(1 - a) * a; }
[Differentiable] float below(float x) { return WavePrefixSum(x); }
[Differentiable] float product(float x) { return WaveActiveProduct(x); }

[Differentiable]
float slopeOfProduct(float x)
{
    var pair = diffPair(x);
    bwd_diff(product)(pair, WaveIsFirstLane() ? 1 : 0);
    return pair.d;
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    var alpha = diffPair(alphas[id]);
    bwd_diff(weight)(alpha, 1);
    result[id] = alpha.d;

    var x = diffPair(factors[id]);
    bwd_diff(below)(x, seeds[id]);
    result[4 + id] = x.d;

    // The Hessian times ones.
    result[8 + id] = fwd_diff(slopeOfProduct)(diffPair(factors[id], 1)).d;

    for (uint lane = 0; lane < 4; lane++)
        result[12 + lane] = WaveActiveSum(fwd_diff(weight)(diffPair(alphas[id], float(id == lane))).d);
}
