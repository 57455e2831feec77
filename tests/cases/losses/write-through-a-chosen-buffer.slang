// A write through a buffer that is chosen among the values of RWDiffBuffers would clear no adjoint.
import ombre;
RWStructuredBuffer<float> a, b, da, db, o;
[Differentiable] float f(bool first, float x)
{
    let p = RWDiffBuffer<float>(a, da);
    let q = RWDiffBuffer<float>(b, db);
    p[0] = x * x;
    RWStructuredBuffer<float> chosen = b;
    if (first) chosen = a;
    chosen[0] = 1;  //! error
    return p[0] + q[0];
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { var x = diffPair(3.0); bwd_diff(f)(o[1] > 0, x, 1.0); o[0] = x.d; }
