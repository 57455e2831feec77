// The slope of tanh is 1 / cosh^2, also where tanh itself has rounded to 1.
//! buffer input = 10 -20 0
//! buffer result zeros 3
//! tolerance 1e-4 0
//! expect result = 8.244614e-09 1.699342e-17 1
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float squash(float x) { return tanh(x); }

[shader("compute")] [numthreads(3, 1, 1)]
void computeMain(uint i : SV_DispatchThreadID)
{
    var x = diffPair(input[i]);
    bwd_diff(squash)(x, 1.0);
    result[i] = x.d;
}
