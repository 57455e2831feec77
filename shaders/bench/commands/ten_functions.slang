// What `ombre check` and `ombre run` are timed on: ten differentiable functions, and a kernel that uses one.
StructuredBuffer<float> inputs;
RWStructuredBuffer<float> slopes;

struct Sphere : IDifferentiable
{
    float3 center;
    float radius;
}

[Differentiable]
float softplus(float x) { return log(1 + exp(x)); }

[Differentiable]
float3 toneMap(float3 color) { return color * color / (1 + color * color); }

[Differentiable]
float3 fresnel(float3 base, float cosine) { return base + (1 - base) * pow(0.5 + 0.4 * tanh(cosine), 5); }

[Differentiable]
float3 rotate(float4 quaternion, float3 p)
{
    float4 q = normalize(quaternion);
    return p + 2 * cross(q.xyz, cross(q.xyz, p) + q.w * p);
}

[Differentiable]
float2 project(float4x4 camera, float3 p)
{
    float4 clip = mul(camera, float4(p, 1));
    return clip.xy / (1 + clip.w * clip.w);
}

[Differentiable]
float distanceTo(Sphere sphere, float3 p) { return distance(p, sphere.center) - sphere.radius; }

[Differentiable]
float huber(float error) { return abs(error) < 0.5 ? error * error : abs(error) - 0.25; }

[Differentiable]
float logSumExp(float scores[8])
{
    float sum = 0;
    for (int i = 0; i < 8; i++)
        sum += exp(scores[i]);
    return log(sum);
}

[Differentiable]
void kick(inout float2 state, float stiffness)
{
    state.y -= 0.05 * stiffness * sin(state.x);
    state.x += 0.05 * state.y;
}

[Differentiable]
float swing(float stiffness)
{
    float2 state = float2(1, 0);
    for (int i = 0; i < 20; i++)
        kick(state, stiffness);
    return state.x;
}

[shader("compute")] [numthreads(64, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    var stiffness = diffPair(inputs[id.x]);
    bwd_diff(swing)(stiffness, 1.0);
    slopes[id.x] = stiffness.d;
}
