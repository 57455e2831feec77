import ombre;

[Differentiable] float3 shade(float3 albedo, float roughness) { return albedo * roughness * roughness; }
[Differentiable] double3 twist(double3 a, double3 b, double k) { return cross(a, b) * k + a * dot(a, b); }
[Differentiable] float2 transform(float2x3 m, float3 v) { return mul(m, v); }
[Differentiable] half halve(half x, half y) { return x * y / 2; }

struct Light : IDifferentiable
{
    double2 position;
    double power;
    int kind;
}

struct Rig : IDifferentiable
{
    Light lights[2];
    no_diff double ambient;
}

[Differentiable] double received(Light light, double2 at)
{
    return light.kind * light.power / (1 + dot(at - light.position, at - light.position));
}

[Differentiable] double lit(Rig rig, double2 at)
{
    return rig.ambient + received(rig.lights[0], at) + received(rig.lights[1], at);
}

[Differentiable] Light brighter(Light light)
{
    light.power *= light.power;
    return light;
}

[Differentiable] bool split(float x, out float square, inout float total)
{
    square = x * x;
    total += 3 * x;
    return x > 0;
}

[Differentiable] double2 lookUp(DiffBuffer<double2> table, uint i, double t) { return table[i] * t * table[i + 1]; }

struct Term : IDifferentiable
{
    float weight;
    float2 direction;
}

DiffBuffer<Term> terms;
uniform float gain;

[Differentiable] float series(float2 x)
{
    float sum = 0;
    for (int i = 0; i < terms.getCount(); i++)
        sum += terms[i].weight * dot(terms[i].direction, x);
    return gain * sum;
}

struct Scaler<let N : int>
{
    float factor;
    float apply(float x) { return N * factor * x; }
}

uint8_t next(uint8_t x) { return x + 1; }
float peek(float* values, int i) { return values[i]; }
float texel(Texture2D<float> image, SamplerState how, float2 at) { return image.SampleLevel(how, at, 0); }

[shader("compute")] [numthreads(2, 1, 1)]
void accumulate(uint i : SV_DispatchThreadID, StructuredBuffer<float3> points, RWStructuredBuffer<float> sums,
                uniform float scale)
{
    sums[i] += scale * dot(points[i], 1);
    if (i == 0)
        printf("scale %.1f\n", scale);
}

[Differentiable] double cubeInPlace(RWDiffBuffer<double> state, uint i, double by)
{
    double old = state[i];
    state[i] = old * old * old * by;
    return old * by;
}

[Differentiable] float blend(DiffBuffer<float> tables[2], uint i) { return tables[0][i] * tables[1][i]; }

[Differentiable] float squares(float2 weights[200], float2 x)
{
    float sum = 0;
    for (int i = 0; i < 200; i++)
        sum += pow(dot(weights[i], x), 2);
    return sum;
}

void scribble(RWStructuredBuffer<float> values, float* pointer, int64_t far, uint64_t address)
{
    float local[40] = {};
    local[int(far)] = 1;
    values[uint(far)] = local[int(far) / 2];
    pointer[far] = 1;
    *(float*)address = 1;
}
