// Derivatives and rules must have the signatures that their functions imply.
[Differentiable] float f(float x, no_diff float k) { return x * k; }
void byValue(DifferentialPair<float> x, float d) {}
[BackwardDerivative(byValue)] float g(float x) { return x; } //! error must be `void (inout DifferentialPair<float>, float)`
[ForwardDerivativeOf(f)] float wrong(float x, float k) { return x; } //! error does not fit as the forward derivative
[ForwardDerivative(1)] float h(float x) { return x; } //! error not a function
void use(float x)
{
    var pair = diffPair(x);
    fwd_diff(f)(x, x); //! error where `DifferentialPair<float>` is needed
    bwd_diff(f)(pair, x); //! error it takes 3 arguments
    bwd_diff(f)(diffPair(x), x, 1); //! error only a variable
    fwd_diff(x)(pair); //! error only a function has a derivative
    DifferentialPair<int> whole; //! error does not conform to `IDifferentiable`
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
