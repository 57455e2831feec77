// Overloaded operators, and those that the arithmetic interfaces bring.
//! buffer result zeros 16
import imports.output;

struct Complex
{
    float re, im;
    float operator()(float t) { return re + t * im; }
}
Complex operator*(Complex a, Complex b) { return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re }; }
Complex operator-(Complex a) { return { -a.re, -a.im }; }
void operator+=(inout Complex a, float b) { a.re += b; }
struct Rank : IComparable
{
    int value;
    bool equals(Rank other) { return value == other.value; }
    bool lessThan(Rank other) { return value < other.value; }
    bool lessThanOrEquals(Rank other) { return value <= other.value; }
}
T polynomial<T : IArithmetic>(T x) { return x * x - T(1); }
T mixBits<T : IInteger>(T a, T b) { return (a << 2) ^ ~b; }
T halve<T : IFloat>(T x) { return x.scale(0.5); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Complex z = { 1, 2 };
    z *= -z;
    z += 10;
    put(z.re); put(z.im); put(z(2));
    //! expect result = 13 -4 5
    put(Rank(1) < Rank(2)); put(Rank(1) >= Rank(2)); put(Rank(1) != Rank(1));
    //! expect result = 1 0 0
    put(polynomial(3)); put(polynomial(float2(2, 4))); put(mixBits(1, -3)); put(halve(float2(1, 3)));
    //! expect result = 8 3 15 6 0.5 1.5
    put(int8_t.minValue); put(uint16_t.maxValue); put(float.getPi());
    //! expect result = -128 65535 3.14159
}
