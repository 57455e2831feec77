// Powers, logarithms and angles: over the domain in each width, and then close to its ends and far out.
//! check -DT=half --samples 12 --range x=-3:3 --range positive=0.1:4 --range unit=-0.9:0.9 --range aboveOne=1.1:5
//! check -DT=float --samples 12 --range x=-6:6 --range positive=0.01:9 --range unit=-0.99:0.99 --range aboveOne=1.01:9
//! check -DT=double --samples 12 --range x=-6:6 --range positive=0.01:9 --range unit=-0.99:0.99 --range aboveOne=1.01:9
//! check -DT=float --samples 6 --range x=-1e-6:1e-6 --range positive=1e-9:1e-8 --range unit=0.999:0.9999 --range aboveOne=1.0001:1.001
//! check -DT=float --samples 6 --range x=-30:30 --range positive=1e6:1e9 --range unit=-0.9999:-0.999 --range aboveOne=1e6:1e9
//! check -DT=float --samples 1 --at x=0 --at positive=1 --at unit=0 --at aboveOne=2
#include "forms.slangh"

UNARY(rcp, positive)
UNARY(sqrt, positive)
UNARY(rsqrt, positive)
UNARY(exp, x)
UNARY(exp2, x)
UNARY(exp10, x)
UNARY(log, positive)
UNARY(log2, positive)
UNARY(log10, positive)
BINARY(pow, positive, unit)
BINARY(powr, positive, unit)
BINARY(ldexp, unit, x)
BINARY(divide, x, positive)
TERNARY(fma, x, unit, positive)
TERNARY(mad, x, unit, positive)
TERNARY(lerp, x, positive, unit)

UNARY(sin, x)
UNARY(cos, x)
UNARY(tan, unit)
UNARY(sinpi, x)
UNARY(cospi, x)
UNARY(tanpi, x)
UNARY(asin, unit)
UNARY(acos, unit)
UNARY(atan, x)
BINARY(atan2, positive, x)
UNARY(sinh, x)
UNARY(cosh, x)
UNARY(tanh, x)
UNARY(asinh, x)
UNARY(acosh, aboveOne)
UNARY(atanh, unit)
UNARY(radians, x)
UNARY(degrees, x)

[Differentiable] void sincosOf(Forms x, out Forms sine, out Forms cosine)
{
    sincos(x.scalar, sine.scalar, cosine.scalar);
    sincos(x.components, sine.components, cosine.components);
    sincos(x.rows, sine.rows, cosine.rows);
}
