// slangc inlines these before it differentiates, so derivatives pass through them. Each slope is at x = 1.5.
//! buffer result = 1.5 0 0 0 0 0 0 0 0 0
//! expect result = _ 4 6.75 3 3.070737 2.25 1 5 7.75 _
RWStructuredBuffer<float> result;

interface ISum : IDifferentiable
{
    [mutating] void add(float v);
    property float factor { get; set; }
}
struct Sum : ISum
{
    float total;
    [ForceInline] [mutating] void add(float v) { total += v * v; }
    property float factor { get { return 1; } set { total *= newValue; } }
}
struct Before : IDifferentiable { float a; int k; float b[2]; }
struct After : IDifferentiable { float a; uint k; float2 b; }

[ForceInline] void exchange<T>(inout T a, inout T b) { T old = a; a = b; b = old; }
void curve(constexpr int k, float v, out float y) { y = k * v * v + sin(v); }
[ForceInline] void square(float v, out float y) { y = v * v; }
float unmarked(float v) { return v * v; }
[ForceInline] void partly(float v, out float y)
{
    result[9] = v;
    y = v + unmarked(v); //! warning `unmarked` is not differentiable
}
[Differentiable] void grow<T : ISum>(inout T sum, float x)
{
    sum.add(x);
    sum.factor = x;
}

[Differentiable] float f<int which>(float x)
{
    Sum sum = { which == 1 ? x : which == 2 ? x * x : 0 };
    float y = 1;
    if (which == 1) sum.add(x);
    if (which == 2) sum.factor = x;
    if (which == 3) { exchange(x, y); y *= y; }
    if (which == 4) curve(1, x, y);
    if (which == 5) { no_diff square(x, y); y *= x; }
    if (which == 6) partly(x, y);
    if (which == 7) { let after = reinterpret<After>(Before(x * x, 1, { 0, x })); y = after.a + after.b.y + bit_cast<float>(x); }
    if (which == 8) { grow(sum, x); y = x; }
    return sum.total + y;
}

void report<int which>()
{
    var x = diffPair(result[0]);
    bwd_diff(f<which>)(x, 1);
    result[which] = 2 * x.d - fwd_diff(f<which>)(diffPair(x.p, 1)).d;
}

[numthreads(1, 1, 1)] void computeMain()
{
    report<1>(); report<2>(); report<3>(); report<4>(); report<5>(); report<6>(); report<7>(); report<8>();
}
