// A derivative within a call that is a constant leaves alone the gradients of the outer one.
//! buffer w = 2
//! buffer dw = 0
//! buffer o = 0 0 0 0
//! expect o = 6 6 6 6
import ombre;
RWStructuredBuffer<float> w, dw, o;
[Differentiable] float sdf(float p) { return DiffBuffer<float>(w, dw)[0] * p; }
[Differentiable] float normal(float p) { var q = diffPair(p); bwd_diff(sdf)(q, 1.0); return q.d; }
[TreatAsDifferentiable] float constantNormal(float p) { var q = diffPair(p); bwd_diff(sdf)(q, 1.0); return q.d; }
[Differentiable] float slope(float p) { return fwd_diff(sdf)(diffPair(p, 1.0)).d; }
[Differentiable] float a(float p) { return sdf(p) * detach(normal(p)); }
[Differentiable] float b(float p) { return sdf(p) * no_diff normal(p); }
[Differentiable] float c(float p) { return sdf(p) * constantNormal(p); }
[Differentiable] float d(float p) { return sdf(p) * no_diff slope(p); }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    var p = diffPair(3.0);
    bwd_diff(a)(p, 1.0); o[0] = dw[0]; dw[0] = 0;
    bwd_diff(b)(p, 1.0); o[1] = dw[0]; dw[0] = 0;
    bwd_diff(c)(p, 1.0); o[2] = dw[0];
    dw[0] = 100.0 / 3;  // What other threads have added so far.
    bwd_diff(d)(p, 1.0); o[3] = dw[0] - 100.0 / 3;
}
