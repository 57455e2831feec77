// A forward rule takes a weight's tangent from `gradients`, and its transpose adds to them.
//! buffer w = 2
//! buffer dw = 0
//! expect dw = 3
import ombre;
DiffBuffer<float> w;
[ForwardDerivative(gForward)] float g(float x) { return w[0] * x; }
DifferentialPair<float> gForward(DifferentialPair<float> x)
{
    return diffPair(w[0] * x.p, w[0] * x.d + w.gradients[0] * x.p);
}
[Differentiable] float f(float x) { return g(x); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { var x = diffPair(3.0); bwd_diff(f)(x, 1.0); }
