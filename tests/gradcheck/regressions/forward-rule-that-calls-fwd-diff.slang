//! check --samples 4 f
// What fwd_diff makes of a division or an exponential is linear in its tangents, so reverse mode can use it as a rule.
[Differentiable] float plain(float x) { return tanh(x) / (1 + exp(-x)) * rsqrt(2 + x * x); }
DifferentialPair<float> rule(DifferentialPair<float> x) { return fwd_diff(plain)(x); }
[ForwardDerivative(rule)] float ruled(float x) { return plain(x); }
[Differentiable] float f(float x) { return ruled(2 * x); }
