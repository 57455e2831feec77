// Gaussian splatting, colour stage: degree-3 spherical harmonics seen from a camera, under a Huber loss.
//! groups 1024
//! buffer splats uniform 3342336 -0.5 0.5
//! buffer targets uniform 196608 0 1
//! buffer grads zeros 3342336
//! buffer colors zeros 196608
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> splats;
[[vk::binding(1)]] StructuredBuffer<float> targets;
[[vk::binding(2)]] RWStructuredBuffer<float> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> colors;

static const int kStride = 51;
static const float3 kEye = float3(0.4, -0.3, -1.2);

struct Splat : IDifferentiable
{
    float3 mean;
    float3 sh[16];
}

float3 read3(StructuredBuffer<float> from, uint at) { return float3(from[at], from[at + 1], from[at + 2]); }

void write3(RWStructuredBuffer<float> to, uint at, float3 v)
{
    to[at] = v.x;
    to[at + 1] = v.y;
    to[at + 2] = v.z;
}

Splat loadSplat(uint i)
{
    Splat splat;
    splat.mean = read3(splats, kStride * i);
    for (int k = 0; k < 16; k++)
        splat.sh[k] = read3(splats, kStride * i + 3 + 3 * k);
    return splat;
}

[Differentiable]
float3 viewColor(Splat s, no_diff float3 eye, int degree)
{
    float3 d = normalize(s.mean - eye);
    float3 q = d * d;
    float3 color = 0.282095 * s.sh[0];
    if (degree >= 1)
        color += 0.488603 * (d.z * s.sh[2] - d.y * s.sh[1] - d.x * s.sh[3]);
    if (degree >= 2)
    {
        color += 1.092548 * (d.x * d.y * s.sh[4] - d.y * d.z * s.sh[5] - d.x * d.z * s.sh[7]);
        color += 0.315392 * (3 * q.z - 1) * s.sh[6] + 0.546274 * (q.x - q.y) * s.sh[8];
    }
    if (degree >= 3)
    {
        color -= 0.590044 * (d.y * (3 * q.x - q.y) * s.sh[9] + d.x * (q.x - 3 * q.y) * s.sh[15]);
        color += d.z * (2.890611 * d.x * d.y * s.sh[10] + 1.445306 * (q.x - q.y) * s.sh[14]);
        color -= 0.457046 * (5 * q.z - 1) * (d.y * s.sh[11] + d.x * s.sh[13]);
        color += 0.373176 * d.z * (5 * q.z - 3) * s.sh[12];
    }
    return max(color + 0.5, 0.0);
}

// One batch of splats in eight is young, and has not yet unlocked its last band.
int degreeOf(uint i) { return i / 256 % 8 == 0 ? 2 : 3; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    write3(colors, 3 * id.x, viewColor(loadSplat(id.x), kEye, degreeOf(id.x)));
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var splat = diffPair(loadSplat(id.x));
    float3 residual = viewColor(splat.p, kEye, degreeOf(id.x)) - read3(targets, 3 * id.x);
    bwd_diff(viewColor)(splat, kEye, degreeOf(id.x), clamp(residual, -0.25, 0.25));
    write3(grads, kStride * id.x, splat.d.mean);
    for (int k = 0; k < 16; k++)
        write3(grads, kStride * id.x + 3 + 3 * k, splat.d.sh[k]);
}
