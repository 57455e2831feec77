// softplus(x) tends to exp(x), so its logarithm tends to x.
//! buffer o = -18 0 0
//! expect o = -18 -18 1
import ombre;
RWStructuredBuffer<float> o;
[Differentiable] float logScale(float x) { return log(nn.softplus(x)); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(o[0]);
    o[1] = value_and_bwd_diff(logScale)(x, 1.0);
    o[2] = x.d;
}
