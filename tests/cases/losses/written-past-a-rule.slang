// No rule has a derivative for what these leave in a plain struct, a static or a buffer. Each call's own slope is 1.
//! buffer result = 3 0 0
//! expect result = 3 8 _
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;
static float kept, unread;

struct Hit
{
    float t;
    [mutating] [BackwardDerivative(noteBackward)] float note(float x) { t = x * x; return x; }
    void noteBackward(inout Pair x, float d) { x = diffPair(x.p, d); }
}

[BackwardDerivative(updateBackward)] float update(float x, inout Hit hit) { hit.t = x * x; return x; }
void updateBackward(inout Pair x, Hit hit, float d) { x = diffPair(x.p, d); }

[ForwardDerivative(fillForward)] float fill(float x, out Hit hit) { hit.t = x * x; return x; }
Pair fillForward(Pair x, out Hit hit) { hit.t = x.p * x.p; return x; }

[ForwardDerivative(makeForward)] Hit make(float x) { return { x * x }; }
Hit makeForward(Pair x) { return { x.p * x.p }; }

void sameBackward(inout Pair x, float d) { x = diffPair(x.p, d); }
[BackwardDerivative(sameBackward)] float keep(float x) { kept = x * x; return x; }
[BackwardDerivative(sameBackward)] float record(float x) { unread = x * x; return x; }
[BackwardDerivative(sameBackward)] float publish(float x) { result[2] = x * x; return x; }

[Differentiable] float f(float x)
{
    Hit noted = { 0 }, updated = { 0 }, filled, compared = { 0 };
    float sum = noted.note(x + 1); //! warning has none for all that its body writes
    sum += update(x + 2, updated); //! warning has none for all that its body writes
    sum += fill(x + 3, filled); //! warning has none for all that its body writes
    sum += make(x + 4).t; //! warning has none for all that its body writes
    sum += keep(x + 5); //! warning has none for all that its body writes
    sum += publish(x + 8); //! warning has none for all that its body writes
    sum += record(x + 6) + update(x + 7, compared);
    return sum + noted.t + updated.t + filled.t + kept + result[2] + (compared.t > 0 ? x : 0);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(f)(x, 1);
    result[1] = x.d;
}
