// A transposed forward rule gives a gradient to the DiffBuffer whose tangents it reads.
//! buffer w = 2
//! buffer dw = 1
//! buffer o = 0 0
//! expect o = 3 3
import ombre;
RWStructuredBuffer<float> w, dw, o;
[Differentiable] float layer(float x) { return DiffBuffer<float>(w, dw)[0] * x; }
[ForwardDerivative(roundedForward)] float rounded(float x) { return round(layer(x)); }
DifferentialPair<float> roundedForward(DifferentialPair<float> x) { let y = fwd_diff(layer)(x); return diffPair(round(y.p), y.d); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    o[0] = fwd_diff(rounded)(diffPair(3.0, 0.0)).d;
    dw[0] = 0;
    var x = diffPair(3.0);
    bwd_diff(rounded)(x, 1.0);
    o[1] = dw[0];
}
