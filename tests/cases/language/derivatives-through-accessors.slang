// Properties, subscripts, constructors and operators all differentiate.
//! buffer result zeros 5
import imports.output;

struct Polar : IDifferentiable
{
    float radius;
    float values[2];
    int id;
    [Differentiable] __init(float r) { radius = r; values = { r * r, 1 }; id = 0; }
    property float area { [Differentiable] get { return radius * radius; } [Differentiable] set { radius = sqrt(newValue); } }
    __subscript(int i) -> float { [Differentiable] get { return values[i]; } [Differentiable] set { values[i] = newValue; } }
}
[Differentiable] Polar operator*(Polar a, float k) { return Polar(a.radius * k); }
[Differentiable] float f(float x)
{
    var polar = Polar(x) * 2;
    polar.area *= 4;
    polar[1] += polar.radius;
    return polar[0] * polar[1];
}
struct Base : IDifferentiable { float a; }
struct Derived : Base { float b; int n; }
[Differentiable] float g(Derived d) { return d.a * d.b; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    // f = 4x^2 (1 + 4x)
    var x = diffPair(late(2.0));
    bwd_diff(f)(x, 1);
    put(x.d); put(fwd_diff(f)(diffPair(2.0, 1.0)).d);
    //! expect result = 208 208
    var derived = diffPair(Derived(Base(2), 3, 0));
    bwd_diff(g)(derived, 1);
    put(derived.d.a); put(derived.d.b);
    //! expect result = 3 2
}
