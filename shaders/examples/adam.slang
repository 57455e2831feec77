// One step of the Adam optimiser, over any buffer of floats. It clears the gradients for the next.

[shader("compute")] [numthreads(64, 1, 1)]
void step(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> values, RWStructuredBuffer<float> gradients,
          RWStructuredBuffer<float2> moments, StructuredBuffer<float> rates, uniform float number, uniform float scale)
{
    if (i >= values.getCount())
        return;
    let decay = float2(0.9, 0.99);
    moments[i] = lerp(float2(gradients[i], gradients[i] * gradients[i]), moments[i], decay);
    let unbiased = moments[i] / (1 - pow(decay, number));
    values[i] -= scale * rates[i % rates.getCount()] * unbiased.x / (sqrt(unbiased.y) + 1e-8);
    gradients[i] = 0;
}
