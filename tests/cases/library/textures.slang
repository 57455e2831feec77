// Fetches, filters, gathers, writes and sizes.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! texture grey 2 2 1 2 = 1 2 3 4 10
//! texture layers 1 1 2 1 = 1 2 3 4 5 6 7 8
//! texture volume 1 1 2 1 = 2 6
//! texture written 2 1 1 1 = 1 2 0 0
//! texture counts:int 2 1 1 1 = 5 -3
//! sampler smooth linear clamp
//! expect verdict = 1 0 0
//! expect written = 1 2 2 4
//! expect counts:int = 7 4
#include "checks.slangh"

Texture2D<float> grey;
Texture2DArray layers;
Texture3D<float> volume;
[format("rg32f")] RWTexture2D<float2> written;
RWTexture2D<int> counts;
SamplerState smooth;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    NEAR(float3(grey[uint2(1, 0)], grey.Load(int3(0, 0, 1)), grey.Load(int3(0, 0, 0), int2(0, 1))), float3(2, 10, 3));
    NEAR(float2(grey.mips[1][uint2(0)], grey.mips[0][uint2(1)]), float2(10, 4));
    NEAR(grey.SampleLevel(smooth, float2(0.5, 0.5), 0), 2.5);
    NEAR(grey.SampleLevel(smooth, float2(0.25, 0.25), 0, int2(1, 1)), 4);
    NEAR(grey.SampleGrad(smooth, float2(0.25, 0.25), float2(1, 0), float2(0, 1)), 10);
    NEAR(grey.Gather(smooth, float2(0.5, 0.5)), float4(3, 4, 2, 1));
    NEAR(layers.SampleLevel(smooth, float3(0.5, 0.5, 1), 0), float4(5, 6, 7, 8));
    NEAR(volume.SampleLevel(smooth, float3(0.5), 0), 4);

    uint width, height, count;
    grey.GetDimensions(1, width, height, count);
    HOLDS(uint3(width, height, count) == uint3(1, 1, 2));
    layers.GetDimensions(width, height, count);
    HOLDS(count == 2);
    float2 size;
    written.GetDimensions(size.x, size.y);
    NEAR(size, float2(2, 1));

    written[uint2(1, 0)] = 2 * written[uint2(0, 0)];
    int found;
    InterlockedAdd(counts[uint2(0, 0)], 2);
    counts.InterlockedMax(uint2(1, 0), 1, found);
    HOLDS(found == -3);
    counts.InterlockedCompareStore(uint2(1, 0), 1, 4);
}
