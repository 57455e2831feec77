// A loop in strips that Mesa 26 never finished compiling, when it was free to unroll it.
//! check f --range n=0:70 --range lane=0:3
[Differentiable] void exchange(inout float a, inout float b) { float c = a; a = b; b = c; }
[Differentiable] float[N] ramp<let N : int>(float x)
{
    float[N] y;
    [MaxIters(N)] for (int i = 0; i < N; i++) y[i] = sin(x + i);
    return y;
}
[Differentiable]
float f(float x10, int n, int lane)
{
    float2 p11 = float2(0.5, x10);
    float[20] l12 = ramp<20>(p11.y);
    float2 p13 = float2(0.5);
    [MaxIters(27)] for (int i14 = 0;; i14++)
    {
        if (i14 + 1 >= n) break;
        exchange(p13.x, l12[1]);
    }
    return l12[lane];
}
