// Functions of scalars, which apply to each component of a vector or a matrix.
// Each is an operation of the IR or is differentiated through its body. docs/library.md has the slopes at the edges.

#include "bounds.slangh"

#define MATHS [__elementwise] [Differentiable]
#define OPERATION(name) MATHS __intrinsic_op(name) T name<REAL>(T x);

// Choice and order.

MATHS __intrinsic_op(select) T select<T>(bool condition, T ifTrue, T ifFalse);
[__elementwise] __intrinsic_op(and) bool and(bool x, bool y);
[__elementwise] __intrinsic_op(or) bool or(bool x, bool y);

MATHS __intrinsic_op(min) T min<NUMBER>(T x, T y);
MATHS __intrinsic_op(max) T max<NUMBER>(T x, T y);
[Differentiable] T min<T : IComparable>(T x, T y) { return y < x ? y : x; }
[Differentiable] T max<T : IComparable>(T x, T y) { return x < y ? y : x; }
MATHS T min3<NUMBER>(T x, T y, T z) { return min(min(x, y), z); }
MATHS T max3<NUMBER>(T x, T y, T z) { return max(max(x, y), z); }
MATHS T median3<NUMBER>(T x, T y, T z) { return max(min(x, y), min(max(x, y), z)); }

// These prefer a number to a NaN.
MATHS T fmin<REAL>(T x, T y) { return select(isnan(x), y, select(isnan(y), x, min(x, y))); }
MATHS T fmax<REAL>(T x, T y) { return select(isnan(x), y, select(isnan(y), x, max(x, y))); }
MATHS T fmin3<REAL>(T x, T y, T z) { return fmin(fmin(x, y), z); }
MATHS T fmax3<REAL>(T x, T y, T z) { return fmax(fmax(x, y), z); }
MATHS T fmedian3<REAL>(T x, T y, T z) { return fmax(fmin(x, y), fmin(fmax(x, y), z)); }
MATHS T fdim<REAL>(T x, T y) { return select(x > y, x - y, T(0)); }

// On a bound all of the slope goes to x, where min and max would share it.
MATHS __intrinsic_op(at_least) T __atLeast<NUMBER>(T x, T low);
MATHS __intrinsic_op(at_most) T __atMost<NUMBER>(T x, T high);
MATHS T clamp<NUMBER>(T x, T low, T high) { return __atMost(__atLeast(x, low), high); }
MATHS T saturate<REAL>(T x) { return clamp(x, T(0), T(1)); }

MATHS T step<REAL>(T edge, T x) { return select(x < edge, T(0), T(1)); }
MATHS T lerp<REAL>(T x, T y, T s) { return x * (T(1) - s) + y * s; }
MATHS T smoothstep<REAL>(T low, T high, T x)
{
    let t = saturate((x - low) / (high - low));
    return t * t * (T(3) - T(2) * t);
}

// Signs and classes.

MATHS __intrinsic_op(abs) T abs<NUMBER>(T x);
MATHS __intrinsic_op(abs) T fabs<REAL>(T x);
MATHS int sign<NUMBER>(T x) { return int(x > T(0)) - int(x < T(0)); }
MATHS T copysign<REAL>(T x, T y)
{
    let result = select(asint(float(y)) < 0, -abs(x), abs(x));
    return select(y == T(0), detach(result), result);
}

MATHS __intrinsic_op(is_nan) bool isnan<REAL>(T x);
MATHS __intrinsic_op(is_inf) bool isinf<REAL>(T x);
MATHS bool isfinite<REAL>(T x) { return !or(isnan(x), isinf(x)); }

// Rounding and remainders.

OPERATION(floor)
OPERATION(ceil)
OPERATION(trunc)
OPERATION(round)
MATHS __intrinsic_op(round) T rint<REAL>(T x);
MATHS __intrinsic_op(rem) T fmod<REAL>(T x, T y);
MATHS T frac<REAL>(T x) { return x - floor(x); }
MATHS T fract<REAL>(T x) { return frac(x); }
MATHS T modf<REAL>(T x, out T whole)
{
    whole = trunc(x);
    return select(isinf(x), T(0), x - whole);
}

