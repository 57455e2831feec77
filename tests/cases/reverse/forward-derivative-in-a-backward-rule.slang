// Implicit differentiation. The rule's fwd_diff must not take the adjoints gathered so far for tangents.
//! buffer w = 2
//! buffer dw = 0
//! expect dw = -3
import ombre;
RWStructuredBuffer<float> w, dw;
[Differentiable] float sdf(float t) { return DiffBuffer<float>(w, dw)[0] * t - 6; }
[BackwardDerivative(hitBackward)] float hit() { return 6 / w[0]; }
void hitBackward(float d)
{
    var t = diffPair(hit());
    let slope = fwd_diff(sdf)(diffPair(t.p, 1.0)).d;
    bwd_diff(sdf)(t, -d / slope);
}
[Differentiable] float loss() { return hit() + hit(); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { bwd_diff(loss)(1.0); }
