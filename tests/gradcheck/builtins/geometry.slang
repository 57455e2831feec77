// Functions of whole vectors and matrices: in each width, and then for very short and very long vectors.
//! check -DT=half --samples 12
//! check -DT=float --samples 12
//! check -DT=double --samples 12
//! check -DT=float --samples 6 --range -1e-5:1e-5
//! check -DT=float --samples 6 --range -1e4:1e4
typealias V2 = vector<T, 2>;
typealias V3 = vector<T, 3>;
typealias V4 = vector<T, 4>;
typealias M23 = matrix<T, 2, 3>;
typealias M34 = matrix<T, 3, 4>;

[Differentiable] V3 dotOf(T a, V2 b, V4 c, V4 d) { return V3(dot(a, a), dot(b, c.xy), dot(c, d)); }
[Differentiable] V3 crossOf(V3 a, V3 b) { return cross(a, b); }
[Differentiable] V3 lengthOf(T a, V2 b, V4 c) { return V3(length(a), length(b), length(c)); }
[Differentiable] V2 distanceOf(T a, T b, V3 c, V3 d) { return V2(distance(a, b), distance(c, d)); }
[Differentiable] V4 normalizeOf(T a, V3 b) { return V4(normalize(a), normalize(b)); }
[Differentiable] V3 reflectOf(V3 incident, V3 normal) { return reflect(incident, normal); }
[Differentiable] V3 refractOf(V3 incident, V3 normal, T eta) { return refract(normalize(incident), normalize(normal), eta); }
[Differentiable] V3 faceforwardOf(V3 normal, V3 incident, V3 reference) { return faceforward(normal, incident, reference); }
[Differentiable] V4 dstOf(V4 a, V4 b) { return dst(a, b); }
[Differentiable] float4 litOf(float3 x) { return lit(x.x, frac(x.y), 1 + frac(x.z)); }

[Differentiable] V2 matrixTimesVector(M23 m, V3 v) { return mul(m, v); }
[Differentiable] V3 vectorTimesMatrix(V2 v, M23 m) { return mul(v, m); }
[Differentiable] matrix<T, 2, 4> matrixTimesMatrix(M23 a, M34 b) { return mul(a, b); }
[Differentiable] M23 scalarProducts(T s, V3 v, M23 m) { return mul(mul(mul(s, v), mul(v, s)), mul(m, mul(s, s))); }
[Differentiable] matrix<T, 3, 2> transposeOf(M23 m) { return transpose(m); }
[Differentiable] T determinantOf2(matrix<T, 2, 2> m) { return determinant(m); }
[Differentiable] T determinantOf3(matrix<T, 3, 3> m) { return determinant(m); }
[Differentiable] T determinantOf4(matrix<T, 4, 4> m) { return determinant(m); }

[Differentiable] M23 operators(M23 a, M23 b, T s) { return -a * b + s / (b * b + s * s) - a % (abs(b) + abs(s)); }
[Differentiable] double conversions(T a, float b) { return double(a) * double(T(b)) + float(a); }
