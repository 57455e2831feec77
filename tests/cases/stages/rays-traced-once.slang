// This query outlives each iteration, so a reverse sweep would see only its last answers.
//! error give that loop a [MaxIters]
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> data;

[Differentiable] float fade(float light)
{
    RayQuery<RAY_FLAG_FORCE_NON_OPAQUE> query;
    query.TraceRayInline(scene, 0, 0xFF, {float3(0), 0, float3(0, 0, 1), 100});
    while (query.Proceed()) light = sin(light * no_diff query.CandidateTriangleRayT());
    return light;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var light = diffPair(data[0]);
    bwd_diff(fade)(light, 1);
    data[0] = light.d;
}
