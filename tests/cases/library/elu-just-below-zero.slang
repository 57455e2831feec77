// elu(x) tends to x, and its slope is exp(x).
//! buffer o = -1e-6 -0.24 0 0 0
//! expect o = _ _ 1 -0.21337214 0.78662786
import ombre;
RWStructuredBuffer<float> o;
[Differentiable] float f(float x) { return nn.elu(x); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    o[2] = f(o[0]) / o[0];
    var x = diffPair(o[1]);
    o[3] = value_and_bwd_diff(f)(x, 1.0);
    o[4] = x.d;
}
