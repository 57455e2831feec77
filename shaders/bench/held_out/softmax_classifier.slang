// Classification: a linear layer from twelve features to ten classes, under a cross-entropy loss.
//! groups 64
//! buffer weights uniform 130 -1 1
//! buffer features uniform 98304 -1 1
//! buffer grads zeros 130
//! buffer losses zeros 8192
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> weights;
[[vk::binding(1)]] StructuredBuffer<float> features;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kFeatures = 12;
static const int kClasses = 10;

[BackwardDerivative(weightBackward)]
float weight(int at) { return weights[at]; }

void weightBackward(int at, float d) { grads[at].add(d); }

[Differentiable]
float loss(uint example)
{
    float logits[kClasses];
    float top = -1e9;
    [MaxIters(kClasses)]
    for (int c = 0; c < kClasses; c++)
    {
        float logit = weight(kFeatures * kClasses + c);
        [ForceUnroll]
        for (int i = 0; i < kFeatures; i++)
            logit += weight(kFeatures * c + i) * features[kFeatures * example + i];
        logits[c] = logit;
        top = max(top, detach(logit));
    }
    float total = 0;
    [MaxIters(kClasses)]
    for (int c = 0; c < kClasses; c++)
        total += exp(logits[c] - top);
    return top + log(total) - logits[example * 7 % kClasses];
}

[shader("compute")] [numthreads(128, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(id.x); }

[shader("compute")] [numthreads(128, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(id.x, 1.0); }
