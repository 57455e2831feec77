typealias Pair = DifferentialPair<float>;

[Differentiable] float scaled<let N : int>(float x) { return N * x; }
[BackwardDerivativeOf(scaled<2>)] void twice(inout Pair x, float d) {} //! error every instance

struct Layer<let N : int> { [Differentiable] static float apply(float x) { return N * x; } }
extension Layer<2>
{
    [BackwardDerivativeOf(apply)] static void backward(inout Pair x, float d) {} //! error every instance
}

interface IStep { [Differentiable] static float step(float x); }
[BackwardDerivativeOf(IStep.step)] void anyStep(inout Pair x, float d) {} //! error a requirement has no rule

[BackwardDerivative(swapped)] float weight(uint i) { return i; } //! error does not fit
void swapped(float d, uint i) {}

[BackwardDerivative(shifted)] float thrice(float x) { return 3 * x; } //! error does not fit
void shifted(inout Pair x, float k, float d = 1) {}

float picked(float x, int i) { return x; }
float picked(float x, uint i) { return x; }
[BackwardDerivativeOf(picked)] void either(inout Pair x, int64_t i, float d) {} //! error fits several

[numthreads(1, 1, 1)] void computeMain() {}
