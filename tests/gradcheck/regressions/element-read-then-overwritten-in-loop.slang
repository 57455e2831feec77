//! check f --effects --samples 6 --threads 4 --at lane=thread --gradient weights=gradients
StructuredBuffer<float> weights;
RWStructuredBuffer<Atomic<float>> gradients;
[Differentiable] float[N] ramp<let N : int>(float x)
{
    float[N] y;
    [MaxIters(N)] for (int i = 0; i < N; i++) y[i] = sin(x + i);
    return y;
}
[BackwardDerivative(weightBackward)] float weight(int at) { return weights[at]; }
void weightBackward(int at, float d) { gradients[at].add(d); }
[Differentiable]
float f(float x5, int n, int lane)
{
    float[20] l6 = ramp<20>(0.5);
    int i7 = 0;
    [MaxIters(6)] while (i7++ < n)
    {
        x5 = (l6[3] * weight(1 % 16));
        l6[lane] = x5;
    }
    return x5;
}
