// Where the language says that there is no derivative, there is none.
//! buffer result zeros 3
import imports.output;

struct Plain { float value; }
struct Partly : IDifferentiable { float moving; no_diff float fixed; }
[Differentiable] T identity<T>(T x) { return x; }
[TreatAsDifferentiable] float treated(float x) { return x * x; }
[Differentiable] no_diff float flat(float x) { return x * x; }
[Differentiable] void split(float x, no_diff out float copy) { copy = x; }
[BackwardDerivative(loudBackward)] float loud(float x) { return x; }
void loudBackward(inout DifferentialPair<float> x, float d) { put(-1); }

[Differentiable] float f(float x)
{
    Plain plain = { x };
    Partly partly = { x, x };
    no_diff float local = x;
    float copy;
    split(x, copy);
    let constants = plain.value + partly.fixed + local + copy + identity(x) + treated(x) + flat(x) + detach(x) + no_diff loud(x);
    return constants * partly.moving;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    // The constants come to 7x + 2x^2.
    var x = diffPair(late(3.0));
    bwd_diff(f)(x, 1);
    put(x.d); put(fwd_diff(f)(diffPair(3.0, 1.0)).d);
    //! expect result = 39 39
}
