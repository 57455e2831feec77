// Sky model: single scattering along a view ray, with an inner march to the sun, differentiated by the air's make-up.
//! groups 128
//! buffer settings uniform 8 0.8 1.2
//! buffer rays uniform 24576 0.02 0.98
//! buffer grads zeros 65536
//! buffer image zeros 8192
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> settings;
[[vk::binding(1)]] StructuredBuffer<float> rays;
[[vk::binding(2)]] RWStructuredBuffer<float> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> image;

// Lengths are in kilometres.
static const float kGround = 6360;
static const float kTop = 6420;
static const int kSamples = 12;
static const float3 kLuminance = float3(0.21, 0.72, 0.07);

struct Air : IDifferentiable
{
    float3 rayleigh;
    float mie;
    float2 scaleHeights;
    float anisotropy;
    float exposure;

    [Differentiable]
    float2 density(no_diff float3 p) { return exp(-max(length(p) - kGround, 0.0) / scaleHeights); }
}

float distanceToSpace(float3 p, float3 direction)
{
    float b = dot(p, direction);
    return sqrt(max(b * b - dot(p, p) + kTop * kTop, 0.0)) - b;
}

[Differentiable]
float2 depthToSun(Air air, no_diff float3 p, no_diff float3 sun)
{
    float stride = no_diff distanceToSpace(p, sun) / kSamples;
    float2 depth = 0;
    [MaxIters(kSamples)]
    for (int j = 0; j < kSamples; j++)
        depth += stride * air.density(p + sun * stride * (j + 0.5));
    return depth;
}

[Differentiable]
float3 sky(Air air, no_diff float3 view, no_diff float3 sun)
{
    float3 eye = float3(0, kGround + 0.2, 0);
    float stride = no_diff distanceToSpace(eye, view) / kSamples;
    float mu = dot(view, sun);
    float g = air.anisotropy;
    float2 phase = float2(0.0597 * (1 + mu * mu), 0.0796 * (1 - g * g) / pow(1 + g * g - 2 * g * mu, 1.5));
    float2 viewDepth = 0;
    float3 radiance = 0;
    [MaxIters(kSamples)]
    for (int i = 0; i < kSamples; i++)
    {
        float3 p = eye + view * stride * (i + 0.5);
        float2 amount = stride * air.density(p);
        viewDepth += amount;
        if (dot(p, sun) < 0)
            continue;
        float2 depth = viewDepth - 0.5 * amount + depthToSun(air, p, sun);
        float3 transmittance = exp(-air.rayleigh * depth.x - 1.1 * air.mie * depth.y);
        radiance += transmittance * (air.rayleigh * amount.x * phase.x + air.mie * amount.y * phase.y);
    }
    return 1 - exp(-air.exposure * radiance);
}

Air loadAir()
{
    return { float3(0.0058, 0.0135, 0.0331) * float3(settings[0], settings[1], settings[2]), 0.004 * settings[3],
             float2(8 * settings[4], 1.2 * settings[5]), 0.7 * settings[6], 20 * settings[7] };
}

float3 viewAt(uint i) { return normalize(float3(2 * rays[3 * i] - 1, rays[3 * i + 1], 0.5)); }

float3 sunAt(uint i) { return normalize(float3(1, rays[3 * i + 2], 0)); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { image[id.x] = dot(sky(loadAir(), viewAt(id.x), sunAt(id.x)), kLuminance); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var air = diffPair(loadAir());
    bwd_diff(sky)(air, viewAt(id.x), sunAt(id.x), kLuminance);
    float row[8] = { air.d.rayleigh.r, air.d.rayleigh.g, air.d.rayleigh.b, air.d.mie,
                     air.d.scaleHeights.x, air.d.scaleHeights.y, air.d.anisotropy, air.d.exposure };
    for (int k = 0; k < 8; k++)
        grads[8 * id.x + k] = row[k];
}
