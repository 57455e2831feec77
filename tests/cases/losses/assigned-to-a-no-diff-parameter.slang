// Only the argument is a constant. Each term is (c + 2x)², whose slope is 4 (c + 2x) = 18 at c = x = 1.5.
//! flags -warnings-as-errors all
//! buffer result = 1.5 0 0
//! expect result = 1.5 54 54
RWStructuredBuffer<float> result;
struct Ray : IDifferentiable { float2 origin; }

[Differentiable] void push(inout float position, float velocity) { position += 2 * velocity; }

[Differentiable] float advanced(no_diff float position, no_diff Ray ray, no_diff float pushed, float velocity)
{
    position += 2 * velocity;
    for (int i = 0; i < 2; i++) ray.origin.y += velocity;
    push(pushed, velocity);
    return position * position + ray.origin.y * ray.origin.y + pushed * pushed;
}
[Differentiable] float f(float x) { return advanced(x, Ray(x), x, x); }

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(f)(x, 1);
    result[1] = x.d;
    result[2] = fwd_diff(f)(diffPair(x.p, 1)).d;
}
