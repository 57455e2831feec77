// Functions with kinks: over several pieces in each width, and then just beside the kinks at zero and one.
//! check -DT=half --samples 12 --range -3:3 --range low=-2:-0.5 --range high=0.5:2
//! check -DT=float --samples 12 --range -3:3 --range low=-2:-0.5 --range high=0.5:2
//! check -DT=double --samples 12 --range -3:3 --range low=-2:-0.5 --range high=0.5:2
//! check -DT=float --samples 6 --range -1e-4:1e-4 --at low=0 --at high=1
//! check -DT=float --samples 6 --range 0.999:1.001 --at low=0 --at high=1
#include "forms.slangh"

UNARY(abs, x)
UNARY(fabs, x)
UNARY(saturate, x)
UNARY(floor, x)
UNARY(ceil, x)
UNARY(trunc, x)
UNARY(round, x)
UNARY(rint, x)
UNARY(frac, x)
UNARY(fract, x)
BINARY(min, x, y)
BINARY(max, x, y)
BINARY(fmin, x, y)
BINARY(fmax, x, y)
BINARY(fdim, x, y)
BINARY(step, x, y)
BINARY(atan2, x, y)
BINARY(copysign, x, y)
BINARY(fmod, x, high)
TERNARY(min3, x, y, z)
TERNARY(max3, x, y, z)
TERNARY(median3, x, y, z)
TERNARY(fmin3, x, y, z)
TERNARY(fmax3, x, y, z)
TERNARY(fmedian3, x, y, z)
TERNARY(clamp, x, low, high)
TERNARY(smoothstep, low, high, x)

[Differentiable] Forms selectOf(Forms x, Forms y)
{
    return { select(x.scalar < y.scalar, x.scalar, y.scalar * y.scalar),
             select(x.components < y.components, x.components, y.components * y.components),
             select(x.rows < y.rows, x.rows, y.rows * y.rows) };
}

[Differentiable] Forms modfOf(Forms x, out Forms whole)
{
    return { modf(x.scalar, whole.scalar), modf(x.components, whole.components), modf(x.rows, whole.rows) };
}

[Differentiable] Forms frexpOf(Forms x, out int one, out int3 three, out int2x3 six)
{
    return { frexp(x.scalar, one), frexp(x.components, three), frexp(x.rows, six) };
}
