// The rule undoes its step, and adds to the gradient of `rate`. With x = 3 rate³ at rate = 2, the slopes are 8 and 36.
//! buffer result = 3 2 0 0
//! expect result = 3 2 8 36
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[BackwardDerivative(stepBackward)] void step(inout float x, float rate) { x *= rate; }
void stepBackward(inout Pair x, inout Pair rate)
{
    let before = x.p / rate.p;
    rate = diffPair(rate.p, rate.d + before * x.d);
    x = diffPair(before, rate.p * x.d);
}

interface IStep { [Differentiable] static void take(inout float x, float rate); }
struct Growth : IStep { [BackwardDerivative(stepBackward)] static void take(inout float x, float rate) { x *= rate; } }
void undo<Step : IStep>(inout Pair x, inout Pair rate) { bwd_diff(Step.take)(x, rate); }

[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    float end = result[0];
    for (int i = 0; i < 3; i++) step(end, result[1]);
    var x = diffPair(end, 1.0);
    var rate = diffPair(result[1]);
    bwd_diff(step)(x, rate);
    undo<Growth>(x, rate);
    bwd_diff(step)(x, rate);
    result[0] = x.p;
    result[2] = x.d;
    result[3] = rate.d;
}
