// Functions of whole vectors and matrices.

#include "bounds.slangh"

#define TRUTH(name, op)                                          \
    [Differentiable] bool name<SCALAR>(T x) { return bool(x); }  \
    [Differentiable] bool name<SCALAR, int N>(VECTOR x)          \
    {                                                            \
        bool result = bool(x[0]);                                \
        $for (i in Range(1, N)) result = op(result, bool(x[i])); \
        return result;                                           \
    }                                                            \
    [Differentiable] bool name<SCALAR, int R, int C>(MATRIX x)   \
    {                                                            \
        bool result = name(x[0]);                                \
        $for (i in Range(1, R)) result = op(result, name(x[i])); \
        return result;                                           \
    }
TRUTH(any, or)
TRUTH(all, and)

// Products.

[Differentiable] T dot<NUMBER>(T x, T y) { return x * y; }
[Differentiable] T dot<NUMBER, int N>(VECTOR x, VECTOR y)
{
    let products = x * y;
    T sum = products[0];
    $for (i in Range(1, N)) sum += products[i];
    return sum;
}

[Differentiable] vector<T, 3> cross<NUMBER>(vector<T, 3> x, vector<T, 3> y) { return x.yzx * y.zxy - x.zxy * y.yzx; }

[Differentiable] VECTOR mul<NUMBER, int N, int C>(matrix<T, N, C> x, vector<T, C> y)
{
    VECTOR product;
    $for (i in Range(N)) product[i] = dot(x[i], y);
    return product;
}
[Differentiable] VECTOR mul<NUMBER, int R, int N>(vector<T, R> x, matrix<T, R, N> y)
{
    VECTOR product = x[0] * y[0];
    $for (i in Range(1, R)) product += x[i] * y[i];
    return product;
}
[Differentiable] MATRIX mul<NUMBER, int R, int N, int C>(matrix<T, R, N> x, matrix<T, N, C> y)
{
    MATRIX product;
    $for (i in Range(R)) product[i] = mul(x[i], y);
    return product;
}
[Differentiable] T mul<NUMBER, int N>(VECTOR x, VECTOR y) { return dot(x, y); }
[Differentiable] T mul<NUMBER>(T x, T y) { return x * y; }
[Differentiable] VECTOR mul<NUMBER, int N>(VECTOR x, T y) { return x * y; }
[Differentiable] VECTOR mul<NUMBER, int N>(T x, VECTOR y) { return x * y; }
[Differentiable] MATRIX mul<NUMBER, int R, int C>(MATRIX x, T y) { return x * y; }
[Differentiable] MATRIX mul<NUMBER, int R, int C>(T x, MATRIX y) { return x * y; }

[Differentiable] matrix<T, C, R> transpose<SCALAR, int R, int C>(MATRIX x)
{
    matrix<T, C, R> result;
    $for (i in Range(R)) $for (j in Range(C)) result[j][i] = x[i][j];
    return result;
}

[Differentiable] T determinant<NUMBER, int N>(matrix<T, N, N> m)
{
    if (N == 1) return m[0][0];
    else if (N == 2) return __minor(m, 0, 0, 1);
    else if (N == 3)
        return m[0][0] * __minor(m, 1, 1, 2) - m[0][1] * __minor(m, 1, 0, 2) + m[0][2] * __minor(m, 1, 0, 1);
    else
        return __minor(m, 0, 0, 1) * __minor(m, 2, 2, 3) - __minor(m, 0, 0, 2) * __minor(m, 2, 1, 3) +
               __minor(m, 0, 0, 3) * __minor(m, 2, 1, 2) + __minor(m, 0, 1, 2) * __minor(m, 2, 0, 3) -
               __minor(m, 0, 1, 3) * __minor(m, 2, 0, 2) + __minor(m, 0, 2, 3) * __minor(m, 2, 0, 1);
}
// The determinant of two columns of a row and the row below it.
[Differentiable] T __minor<NUMBER, int N>(matrix<T, N, N> m, int row, int left, int right)
{
    return m[row][left] * m[row + 1][right] - m[row][right] * m[row + 1][left];
}

// Lengths and directions.

// The square of an ordinary half is not one, so these work on floats.
[Differentiable] float __squareOfHalves<REAL, int N>(VECTOR x) { return dot(vector<float, N>(x), vector<float, N>(x)); }

[Differentiable] T length<REAL, int N>(VECTOR x) { return sizeof(T) < 4 ? T(sqrt(__squareOfHalves(x))) : sqrt(dot(x, x)); }
[Differentiable] T length<REAL>(T x) { return abs(x); }
[Differentiable] T distance<REAL, int N>(VECTOR x, VECTOR y) { return length(x - y); }
[Differentiable] T distance<REAL>(T x, T y) { return abs(x - y); }
[Differentiable] VECTOR normalize<REAL, int N>(VECTOR x)
{
    return sizeof(T) < 4 ? VECTOR(vector<float, N>(x) * rsqrt(__squareOfHalves(x))) : x * rsqrt(dot(x, x));
}
[Differentiable] T normalize<REAL>(T x) { return x / abs(x); }

#define OPTICS(V, ...)                                                             \
    [Differentiable] V faceforward<__VA_ARGS__>(V normal, V incident, V reference) \
    {                                                                              \
        return select(dot(reference, incident) < T(0), normal, -normal);           \
    }                                                                              \
    [Differentiable] V reflect<__VA_ARGS__>(V incident, V normal)                  \
    {                                                                              \
        return incident - T(2) * dot(normal, incident) * normal;                   \
    }                                                                              \
    [Differentiable] V refract<__VA_ARGS__>(V incident, V normal, T eta)           \
    {                                                                              \
        let cosine = dot(normal, incident);                                        \
        let k = T(1) - eta * eta * (T(1) - cosine * cosine);                       \
        let bent = eta * incident - (eta * cosine + sqrt(max(k, T(0)))) * normal;  \
        return select(k < T(0), V(T(0)), bent);                                    \
    }
OPTICS(VECTOR, REAL, int N)
OPTICS(T, REAL)

// Fixed-function lighting.

[Differentiable] vector<T, 4> dst<REAL>(vector<T, 4> x, vector<T, 4> y)
{
    return vector<T, 4>(T(1), x.y * y.y, x.z, y.w);
}
[Differentiable] float4 lit(float nDotL, float nDotH, float shininess)
{
    return float4(1, max(nDotL, 0.0), nDotL < 0 || nDotH < 0 ? 0 : pow(nDotH, shininess), 1);
}
