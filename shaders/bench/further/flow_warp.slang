// Optical flow: a photometric loss through a bicubic warp, with gradients for the flow and the image.
//! groups 1024
//! buffer image uniform 65536 0 1
//! buffer noise uniform 131072 -0.1 0.1
//! buffer imageGrads zeros 65536
//! buffer flowGrads zeros 131072
//! buffer losses zeros 65536
//! compare imageGrads flowGrads
[[vk::binding(0)]] StructuredBuffer<float> image;
[[vk::binding(1)]] StructuredBuffer<float2> noise;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> imageGrads;
[[vk::binding(3)]] RWStructuredBuffer<float2> flowGrads;
[[vk::binding(4)]] RWStructuredBuffer<float> losses;

static const int kSide = 256;

int addressOf(int2 p) { return clamp(p.y, 0, kSide - 1) * kSide + clamp(p.x, 0, kSide - 1); }

[BackwardDerivative(texelBackward)]
float texel(int2 p) { return image[addressOf(p)]; }

void texelBackward(int2 p, float d) { imageGrads[addressOf(p)].add(d); }

[Differentiable]
float4 catmullRom(float t)
{
    return 0.5 * float4(t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2, t * ((4 - 3 * t) * t + 1), (t - 1) * t * t);
}

[Differentiable]
float loss(int2 pixel, float2 flow)
{
    float2 p = float2(pixel) + flow;
    int2 cell = int2(floor(p));
    float4 across = catmullRom(p.x - cell.x), down = catmullRom(p.y - cell.y);
    float warped = 0;
    [ForceUnroll]
    for (int y = 0; y < 4; y++)
    {
        [ForceUnroll]
        for (int x = 0; x < 4; x++)
            warped += across[x] * down[y] * texel(cell + int2(x, y) - 1);
    }
    float error = warped - image[pixel.x * kSide + pixel.y];
    return sqrt(error * error + 1e-2);
}

int2 pixelOf(uint i) { return int2(i % kSide, i / kSide); }

float2 flowAt(uint i) { return 3 * sin(0.03 * float2(pixelOf(i))) + noise[i]; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(pixelOf(id.x), flowAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var flow = diffPair(flowAt(id.x));
    bwd_diff(loss)(pixelOf(id.x), flow, 1.0);
    flowGrads[id.x] = flow.d;
}
