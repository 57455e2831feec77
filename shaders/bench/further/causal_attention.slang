// Transformers: one query attends to the up to 64 keys before it, by a softmax with a running maximum.
//! groups 64
//! buffer tokens uniform 98304 -1 1
//! buffer upstream uniform 32768 -1 1
//! buffer grads zeros 98304
//! buffer outputs zeros 32768
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> tokens;
[[vk::binding(1)]] StructuredBuffer<float> upstream;
[[vk::binding(2)]] RWByteAddressBuffer grads;
[[vk::binding(3)]] RWStructuredBuffer<float> outputs;

static const int kContext = 64;
static const int kWidth = 8;

enum Role { Query, Key, Value }

uint indexOf(uint token, Role role, int channel) { return (3 * token + uint(role)) * kWidth + channel; }

[BackwardDerivative(loadBackward)]
float load(uint token, Role role, int channel) { return tokens[indexOf(token, role, channel)]; }

void loadBackward(uint token, Role role, int channel, float d)
{
    grads.InterlockedAddF32(4 * indexOf(token, role, channel), d);
}

[Differentiable]
void attend(uint token, out float mixed[kWidth])
{
    float query[kWidth];
    [ForceUnroll]
    for (int c = 0; c < kWidth; c++)
    {
        query[c] = load(token, Role.Query, c) * rsqrt(float(kWidth));
        mixed[c] = 0;
    }
    float top = -30;
    float total = 0;
    [MaxIters(kContext)]
    for (uint back = 0; back < 1 + token % kContext; back++)
    {
        uint other = token - back;
        float score = 0;
        [ForceUnroll]
        for (int c = 0; c < kWidth; c++)
            score += query[c] * load(other, Role.Key, c);
        float newTop = max(top, detach(score));
        float decay = exp(top - newTop);
        float weight = exp(score - newTop);
        total = total * decay + weight;
        [ForceUnroll]
        for (int c = 0; c < kWidth; c++)
            mixed[c] = mixed[c] * decay + weight * load(other, Role.Value, c);
        top = newTop;
    }
    [ForceUnroll]
    for (int c = 0; c < kWidth; c++)
        mixed[c] /= total;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    float mixed[kWidth];
    attend(id.x, mixed);
    for (int c = 0; c < kWidth; c++)
        outputs[kWidth * id.x + c] = mixed[c];
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    float seed[kWidth];
    for (int c = 0; c < kWidth; c++)
        seed[c] = upstream[kWidth * id.x + c];
    bwd_diff(attend)(id.x, seed);
}
