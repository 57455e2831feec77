// y = 3 x^2, with the derivative of the square from a rule.
//! flags -derivative forward
//! push 3.0
//! buffer x = 2 3
//! buffer xGrad = 1 10
//! buffer y = -1 -1
//! buffer yGrad zeros 2
//! expect y = 12 27
//! expect yGrad = 12 180
import ombre;
DiffBuffer<float> x;
RWDiffBuffer<float> y;

[ForwardDerivative(squareForward)]
float square(float v) { return v * v; }
DifferentialPair<float> squareForward(DifferentialPair<float> v) { return diffPair(v.p * v.p, 2 * v.p * v.d); }

[Differentiable] [numthreads(2, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID, uniform float scale) { y[id] = scale * square(x[id]); }
