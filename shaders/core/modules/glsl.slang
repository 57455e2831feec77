// What `import glsl;` adds to Slang: GLSL's names for types and for functions of numbers, and its operators.

module glsl;

#include "../bounds.slangh"

#define SIZED(name, T, N) public typealias name##vec##N = vector<T, N>;
#define VECTORS(name, T) SIZED(name, T, 2) SIZED(name, T, 3) SIZED(name, T, 4)
VECTORS(, float) VECTORS(d, double) VECTORS(b, bool) VECTORS(i, int) VECTORS(u, uint)
VECTORS(f16, half) VECTORS(f32, float) VECTORS(f64, double)
VECTORS(i8, int8_t) VECTORS(i16, int16_t) VECTORS(i32, int) VECTORS(i64, int64_t)
VECTORS(u8, uint8_t) VECTORS(u16, uint16_t) VECTORS(u32, uint) VECTORS(u64, uint64_t)

// A column of GLSL's is a row here, since that is what an index picks.
#define COLUMNS(name, T, C)                               \
    public typealias name##C = matrix<T, C, C>;           \
    public typealias name##C##x2 = matrix<T, C, 2>;       \
    public typealias name##C##x3 = matrix<T, C, 3>;       \
    public typealias name##C##x4 = matrix<T, C, 4>;
#define MATRICES(name, T) COLUMNS(name, T, 2) COLUMNS(name, T, 3) COLUMNS(name, T, 4)
MATRICES(mat, float) MATRICES(dmat, double) MATRICES(f16mat, half)

[Differentiable] public matrix<T, C, R> operator*<REAL, int C, int K, int R>(matrix<T, K, R> a, matrix<T, C, K> b)
{
    return mul(b, a);
}
[Differentiable] public vector<T, R> operator*<REAL, int C, int R>(matrix<T, C, R> m, vector<T, C> v) { return mul(v, m); }
[Differentiable] public vector<T, C> operator*<REAL, int C, int R>(vector<T, R> v, matrix<T, C, R> m) { return mul(m, v); }
public bool operator==<T, int N>(vector<T, N> a, vector<T, N> b) { return all(equal(a, b)); }
public bool operator!=<T, int N>(vector<T, N> a, vector<T, N> b) { return any(notEqual(a, b)); }

[__elementwise] __intrinsic_op(eq) public bool equal<T>(T x, T y);
[__elementwise] __intrinsic_op(ne) public bool notEqual<T>(T x, T y);
[__elementwise] public bool lessThan<NUMBER>(T x, T y) { return x < y; }
[__elementwise] public bool lessThanEqual<NUMBER>(T x, T y) { return x <= y; }
[__elementwise] public bool greaterThan<NUMBER>(T x, T y) { return x > y; }
[__elementwise] public bool greaterThanEqual<NUMBER>(T x, T y) { return x >= y; }
[__elementwise] public bool not(bool x) { return !x; }

#define MATHS [__elementwise] [Differentiable] public
MATHS T mix<REAL>(T x, T y, T share) { return lerp(x, y, share); }
MATHS T mix<NUMBER>(T x, T y, bool takesY) { return select(takesY, y, x); }
MATHS T mod<REAL>(T x, T y) { return x - y * floor(x / y); }
MATHS T atan<REAL>(T y, T x) { return atan2(y, x); }
MATHS T inversesqrt<REAL>(T x) { return rsqrt(x); }
MATHS T roundEven<REAL>(T x) { return round(x); }

#define RENAMED(Result, name, Operand, slangs) [__elementwise] public Result name(Operand x) { return Result(slangs(x)); }
RENAMED(int, floatBitsToInt, float, asint) RENAMED(uint, floatBitsToUint, float, asuint)
RENAMED(float, intBitsToFloat, int, asfloat) RENAMED(float, uintBitsToFloat, uint, asfloat)
RENAMED(float, dFdx, float, ddx) RENAMED(float, dFdxFine, float, ddx_fine) RENAMED(float, dFdxCoarse, float, ddx_coarse)
RENAMED(float, dFdy, float, ddy) RENAMED(float, dFdyFine, float, ddy_fine) RENAMED(float, dFdyCoarse, float, ddy_coarse)
#define OF_BITS(T)                                                                         \
    RENAMED(int, bitCount, T, countbits) RENAMED(T, bitfieldReverse, T, reversebits)       \
    RENAMED(int, findLSB, T, firstbitlow) RENAMED(int, findMSB, T, firstbithigh)
OF_BITS(int) OF_BITS(uint)

[Differentiable] public matrix<T, C, R> matrixCompMult<REAL, int C, int R>(matrix<T, C, R> a, matrix<T, C, R> b)
{
    for (int i = 0; i < C; i++) a[i] *= b[i];
    return a;
}
[Differentiable] public matrix<T, C, R> outerProduct<REAL, int C, int R>(vector<T, R> column, vector<T, C> row)
{
    matrix<T, C, R> product;
    for (int i = 0; i < C; i++) product[i] = column * row[i];
    return product;
}

#define REFUSE(name) [__unsupported("GLSL's resources")] public struct name;
#define SHAPES(kind) REFUSE(kind##1D) REFUSE(kind##2D) REFUSE(kind##3D) REFUSE(kind##Cube) REFUSE(kind##2DArray)
SHAPES(sampler) SHAPES(isampler) SHAPES(usampler) SHAPES(image) SHAPES(iimage) SHAPES(uimage)
REFUSE(texture) REFUSE(textureLod) REFUSE(textureSize) REFUSE(texelFetch) REFUSE(imageLoad) REFUSE(imageStore)
REFUSE(imageAtomicAdd) REFUSE(atomicAdd) REFUSE(barrier)
