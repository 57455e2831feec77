//! check --samples 4 f
// Forward mode has only the body to go by, though nothing in it is marked as differentiable.

struct Box { float held; }
Texture2D<float> gains;

void square(inout Box box) { box.held *= box.held; }
float plain(float x, float y)
{
    Box box = { x * gains[uint2(1, 2)] };
    for (int i = 0; i < 2; i++)
        square(box);
    return box.held + y;
}

[BackwardDerivative(ruledBackward)]
float ruled(float x, no_diff float y) { return plain(x, y); }

void ruledBackward(inout DifferentialPair<float> x, float y, float seed)
{
    x = diffPair(x.p, 4 * pow(abs(gains[uint2(1, 2)]), 4) * x.p * x.p * x.p * seed);
}

[TreatAsDifferentiable]
float constant(float x) { return x; }

[Differentiable]
float f(float x) { return ruled(x, no_diff x) * constant(x); }
