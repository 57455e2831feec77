// Functions for other stages may stand beside those that a compute shader uses.
//! buffer result zeros 2
import imports.output;

struct Material
{
    float gloss;
    float edge(float x) { let width = () => fwidth(x); return gloss * width(); }
    float plain(float x) { return gloss * x; }
}
[Differentiable] float4 shade(Texture2D albedo, SamplerState state, no_diff float2 at)
{
    if (at.x < 0) discard;
    return albedo.Sample(state, at);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(Material(3).plain(2));
    //! expect result = 6
}
