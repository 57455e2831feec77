interface IShape
{
    [BackwardDerivative(backward)] float area(float x); //! error a requirement has no rule
    void backward(inout DifferentialPair<float> x, float d);
}

[BackwardDerivative(first)] float twice(float x) { return x; } //! error has another backward derivative
void first(inout DifferentialPair<float> x, float d) {}
[BackwardDerivativeOf(twice)] void second(inout DifferentialPair<float> x, float d) {}

[BackwardDerivative(only)] float once(float x) { return x; }
[BackwardDerivativeOf(once)] void only(inout DifferentialPair<float> x, float d) {}

[numthreads(1, 1, 1)] void computeMain() {}
