// Each function of one number has its value and its slope.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    SLOPE(sqrt(x), 2.5, 1.581139, 0.3162278)
    SLOPE(rsqrt(x), 2.5, 0.6324555, -0.1264911)
    SLOPE(rcp(x), 2.5, 0.4, -0.16)
    SLOPE(exp(x), 0.7, 2.013753, 2.013753)
    SLOPE(exp2(x), 0.7, 1.624505, 1.126021)
    SLOPE(exp10(x), 0.7, 5.011872, 11.54026)
    SLOPE(log(x), 2.5, 0.9162907, 0.4)
    SLOPE(log2(x), 2.5, 1.321928, 0.577078)
    SLOPE(log10(x), 2.5, 0.39794, 0.1737178)
    SLOPE(sin(x), 0.7, 0.6442177, 0.7648422)
    SLOPE(cos(x), 0.7, 0.7648422, -0.6442177)
    SLOPE(tan(x), 0.7, 0.8422884, 1.70945)
    SLOPE(asin(x), 0.7, 0.7753975, 1.40028)
    SLOPE(acos(x), 0.7, 0.7953988, -1.40028)
    SLOPE(atan(x), 0.7, 0.610726, 0.6711409)
    SLOPE(sinh(x), 0.7, 0.7585837, 1.255169)
    SLOPE(cosh(x), 0.7, 1.255169, 0.7585837)
    SLOPE(tanh(x), 0.7, 0.6043678, 0.6347396)
    SLOPE(asinh(x), 0.7, 0.6526666, 0.8192319)
    SLOPE(acosh(x), 2.5, 1.566799, 0.4364358)
    SLOPE(atanh(x), 0.7, 0.8673005, 1.960784)
    SLOPE(sinpi(x), 0.7, 0.809017, -1.846582)
    SLOPE(cospi(x), 0.7, -0.5877853, -2.541602)
    SLOPE(tanpi(x), 0.7, -1.376382, 9.093111)
    SLOPE(radians(x), 30, 0.5235988, 0.01745329)
    SLOPE(degrees(x), 0.7, 40.10705, 57.29578)
    SLOPE(abs(x), -0.7, 0.7, -1)
    SLOPE(fabs(x), -0.7, 0.7, -1)
    SLOPE(floor(x), -1.25, -2, 0)
    SLOPE(ceil(x), -1.25, -1, 0)
    SLOPE(trunc(x), -1.25, -1, 0)
    SLOPE(round(x), -1.75, -2, 0)
    SLOPE(rint(x), 1.25, 1, 0)
    SLOPE(frac(x), -1.25, 0.75, 1)
    SLOPE(fract(x), 1.25, 0.25, 1)
    SLOPE(saturate(x), 0.7, 0.7, 1)
}
