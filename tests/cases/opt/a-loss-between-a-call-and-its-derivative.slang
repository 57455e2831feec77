// The call and its derivative return early in the same lanes, and the loss between them is stored in all of them.
// For x > 0 the slope of the loss (x^3 - 1)^2 / 2 is 3 x^2 (x^3 - 1), and elsewhere that of (x - 1)^2 / 2 is x - 1.
//! buffer input = 2 -1 0.5 -3 1 3 -0.5 0 2
//! buffer losses zeros 9
//! buffer slopes zeros 9
//! expect losses = 24.5 2 0.3828125 8 0 338 1.125 0.5 24.5
//! expect slopes = 84 -2 -0.65625 -4 0 702 -1.5 -1 84
StructuredBuffer<float> input;
RWStructuredBuffer<float> losses;
RWStructuredBuffer<float> slopes;

[Differentiable]
float f(float x)
{
    if (x <= 0)
        return x;
    return exp(3 * log(x));
}

[shader("compute")] [numthreads(9, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    var x = diffPair(input[t]);
    float error = f(x.p) - 1;
    losses[t] = error * error / 2;
    bwd_diff(f)(x, error);
    slopes[t] = x.d;
}
