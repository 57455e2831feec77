// Turns normals toward a target. Its gradient has a NaN, which docs/debugging.md tracks down.
StructuredBuffer<float3> normals;
RWStructuredBuffer<float3> gradients;
uniform float3 target;

[Differentiable]
float angleBetween(float3 a, float3 b)
{
    float cosine = dot(a, b);
#ifdef FIXED
    return atan2(length(cross(a, b)), cosine);
#else
    return acos(cosine);
#endif
}

[Differentiable]
float loss(float3 normal)
{
    float3 unit = normalize(normal);
    return angleBetween(unit, target);
}

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    var normal = diffPair(normals[id]);
    bwd_diff(loss)(normal, 1);
    gradients[id] = normal.d;
}
