// Orbit fitting: a star's velocity at 32 times, each by Newton's method on Kepler's equation, to limits set by the host.
//! groups 128
//! uniforms 32 12 0.00001
//! buffer orbits uniform 32768 0.1 0.8
//! buffer measurements uniform 64 0 1
//! buffer grads zeros 32768
//! buffer losses zeros 8192
//! compare grads
[[vk::binding(0)]] cbuffer Limits
{
    int measurementCount;
    int mostIterations;
    float tolerance;
}
[[vk::binding(1)]] StructuredBuffer<float4> orbits;       // Eccentricity, frequency, periapsis and amplitude.
[[vk::binding(2)]] StructuredBuffer<float2> measurements; // Time and velocity.
[[vk::binding(3)]] RWStructuredBuffer<float4> grads;
[[vk::binding(4)]] RWStructuredBuffer<float> losses;

[Differentiable]
float eccentricAnomaly(float meanAnomaly, float eccentricity)
{
    float anomaly = meanAnomaly + eccentricity * sin(meanAnomaly);
    [MaxIters(16)]
    for (int i = 0; i < mostIterations; i++)
    {
        float correction = (anomaly - eccentricity * sin(anomaly) - meanAnomaly) / (1 - eccentricity * cos(anomaly));
        anomaly -= correction;
        if (abs(correction) < tolerance)
            break;
    }
    return anomaly;
}

[Differentiable]
float misfit(float4 orbit)
{
    float e = orbit.x;
    float total = 0;
    [MaxIters(32)]
    for (int i = 0; i < measurementCount; i++)
    {
        float2 measured = measurements[i];
        float halfway = 0.5 * eccentricAnomaly(12 * orbit.y * measured.x, e);
        float trueAnomaly = 2 * atan2(sqrt(1 + e) * sin(halfway), sqrt(1 - e) * cos(halfway));
        float error = orbit.w * (cos(trueAnomaly + orbit.z) + e * cos(orbit.z)) - measured.y;
        total += log(1 + error * error);
    }
    return total;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = misfit(orbits[id.x]); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var orbit = diffPair(orbits[id.x]);
    bwd_diff(misfit)(orbit, 1.0);
    grads[id.x] = orbit.d;
}
