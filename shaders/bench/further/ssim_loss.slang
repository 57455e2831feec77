// Image loss: structural similarity over a 7x7 Gaussian window, mixed with L1, gradients scattered to the pixels.
//! groups 256
//! buffer rendered uniform 16384 0 1
//! buffer target uniform 16384 0 1
//! buffer grads zeros 16384
//! buffer losses zeros 16384
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> rendered;
[[vk::binding(1)]] StructuredBuffer<float> target;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kSide = 128;
static const int kWindow = 7;
static const float kTaps[kWindow] = { 0.0366, 0.1113, 0.2167, 0.2708, 0.2167, 0.1113, 0.0366 };

[BackwardDerivative(pixelBackward)]
float pixel(int at) { return rendered[at]; }

void pixelBackward(int at, float d) { grads[at].add(d); }

[Differentiable]
float loss(int2 center)
{
    float meanX = 0, meanY = 0, meanXX = 0, meanYY = 0, meanXY = 0;
    [MaxIters(kWindow)]
    for (int row = 0; row < kWindow; row++)
    {
        [MaxIters(kWindow)]
        for (int column = 0; column < kWindow; column++)
        {
            int2 p = center + int2(column, row) - kWindow / 2;
            if (any(p < 0) || any(p >= kSide))
                continue;
            float w = kTaps[row] * kTaps[column];
            float x = pixel(p.y * kSide + p.x);
            float y = target[p.y * kSide + p.x];
            meanX += w * x;
            meanY += w * y;
            meanXX += w * x * x;
            meanYY += w * y * y;
            meanXY += w * x * y;
        }
    }
    float squares = meanX * meanX + meanY * meanY;
    float luminance = (2 * meanX * meanY + 1e-4) / (squares + 1e-4);
    float structure = (2 * (meanXY - meanX * meanY) + 9e-4) / (meanXX + meanYY - squares + 9e-4);
    int at = center.y * kSide + center.x;
    return lerp(abs(pixel(at) - target[at]), 1 - luminance * structure, 0.8);
}

int2 pixelAt(uint group, uint2 local) { return int2(uint2(group % (kSide / 8), group / (kSide / 8)) * 8 + local); }

[shader("compute")] [numthreads(8, 8, 1)]
void primal(uint3 group: SV_GroupID, uint3 local: SV_GroupThreadID)
{
    int2 p = pixelAt(group.x, local.xy);
    losses[p.y * kSide + p.x] = loss(p);
}

[shader("compute")] [numthreads(8, 8, 1)]
void gradient(uint3 group: SV_GroupID, uint3 local: SV_GroupThreadID) { bwd_diff(loss)(pixelAt(group.x, local.xy), 1.0); }
