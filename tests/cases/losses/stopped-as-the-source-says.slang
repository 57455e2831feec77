// Nothing here loses a derivative unasked. f is w0 x plus constants, and each no_diff leaves alone what it does not write.
//! flags -warnings-as-errors all
//! buffer weights.values = 2 5
//! buffer weights.gradients zeros 2
//! buffer log zeros 2
//! buffer result = 3 0 0 0
//! expect weights.gradients = 3 0
//! expect result = 3 2 27 7
import ombre;
DiffBuffer<float> weights;
RWStructuredBuffer<float> log;
RWStructuredBuffer<float> result;
float weight(uint i) { return weights[i]; }
float held(float v) { return detach(v); }
float declared(no_diff float v) { return v; }
[TreatAsDifferentiable] float constant(float v) { return v * weight(1); }
float throughConstant(float v) { return constant(v); }
void record(float v) { log[0] = v; }
int cell(float v) { return int(v); }

[Differentiable] float f(float x)
{
    record(weights[1]);
    let stopped = no_diff weight(1) + held(x) + declared(x) + throughConstant(x) + cell(x) + no_diff weights.values[1];
    return weights[0] * x + stopped + log[1] + (weight(1) > x ? 1 : 0);
}

struct Path : IDifferentiable
{
    float throughput;
    float lengths[2];
    uint seed;
    [mutating] float next(bool restarts)
    {
        seed++;
        lengths[1] = 1;
        if (restarts) throughput = 1;
        return 1;
    }
}
[Differentiable] void advance(no_diff inout Path path, bool restarts) { path.next(restarts); }

// x^3 + 1, or with a restart x + 1.
[Differentiable] float g(float x, bool restarts)
{
    Path path = { x, { x, x }, 0 };
    let u = no_diff path.next(restarts);
    advance(path, restarts);
    return path.throughput * path.throughput * path.lengths[0] * u + path.lengths[1];
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(f)(x, 1);
    result[1] = x.d;
    bwd_diff(g)(x, result[0] < 0, 1);
    result[2] = x.d;
    result[3] = fwd_diff(g)(diffPair(result[0], 7), result[0] > 0).d;
}
