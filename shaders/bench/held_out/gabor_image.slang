// Image fitting: a pixel is the sum of 96 coloured Gabor wavelets, with gradients for each of them.
//! groups 16
//! buffer wavelets uniform 864 0 1
//! buffer photo uniform 16384 0 1
//! buffer grads zeros 864
//! buffer losses zeros 4096
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> wavelets;
[[vk::binding(1)]] StructuredBuffer<float4> photo;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kWavelets = 96;

[BackwardDerivative(scalarBackward)]
float scalar(int at) { return wavelets[at]; }

void scalarBackward(int at, float d) { grads[at].add(d); }

[Differentiable]
float loss(uint2 pixel)
{
    float3 color = 0;
    [MaxIters(kWavelets)]
    for (int i = 0; i < kWavelets; i++)
    {
        int at = 9 * i;
        float2 d = float2(pixel) / 64 - float2(scalar(at), scalar(at + 1));
        float falloff = (20 + 60 * scalar(at + 2)) * dot(d, d);
        if (falloff > 9)
            continue;
        float phase = 30 * dot(d, float2(scalar(at + 3), scalar(at + 4)) - 0.5) + 6 * scalar(at + 5);
        color += exp(-falloff) * cos(phase) * float3(scalar(at + 6), scalar(at + 7), scalar(at + 8));
    }
    float3 error = color - photo[64 * pixel.y + pixel.x].rgb;
    return dot(error, error);
}

uint2 pixelOf(uint tile, uint2 inTile) { return 16 * uint2(tile % 4, tile / 4) + inTile; }

[shader("compute")] [numthreads(16, 16, 1)]
void primal(uint3 tile: SV_GroupID, uint3 inTile: SV_GroupThreadID)
{
    uint2 pixel = pixelOf(tile.x, inTile.xy);
    losses[64 * pixel.y + pixel.x] = loss(pixel);
}

[shader("compute")] [numthreads(16, 16, 1)]
void gradient(uint3 tile: SV_GroupID, uint3 inTile: SV_GroupThreadID) { bwd_diff(loss)(pixelOf(tile.x, inTile.xy), 1.0); }
