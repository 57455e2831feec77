// Sound matching: 256 samples through three resonant recursive filters and a soft clipper, from nine knobs.
//! groups 32
//! buffer knobs uniform 18432 0.1 0.9
//! buffer audio uniform 512 -1 1
//! buffer grads zeros 18432
//! buffer losses zeros 2048
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> knobs;
[[vk::binding(1)]] StructuredBuffer<float2> audio; // Dry and wanted.
[[vk::binding(2)]] RWStructuredBuffer<float> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kBands = 3;
static const int kSamples = 256;

struct Biquad : IDifferentiable
{
    float3 feedForward;
    float2 feedBack;
    float2 memory;

    [Differentiable]
    static Biquad peaking(float frequency, float quality, float gain)
    {
        float amplitude = exp2(2 * gain - 1);
        float alpha = sin(3 * frequency) / (1 + 4 * quality);
        float middle = -2 * cos(3 * frequency);
        float scale = 1 / (1 + alpha / amplitude);
        return { scale * float3(1 + alpha * amplitude, middle, 1 - alpha * amplitude),
                 scale * float2(middle, 1 - alpha / amplitude), float2(0) };
    }

    [mutating] [Differentiable]
    float process(float x)
    {
        float y = feedForward.x * x + memory.x;
        memory = feedForward.yz * x - feedBack * y + float2(memory.y, 0);
        return y;
    }
}

[Differentiable]
float mismatch(float3x3 settings)
{
    Biquad bands[kBands];
    [ForceUnroll]
    for (int b = 0; b < kBands; b++)
        bands[b] = Biquad.peaking(settings[b].x, settings[b].y, settings[b].z);
    float total = 0;
    [MaxIters(kSamples)]
    for (int n = 0; n < kSamples; n++)
    {
        float x = audio[n].x;
        [ForceUnroll]
        for (int b = 0; b < kBands; b++)
            x = bands[b].process(x);
        float error = x * rsqrt(1 + x * x) - audio[n].y;
        total += error * error;
    }
    return total / kSamples;
}

float3x3 settingsAt(uint voice)
{
    float3x3 settings;
    for (int i = 0; i < 9; i++)
        settings[i / 3][i % 3] = knobs[9 * voice + i];
    return settings;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = mismatch(settingsAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var settings = diffPair(settingsAt(id.x));
    bwd_diff(mismatch)(settings, 1.0);
    for (int i = 0; i < 9; i++)
        grads[9 * id.x + i] = settings.d[i / 3][i % 3];
}