// Products and quotients.

MATHS __intrinsic_op(fma) T fma<REAL>(T x, T y, T z);
MATHS T mad<NUMBER>(T x, T y, T z) { return x * y + z; }
MATHS __intrinsic_op(div) T divide<REAL>(T x, T y);

MATHS [PrimalSubstitute(__rcpWithFinitePole)] T rcp<REAL>(T x) { return T(1) / x; }
MATHS T __rcpWithFinitePole<REAL>(T x)
{
    let exact = T(1) / x;
    if (sizeof(T) == 2) return exact;  // A half cannot hold slangc's slope.
    return select(x == T(0), detach(exact) - T(1e7) * x, exact);
}

// Powers and logarithms.

OPERATION(sqrt)
OPERATION(rsqrt)
OPERATION(exp)
OPERATION(exp2)
OPERATION(log)
OPERATION(log2)
MATHS __intrinsic_op(pow) T pow<REAL>(T x, T y);
MATHS __intrinsic_op(pow) T powr<REAL>(T x, T y);
MATHS T exp10<REAL>(T x) { return exp2(x * T(3.321928094887362348l)); }
MATHS T log10<REAL>(T x) { return log2(x) * T(0.301029995663981195l); }

MATHS T ldexp<REAL>(T x, T exponent)
{
    if (sizeof(T) == 2) return T(ldexp(float(x), float(exponent)));
    return x * exp2(exponent);
}
// In two steps, since the whole power may not fit where the product does. The select keeps a driver from joining them.
MATHS T ldexp<REAL, E : __BuiltinIntegerType>(T x, E exponent)
{
    if (sizeof(T) == 2) return T(ldexp(float(x), exponent));
    let first = int(exponent) / 2;
    let halfway = select(first == 0, x, x * no_diff __powerOfTwo<T>(first));
    return halfway * no_diff __powerOfTwo<T>(int(exponent) - first);
}
T __powerOfTwo<REAL>(int exponent)
{
    if (sizeof(T) == 8) return T(asdouble(0, clamp(exponent + 1023, 0, 2046) << 20));
    else return T(asfloat(clamp(exponent + 127, 0, 254) << 23));
}
MATHS T frexp<REAL>(T x, out int exponent)
{
    if (sizeof(T) == 8)
        exponent = int(asuint64(double(x)) >> 52 & 0x7FF) - 1022;
    else
        exponent = (asint(float(x)) >> 23 & 0xFF) - 126;
    exponent = select(x == T(0), 0, exponent);
    return ldexp(x, -exponent);
}

// Angles.

OPERATION(sin)
OPERATION(cos)
OPERATION(tan)
OPERATION(asin)
OPERATION(acos)
OPERATION(atan)
OPERATION(sinh)
OPERATION(cosh)
OPERATION(tanh)
OPERATION(asinh)
OPERATION(acosh)
OPERATION(atanh)
MATHS __intrinsic_op(atan2) T atan2<REAL>(T y, T x);
MATHS void sincos<REAL>(T x, out T sine, out T cosine)
{
    sine = sin(x);
    cosine = cos(x);
}

#define PI 3.141592653589793238l
// Whole turns come off exactly, before pi is rounded.
MATHS T __halfTurns<REAL>(T x) { return (x - T(2) * round(x * T(0.5))) * T(PI); }
MATHS T sinpi<REAL>(T x) { return sin(__halfTurns(x)); }
MATHS T cospi<REAL>(T x) { return cos(__halfTurns(x)); }
MATHS T tanpi<REAL>(T x) { return tan(__halfTurns(x)); }
MATHS T radians<REAL>(T x) { return x * T(PI / 180); }
MATHS T degrees<REAL>(T x) { return x * T(180 / PI); }
