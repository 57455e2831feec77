// A custom forward rule gives reverse mode too, whether the loop is taped or carries tangents.
//! buffer input = 0.4 1.3 100
//! buffer result zeros 4
//! expect result = 0.4454177 -1.287407 0.4454177 -1.287407
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[ForwardDerivative(cubeForward)]
float cube(float x) { return x * x * x; }
DifferentialPair<float> cubeForward(DifferentialPair<float> x) { return diffPair(cube(x.p), 3 * x.p * x.p * x.d); }

[Differentiable]
float drift(float2 w, int steps)
{
    float x = w.x;
    for (int i = 0; i < steps; i++)
        x += 0.05 * cube(sin(x * w.y));
    return x;
}

[BackwardDerivative(weightBack)]
float weight(int at) { return input[at]; }
void weightBack(int at, float d) { result[2 + at] += d; }

[Differentiable]
float throughRules(int steps) { return drift(float2(weight(0), weight(1)), steps); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var w = diffPair(float2(input[0], input[1]));
    bwd_diff(drift)(w, int(input[2]), 1.0);
    result[0] = w.d.x;
    result[1] = w.d.y;
    bwd_diff(throughRules)(int(input[2]), 1.0);
}
