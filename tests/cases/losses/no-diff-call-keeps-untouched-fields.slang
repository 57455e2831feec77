// next() changes only the integer seed, so the throughput keeps its derivative: d(x^2)/dx = 6 at 3, as slangc gives.
//! groups 1
//! buffer input = 3
//! buffer result zeros 1
//! expect result = 6
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;
struct Path : IDifferentiable
{
    float throughput;
    uint seed;
    [mutating] float next() { seed++; return 1; }
};
[Differentiable]
float f(float x)
{
    Path path = { x, 0 };
    let u = no_diff path.next();
    return path.throughput * path.throughput * u;
}
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { var x = diffPair(input[0]); bwd_diff(f)(x, 1.0); result[0] = x.d; }
