// A query's answers need no tape, so the loop needs no bound.
//! compiles
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> data;
uniform int bounces;

[Differentiable] float fade(float light)
{
    for (int i = 0; i < bounces; ++i)
    {
        RayQuery<RAY_FLAG_NONE> query;
        query.TraceRayInline(scene, 0, 0xFF, {float3(i), 0, float3(0, 0, 1), 100});
        while (query.Proceed()) query.CommitNonOpaqueTriangleHit();
        if (query.CommittedStatus() != COMMITTED_NOTHING) light = sin(light * no_diff query.CommittedRayT());
    }
    return light;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var light = diffPair(data[0]);
    bwd_diff(fade)(light, 1);
    data[0] = light.d;
}
