// Neural material: a 6-8-8-3 network from half-angle features to reflectance, under a logarithmic loss.
//! groups 256
//! buffer weights uniform 155 -0.6 0.6
//! buffer samples uniform 114688 0.02 0.98
//! buffer grads zeros 155
//! buffer result zeros 16384
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> weights;
[[vk::binding(1)]] StructuredBuffer<float> samples;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> result;

[BackwardDerivative(weightBackward)]
float weight(int at) { return weights[at]; }

void weightBackward(int at, float d) { grads[at].add(d); }

interface IActivation
{
    [Differentiable] static float apply(float x);
}

struct Swish : IActivation
{
    [Differentiable] static float apply(float x) { return x / (1 + exp(-x)); }
}

struct Exponential : IActivation
{
    [Differentiable] static float apply(float x) { return exp(min(x, 4.0) - 1); }
}

struct Dense<let In : int, let Out : int, Activation : IActivation>
{
    int offset;

    [Differentiable]
    float[Out] forward(float[In] x)
    {
        float y[Out];
        [MaxIters(Out)]
        for (int row = 0; row < Out; row++)
        {
            int at = offset + row * (In + 1);
            float sum = weight(at + In);
            [ForceUnroll]
            for (int column = 0; column < In; column++)
                sum += weight(at + column) * x[column];
            y[row] = Activation.apply(sum);
        }
        return y;
    }
}

[Differentiable]
float3 reflectance(no_diff float3 light, no_diff float3 view)
{
    float3 h = normalize(light + view);
    float features[6] = { h.x, h.y, h.z, dot(h, light), light.z, view.z };
    Dense<6, 8, Swish> first = { 0 };
    Dense<8, 8, Swish> second = { 56 };
    Dense<8, 3, Exponential> last = { 128 };
    let rgb = last.forward(second.forward(first.forward(features)));
    return float3(rgb[0], rgb[1], rgb[2]) * saturate(light.z);
}

float3 directionAt(uint at)
{
    float radius = sqrt(samples[at]);
    float angle = 6.2831853 * samples[at + 1];
    return float3(radius * cos(angle), radius * sin(angle), sqrt(1 - samples[at]));
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    result[id.x] = dot(reflectance(directionAt(7 * id.x), directionAt(7 * id.x + 2)), float3(0.3, 0.6, 0.1));
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    uint at = 7 * id.x;
    float3 light = directionAt(at);
    float3 view = directionAt(at + 2);
    float3 measured = float3(samples[at + 4], samples[at + 5], samples[at + 6]);
    float3 predicted = reflectance(light, view);
    bwd_diff(reflectance)(light, view, 2 * (log(1 + predicted) - log(1 + measured)) / (1 + predicted));
}
