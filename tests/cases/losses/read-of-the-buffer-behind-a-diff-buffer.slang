// Reading back the buffer that an RWDiffBuffer was built from loses the derivative, wherever that was built.
import ombre;
RWStructuredBuffer<float> a, da, o;
[Differentiable] float f(uint n, float x)
{
    if (n > 0) RWDiffBuffer<float>(a, da)[0] = x * x;
    return a[0];  //! error
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { var x = diffPair(3.0); bwd_diff(f)(uint(o[0]), x, 1.0); o[1] = x.d; }
