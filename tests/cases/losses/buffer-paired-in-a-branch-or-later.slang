// A write clears the adjoint wherever the RWDiffBuffer over that buffer is built.
//! buffer raw zeros 2
//! buffer gradients zeros 2
//! buffer o = 3 0 0
//! expect o = 3 0 1
import ombre;
RWStructuredBuffer<float> raw, gradients, o;
[Differentiable] void put(uint i, float x) { var b = RWDiffBuffer<float>(raw, gradients); b[i] = x; }
[Differentiable] float take(uint i) { let b = RWDiffBuffer<float>(raw, gradients); return b[i]; }
[Differentiable] float branch(float x)
{
    if (x > 0) put(0, x * x);
    raw[0] = 1;
    return take(0);
}
[Differentiable] float loop(float x)
{
    float sum = x;
    [MaxIters(4)] for (int i = 0; i < x; i++) { raw[1] = 1; sum += take(1); put(1, x * x); }
    return sum;
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(o[0]);
    bwd_diff(branch)(x, 1.0);
    o[1] = x.d;
    bwd_diff(loop)(x, 1.0);
    o[2] = x.d;
}
