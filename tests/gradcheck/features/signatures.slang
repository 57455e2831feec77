// Every way in which a value can enter or leave a function.
//! check --samples 6 --effects --threads 3
struct Ray : IDifferentiable
{
    float3 origin;
    no_diff float weight;
    int bounces;
    float2 uv[2];

    [Differentiable] float reach(float t) { return length(origin * t) * weight + uv[bounces % 2].y; }
    [Differentiable] [mutating] void advance(float3 by) { origin *= by; bounces++; }
}

struct Lookup : IDifferentiable
{
    no_diff StructuredBuffer<float2> table;
    float gain;
}

struct Settings { float3x2 mix; StructuredBuffer<float> levels; }

uniform float exposure;
uniform float4* palette;
ParameterBlock<Settings> settings;
[[vk::push_constant]] ConstantBuffer<Ray> pushed;
static float tint = 0.5 * exposure;

[Differentiable] float2x3 shapes(float2x3 m, float3 v[2], half h, double d) { return m * float(h * d) * v[0].y * v[1].z; }
[Differentiable] void directions(float a, out float2 b, inout Ray c, no_diff inout float d, out int e)
{
    b = a * c.uv[1];
    c.origin *= a * d;
    d += 1;
    e = c.bounces;
}
[Differentiable] float stopped(float x, no_diff float y, bool flip) { return (flip ? detach(x) : y) * x; }
[Differentiable] float resources(Lookup from, float* scales, int i) { return from.table[i].y * from.gain * from.gain * scales[2 * i]; }
[Differentiable] float3 globals(float2 x, uint i) { return mul(settings.mix, x) * settings.levels[i] * tint * palette[i].rgb * pushed.origin; }
[Differentiable] float manyInputs(float xs[100])
{
    float sum = 0;
    for (int i = 0; i < 99; i++)
        sum += sin(xs[i]) * xs[i + 1];
    return sum;
}
