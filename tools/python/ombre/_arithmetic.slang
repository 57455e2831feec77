// What an ombre.array can do by itself. T is the type of its numbers, and Wide is what they are summed in.

import ombre;

#if FLOATS
#define Source DiffBuffer
#define Target RWDiffBuffer
#define DIFFERENTIABLE [Differentiable]
#else
#define Source StructuredBuffer
#define Target RWStructuredBuffer
#define DIFFERENTIABLE
#endif

DIFFERENTIABLE T add(T a, T b) { return a + b; }
DIFFERENTIABLE T subtract(T a, T b) { return a - b; }
DIFFERENTIABLE T multiply(T a, T b) { return a * b; }
DIFFERENTIABLE T negate(T a) { return T(0) - a; }
DIFFERENTIABLE T absolute(T a) { return abs(a); }
DIFFERENTIABLE Wide widen(T a) { return Wide(a); }

/// Each axis of a slice adds its own part to the index.
uint indexOf<let N : int>(int parts[N])
{
    int index = 0;
    [ForceUnroll] for (int i = 0; i < N; i++) index += parts[i];
    return index;
}

DIFFERENTIABLE T gather<let N : int>(Source<T> values, int at[N]) { return values[indexOf(at)]; }
DIFFERENTIABLE void scatter<let N : int>(Target<T> values, int at[N], T value) { values[indexOf(at)] = value; }

static const uint kRun = 16;

/// The sum of a run along the middle axis of an array of the shape (any, count, inner).
DIFFERENTIABLE T sumRun(Source<T> values, uint3 at, uint count, uint inner)
{
    T sum = T(0);
    [ForceUnroll] for (uint i = 0; i < kRun; i++)
    {
        let term = at.y * kRun + i;
        if (term < count) sum += values[(at.z * count + term) * inner + at.x];
    }
    return sum;
}

#if FLOATS
[Differentiable] T divide(T a, T b) { return a / b; }
[Differentiable] T narrow(Wide a) { return T(a); }

/// A whole exponent takes a base that is not positive, which a shader's `pow` does not.
[Differentiable] T power(T a, T b)
{
    if (a == T(0) && b <= T(0)) return b == T(0) ? T(1) : T(1) / a;
    let size = pow(a < T(0) && b == floor(b) ? -a : a, b);
    return a < T(0) && b != T(2) * floor(b / T(2)) ? -size : size;
}

/// `rate` and `unbias` correct for the averages having started at zero.
void adam(RWStructuredBuffer<T> values, RWStructuredBuffer<Wide> means, RWStructuredBuffer<Wide> squares, uint i,
          T gradient, Wide rate, Wide unbias, vector<Wide, 2> weights, Wide epsilon)
{
    let slope = Wide(gradient);
    let mean = means[i] + weights.x * (slope - means[i]);
    let square = squares[i] + weights.y * (slope * slope - squares[i]);
    means[i] = mean;
    squares[i] = square;
    values[i] = T(Wide(values[i]) - rate * mean / (sqrt(square * unbias) + epsilon));
}
#endif
