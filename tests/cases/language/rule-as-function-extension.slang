// `__func_extension` gives a function its derivatives.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 2
//! expect result = 12 24
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

float cube(float x) { return x * x * x; }
__func_extension fwd_diff(cube)(DifferentialPair<float> x) -> DifferentialPair<float>
{
    return diffPair(cube(x.p), 3 * x.p * x.p * x.d);
}
__func_extension bwd_diff(cube)(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 3 * x.p * x.p * d); }

[numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(float(input[2]), 1.0);
    put(fwd_diff(cube)(x).d);
    bwd_diff(cube)(x, 2.0);
    put(x.d);
}
