// What the Python package makes by itself: the value of `shade` and both of its gradients, for each element.

import shade;

StructuredBuffer<float3, ScalarDataLayout> albedos;
StructuredBuffer<float> roughnesses;
StructuredBuffer<float3, ScalarDataLayout> seeds;
RWStructuredBuffer<float3, ScalarDataLayout> colors;
RWStructuredBuffer<float3, ScalarDataLayout> albedoGradients;
RWStructuredBuffer<float> roughnessGradients;

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint i : SV_DispatchThreadID)
{
    if (i >= roughnesses.getCount())
        return;
    var albedo = diffPair(albedos[i]);
    var roughness = diffPair(roughnesses[i]);
    colors[i] = value_and_bwd_diff(shade)(albedo, roughness, seeds[i]);
    albedoGradients[i] = albedo.d;
    roughnessGradients[i] = roughness.d;
}
