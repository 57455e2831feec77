// Exposure correction: a pixel slices an affine colour transform out of a 16x16x8 grid, by its place and its brightness.
//! groups 128
//! buffer grid uniform 24576 -1 1
//! buffer colors uniform 32768 0 1
//! buffer upstream uniform 32768 -1 1
//! buffer gridGrads zeros 24576
//! buffer colorGrads zeros 32768
//! buffer image zeros 32768
//! compare gridGrads colorGrads
[[vk::binding(0)]] StructuredBuffer<float> grid;
[[vk::binding(1)]] StructuredBuffer<float4> colors;
[[vk::binding(2)]] StructuredBuffer<float4> upstream;
[[vk::binding(3)]] RWStructuredBuffer<Atomic<float>> gridGrads;
[[vk::binding(4)]] RWStructuredBuffer<float4> colorGrads;
[[vk::binding(5)]] RWStructuredBuffer<float4> image;

// Each coefficient has a volume of its own.
int addressOf(int3 cell, int coefficient) { return ((coefficient * 8 + cell.z) * 16 + cell.y) * 16 + cell.x; }

[BackwardDerivative(coefficientBackward)]
float coefficient(int3 cell, int k) { return grid[addressOf(cell, k)]; }

void coefficientBackward(int3 cell, int k, float d) { gridGrads[addressOf(cell, k)].add(d); }

[Differentiable]
float3 correct(no_diff float2 place, float3 color)
{
    float3 p = float3(15 * place, 6.99 * dot(color, float3(0.299, 0.587, 0.114)));
    int3 base = int3(p);
    float3 f = p - float3(base);
    float3 result = 0;
    [MaxIters(8)]
    for (int corner = 0; corner < 8; corner++)
    {
        int3 offset = (corner >> int3(0, 1, 2)) & 1;
        float3 w = lerp(1 - f, f, float3(offset));
        [ForceUnroll]
        for (int k = 0; k < 12; k++)
            result[k / 4] += w.x * w.y * w.z * coefficient(base + offset, k) * float4(color, 1)[k % 4];
    }
    return result;
}

float2 placeOf(uint i) { return float2(i % 512, i / 512) / 512; }

float3 colorAt(uint i) { return 0.45 + 0.35 * sin(i * float3(0.02, 0.03, 0.05)) + 0.1 * colors[i].rgb; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { image[id.x] = float4(correct(placeOf(id.x), colorAt(id.x)), 1); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var color = diffPair(colorAt(id.x));
    bwd_diff(correct)(placeOf(id.x), color, upstream[id.x].rgb);
    colorGrads[id.x] = float4(color.d, 0);
}
