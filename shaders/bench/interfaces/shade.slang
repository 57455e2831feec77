[Differentiable]
float3 shade(float3 albedo, float roughness) { return albedo * exp(-roughness * dot(albedo, albedo)); }
