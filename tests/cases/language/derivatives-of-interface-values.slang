// A pair of an interface value, and of its associated types, keeps the type that it holds.
//! buffer result zeros 5
import imports.output;

interface ICurve : IDifferentiable
{
    associatedtype Sample : IReadable;
    [Differentiable] Sample sample(float t);
    [Differentiable] [mutating] void stretch(float by);
}
interface IReadable : IDifferentiable { [Differentiable] float read(); }
struct Value : IReadable { float v; [Differentiable] float read() { return v; } }
struct Squared : IReadable { int unused; float v; [Differentiable] float read() { return v * v; } }
struct Line : ICurve
{
    typealias Sample = Value;
    float slope;
    [Differentiable] Value sample(float t) { return { slope * t }; }
    [Differentiable] [mutating] void stretch(float by) { slope *= by; }
}
struct Parabola : ICurve
{
    typealias Sample = Squared;
    float shift;
    [Differentiable] Squared sample(float t) { return { 0, t + shift }; }
    [Differentiable] [mutating] void stretch(float by) { shift += by; }
}
[Differentiable] float height(ICurve curve, float t)
{
    curve.stretch(t);
    return curve.sample(t).read();
}
float slopeOf(int kind)
{
    ICurve curve = Line(3);
    if (kind == 1) curve = Parabola(1);
    var pair = diffPair(curve);
    var t = diffPair(2.0);
    bwd_diff(height)(pair, t, 1);
    put(t.d);
    if (let line = pair.d as Line) return line.slope;
    return (pair.d as Parabola).value.shift;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    // 3 t^2, and (2 t + 1)^2
    put(slopeOf(late(0))); put(slopeOf(late(1)));
    //! expect result = 12 4 20 10
}
