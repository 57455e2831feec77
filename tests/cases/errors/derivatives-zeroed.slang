// Where the language itself makes a derivative zero, a warning says so.
//! compiles
struct Plain { float value; }
struct Built { float value; __init(float x) { value = x; } }
[Differentiable] T identity<T>(T x) { return x; }
[BackwardDerivative(weightBackward)] float weight(int i) { return i; }
void weightBackward(int i, float d) {}
float plain(float x) { return x; }
[Differentiable] float f(float x)
{
    Plain listed = { x * x }; //! warning make `Plain` IDifferentiable
    Built built = Built(x); //! warning make `Built` IDifferentiable
    Plain meant = { detach(x) };
    let tuple = makeTuple(x, 1); //! warning not all its elements
    float same = identity(x); //! warning does not require `T` to be IDifferentiable
    return listed.value + built.value + meant.value + same + plain(weight(0)); //! warning `plain` is not differentiable
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
