// An element's address can be made before a loop that keeps copies of its array. With a[3] = w at first, three steps
// make it w^4, whose slope at 1.5 is 13.5.
//! buffer input = 1.5 3 3
//! buffer result zeros 1
//! expect result = 13.5
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[BackwardDerivative(weightBack)]
float weight() { return input[0]; }
void weightBack(float d) { result[0] += d; }

[Differentiable]
float compound(int steps, int at)
{
    float a[20];
    for (int i = 0; i < 20; i++)
        a[i] = weight();
    for (int i = 0; i < steps; i++)
        a[at] = a[3] * weight();
    return a[3];
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { bwd_diff(compound)(int(input[1]), int(input[2]), 1.0); }
