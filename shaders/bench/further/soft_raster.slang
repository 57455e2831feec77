// Mesh fitting: 32 triangles cover a pixel by their signed distance and are mixed by depth, through pointers.
//! groups 64
//! buffer mesh uniform 384 0.05 0.95
//! buffer grads zeros 384
//! buffer losses zeros 4096
//! push &mesh &grads &losses 32 0.02
//! compare grads
struct Scene
{
    float4* vertices; // Screen position, depth and brightness.
    Atomic<float>* grads;
    float* losses;
    int triangles;
    float softness;
}

[[vk::push_constant]] ConstantBuffer<Scene> scene;

[BackwardDerivative(vertexBackward)]
float4 vertex(int i) { return scene.vertices[i]; }

void vertexBackward(int i, float4 d)
{
    [ForceUnroll]
    for (int c = 0; c < 4; c++)
        scene.grads[4 * i + c].add(d[c]);
}

[Differentiable]
float cross2(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

[Differentiable]
float distanceToEdge(float2 p, float2 a, float2 b)
{
    float2 edge = b - a;
    float2 gap = p - a - edge * saturate(dot(p - a, edge) / dot(edge, edge));
    return sqrt(dot(gap, gap) + 1e-6);
}

[Differentiable]
float loss(no_diff float2 p)
{
    float uncovered = 1;
    float shade = 0;
    float weights = 1e-2;
    [MaxIters(32)]
    for (int t = 0; t < scene.triangles; t++)
    {
        float4 a = vertex(3 * t), b = vertex(3 * t + 1), c = vertex(3 * t + 2);
        float area = cross2(b.xy - a.xy, c.xy - a.xy);
        if (abs(area) < 0.01)
            continue;
        float3 bary = float3(cross2(b.xy - p, c.xy - p), cross2(c.xy - p, a.xy - p), cross2(a.xy - p, b.xy - p)) / area;
        float gap = min(distanceToEdge(p, a.xy, b.xy), min(distanceToEdge(p, b.xy, c.xy), distanceToEdge(p, c.xy, a.xy)));
        float depthInside = all(bary > 0) ? gap : -gap;
        if (depthInside < -10 * scene.softness)
            continue;
        float coverage = 1 / (1 + exp(-depthInside / scene.softness));
        bary = saturate(bary);
        float2 surface = (bary.x * a.zw + bary.y * b.zw + bary.z * c.zw) / (bary.x + bary.y + bary.z);
        float weight = coverage * exp(-4 * surface.x);
        shade += weight * surface.y;
        weights += weight;
        uncovered *= 1 - coverage;
    }
    float2 error = float2(shade / weights, uncovered) - float2(p.x, distance(p, 0.5) > 0.3);
    return dot(error, error);
}

float2 pixelAt(uint i) { return (float2(i % 64, i / 64) + 0.5) / 64; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { scene.losses[id.x] = loss(pixelAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(pixelAt(id.x), 1.0); }
